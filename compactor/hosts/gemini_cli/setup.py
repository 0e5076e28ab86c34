"""Where Gemini CLI keeps its settings and sessions."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from compactor.hosts.gemini_cli import ACKNOWLEDGEMENT, NAME
from compactor.install import commands
from compactor.install.entries import SettingsEntries
from compactor.install.host_data import read_settings, write_records
from compactor.install.protocol import TIMEOUT, HookLocation, Program, RunHook, SavedSession
from compactor.transcript.fields import as_dict, string, texts_of

PROGRAM = Program(
    "gemini",
    oldest="0.53.0",
    why_not_older="the hook cannot add to its history, and before 0.42.0 a reply would wipe it",
    next_step="trust each folder when Gemini CLI asks; it runs no hooks in the others",
)

_HOOK_NAME = "compactor"
_EVENTS = {"BeforeModel": "", "SessionStart": "", "BeforeAgent": ""}


def config_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    shell: commands.Shell = "powershell" if commands.WINDOWS else "sh"
    options = {"name": _HOOK_NAME, "timeout": TIMEOUT * 1000}
    return {
        scope: SettingsEntries(folder / "settings.json", NAME, _EVENTS, options, shell)
        for scope, folder in (("user", config_folder()), ("project", root / ".gemini"))
    }


def why_blocked(scope: str, root: Path) -> str | None:
    user, project = (read_settings(location.path) for location in hook_locations(root).values())
    switches = as_dict(user.get("hooksConfig")) | as_dict(project.get("hooksConfig"))
    if switches.get("enabled") is False or _HOOK_NAME in texts_of(switches.get("disabled")):
        return "hooksConfig in settings.json switches the hook off"
    asks = as_dict(as_dict(user.get("security")).get("folderTrust")).get("enabled") is not False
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


def is_trusted(root: Path, rules_file: Path) -> bool:
    """The rule with the longest path decides."""
    rules = [
        (len(folder), level)
        for folder, level in read_settings(rules_file).items()
        if root.is_relative_to((Path(folder).parent if level == "TRUST_PARENT" else Path(folder)).resolve())
    ]
    return bool(rules) and max(rules, key=lambda rule: rule[0])[1] != "DO_NOT_TRUST"
