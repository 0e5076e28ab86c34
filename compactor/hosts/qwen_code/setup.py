"""Where Qwen Code keeps its settings and sessions."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from compactor.hosts.gemini_cli.setup import is_trusted
from compactor.hosts.qwen_code import NAME
from compactor.install import commands
from compactor.install.entries import SettingsEntries
from compactor.install.host_data import read_settings, write_records
from compactor.install.protocol import TIMEOUT, HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.transcript.fields import as_dict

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
    user, project = (read_settings(location.path) for location in hook_locations(root).values())
    if (user | project).get("disableAllHooks"):
        return "disableAllHooks is set in its settings; remove it"
    asks = as_dict(as_dict(user.get("security")).get("folderTrust")).get("enabled")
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
    name = re.sub(r"[^A-Za-z0-9]", "-", os.path.normcase(folder))
    base = Path(os.environ.get("QWEN_RUNTIME_DIR") or config_folder()).expanduser()
    return SavedSession.in_files((base / "projects" / name / "chats").glob("*.jsonl"))
