"""Where Qwen Code keeps its settings and sessions."""

import os
from collections.abc import Iterable
from pathlib import Path

from compactor.hosts.gemini_cli.setup import is_trusted, system_files
from compactor.hosts.qwen_code import NAME
from compactor.install import commands
from compactor.install.entries import SettingsEntries
from compactor.install.host_data import dashed, setting, write_records
from compactor.install.protocol import TIMEOUT, HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.install.switches import Setting, Variable, first_blocking
from compactor.transcript.fields import string

# Its tools are still offered, but a call to one ends the run.
_ONE_SHOT = OneShot(["--safe-mode", "--no-chat-recording", "--max-tool-calls=0"])

PROGRAM = Program("qwen", next_step="restart Qwen Code", can_instruct_summariser=True, one_shot=_ONE_SHOT)

_EVENTS = {"PreCompact": "", "SessionStart": ""}


def config_folder() -> Path:
    return Path(os.environ.get("QWEN_HOME") or Path.home() / ".qwen").expanduser()


def hook_locations(root: Path) -> dict[str, HookLocation]:
    shell: commands.Shell = "cmd" if commands.WINDOWS else "sh"
    return {
        scope: SettingsEntries(folder / "settings.json", NAME, _EVENTS, {"timeout": TIMEOUT}, shell)
        for scope, folder in (("user", config_folder()), ("project", root / ".qwen"))
    }


def why_blocked(scope: str, root: Path) -> str | None:
    defaults, user, _, system = files = _settings_files(root)
    switches = (Variable("QWEN_CODE_SAFE_MODE"), Variable("QWEN_CODE_SIMPLE"), Setting("disableAllHooks", files))
    if reason := first_blocking(switches):
        return reason
    asks, _ = setting("security.folderTrust.enabled", [defaults, user, system])
    rules = os.environ.get("QWEN_CODE_TRUSTED_FOLDERS_PATH") or config_folder() / "trustedFolders.json"
    if scope == "project" and asks and not is_trusted(root, Path(rules)):
        return f"{root} is not a trusted folder; start Qwen Code there and trust it"
    return ""


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    records = [
        {"uuid": "1", "parentUuid": None, "type": "user", "message": {"role": "user", "parts": [{"text": prompt}]}},
        {"uuid": "2", "parentUuid": "1", "type": "system", "subtype": "chat_compression", "systemPayload": {}},
    ]
    path = write_records(folder / "session.jsonl", records)
    payload = {"session_id": "doctor", "transcript_path": path, "cwd": str(folder)}
    return run_hook("SessionStart", payload | {"hook_event_name": "SessionStart", "source": "compact"})


def sessions(folder: Path) -> Iterable[SavedSession]:
    name = dashed(os.path.normcase(folder))
    moved = os.environ.get("QWEN_RUNTIME_DIR") or string(
        setting("advanced.runtimeOutputDir", _settings_files(folder))[0]
    )
    base = folder / os.path.expanduser(moved) if moved else config_folder()
    return SavedSession.in_files((base / "projects" / name / "chats").glob("*.jsonl"))


def _settings_files(root: Path) -> list[Path]:
    """Later ones win."""
    defaults, system = system_files("QWEN_CODE", "qwen-code", "QwenCode")
    return [defaults, *(location.path for location in hook_locations(root).values()), system]
