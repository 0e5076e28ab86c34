"""Where Gemini CLI keeps its settings and sessions."""

import os
import sys
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from compactor.hosts.gemini_cli import ACKNOWLEDGEMENT, NAME
from compactor.install import commands
from compactor.install.entries import SettingsEntries
from compactor.install.host_data import read_settings, setting, write_records
from compactor.install.protocol import TIMEOUT, HookLocation, Program, RunHook, SavedSession
from compactor.install.switches import Setting, Variable, first_blocking
from compactor.judge import JUDGING
from compactor.transcript.fields import as_dict, string, texts_of

PROGRAM = Program(
    "gemini",
    oldest="0.53.0",
    why_not_older="the hook cannot add to its history, and before 0.42.0 a reply would wipe it",
    next_step="trust each folder when Gemini CLI asks; it runs no hooks in the others",
)

_HOOK_NAME = "compactor"
_EVENTS = {"BeforeModel": "", "SessionStart": "", "BeforeAgent": ""}
# Under GitHub Actions it strips nearly every variable from a hook's environment.
_VARIABLES = ("COMPACTOR_HOME", "COMPACTOR_STORE", JUDGING, "XDG_STATE_HOME", "XDG_CONFIG_HOME")


def config_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    shell: commands.Shell = "powershell" if commands.WINDOWS else "sh"
    options = {"name": _HOOK_NAME, "timeout": TIMEOUT * 1000}
    return {
        scope: SettingsEntries(folder / "settings.json", NAME, _EVENTS, options, shell, variables=_VARIABLES)
        for scope, folder in (("user", config_folder()), ("project", root / ".gemini"))
    }


def why_blocked(scope: str, root: Path) -> str | None:
    user, project = (location.path for location in hook_locations(root).values())
    defaults, system = system_files("GEMINI_CLI", "gemini-cli", "GeminiCli")
    files = [defaults, user, project, system]
    switches: list[Variable | Setting] = [
        Variable("GEMINI_RESTRICTED_MODE", ["true"]),
        Variable("GEMINI_CLI_TRUST_WORKSPACE", ["false"]),
        Setting("hooksConfig.enabled", files, lambda enabled: enabled is False),
        *(Setting("hooksConfig.disabled", [file], lambda names: _HOOK_NAME in texts_of(names)) for file in files),
    ]
    if reason := first_blocking(switches):
        return reason
    asks = setting("security.folderTrust.enabled", [defaults, user, system])[0] is not False
    rules = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or config_folder() / "trustedFolders.json"
    if asks and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true" and not is_trusted(root, Path(rules)):
        return f"{root} is not a trusted folder; start Gemini CLI there and trust it"
    return ""


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    summary = "<state_snapshot></state_snapshot>"
    records = [
        {"sessionId": "doctor", "projectHash": "", "kind": "main"},
        {"id": "1", "type": "user", "content": prompt},
        {"id": "2", "type": "user", "content": summary},
        {"id": "3", "type": "gemini", "content": ACKNOWLEDGEMENT},
    ]
    path = write_records(folder / "session.jsonl", records)
    messages = [
        {"role": "user", "content": f"<session_context></session_context>{summary}"},
        {"role": "model", "content": ACKNOWLEDGEMENT},
    ]
    payload = {"session_id": "doctor", "transcript_path": path, "cwd": str(folder), "hook_event_name": "BeforeModel"}
    return run_hook("BeforeModel", payload | {"llm_request": {"messages": messages}})


def sessions(folder: Path) -> Iterable[SavedSession]:
    short_names = as_dict(read_settings(config_folder() / "projects.json").get("projects"))
    name = string(short_names.get(os.path.normcase(folder))) or sha256(os.fsencode(folder)).hexdigest()
    return SavedSession.in_files((config_folder() / "tmp" / name / "chats").glob("session-*.json*"))


def system_files(prefix: str, name: str, name_on_macos: str) -> tuple[Path, Path]:
    """An administrator's defaults, and the settings that override everyone's."""
    folders = {"darwin": f"/Library/Application Support/{name_on_macos}", "win32": f"C:/ProgramData/{name}"}
    usual = Path(folders.get(sys.platform, f"/etc/{name}"), "settings.json")
    system = Path(os.environ.get(f"{prefix}_SYSTEM_SETTINGS_PATH") or usual)
    return Path(os.environ.get(f"{prefix}_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json")), system


def is_trusted(root: Path, rules_file: Path) -> bool:
    """The rule with the longest path decides."""
    rules = [
        (len(folder), level)
        for folder, level in read_settings(rules_file).items()
        if root.is_relative_to((Path(folder).parent if level == "TRUST_PARENT" else Path(folder)).resolve())
    ]
    return bool(rules) and max(rules, key=lambda rule: rule[0])[1] != "DO_NOT_TRUST"
