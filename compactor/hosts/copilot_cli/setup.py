"""Where Copilot CLI keeps its hooks and sessions."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from compactor.hosts.copilot_cli import NAME
from compactor.install import commands
from compactor.install.host_data import setting, write_records
from compactor.install.own_files import OwnFile
from compactor.install.protocol import TIMEOUT, Command, HookLocation, Program, RunHook, SavedSession
from compactor.install.switches import Setting, first_blocking
from compactor.text.paths import is_same
from compactor.transcript.edges import first_record
from compactor.transcript.fields import as_dict, dicts_in, parse_dict, string, texts_of

PROGRAM = Program("copilot", oldest="1.0.65", why_not_older="it drops what a prompt hook adds")


class _HookFile(OwnFile):
    # Never preToolUse: if that command is missing, every tool call is denied.
    events = ("preCompact", "userPromptSubmitted", "postToolUse", "postToolUseFailure", "sessionStart")

    def content(self) -> str:
        shell, key = _shell()
        hooks = {
            event: [{"type": "command", key: commands.hook_line(shell, NAME, event), "timeoutSec": TIMEOUT}]
            for event in self.events
        }
        return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"

    def commands(self, text: str) -> dict[str, Command]:
        """Nothing, if anyone else's hook is in the file too."""
        shell, key = _shell()
        hooks = as_dict(parse_dict(text).get("hooks"))
        lines = [(event, handler.get(key, "")) for event, handlers in hooks.items() for handler in dicts_in(handlers)]
        if any(commands.flags_of(line, NAME) is None for _, line in lines):
            return {}
        return {event: commands.in_shell(shell, line) for event, line in lines}


def _shell() -> tuple[commands.Shell, str]:
    return ("powershell", "powershell") if commands.WINDOWS else ("sh", "bash")


def config_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    folders = {"user": config_folder(), "project": root / ".github"}
    return {scope: _HookFile(folder / "hooks" / "compactor.json") for scope, folder in folders.items()}


def why_blocked(scope: str, root: Path) -> str | None:
    user = [config_folder() / "config.json", config_folder() / "settings.json"]
    project = [root / ".github" / "copilot" / name for name in ("settings.json", "settings.local.json")]
    if reason := first_blocking([Setting("disableAllHooks", [*user, *project])]):
        return reason
    is_trusted = any(root.is_relative_to(folder) for folder in texts_of(setting("trustedFolders", user)[0]))
    if scope == "user" or is_trusted or os.environ.get("COPILOT_ALLOW_ALL") == "true":
        return ""
    return f"{root} is not a trusted folder; start Copilot CLI there and trust it"


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    records = [
        {"type": "session.start", "id": "1", "parentId": None, "data": {"sessionId": "doctor"}},
        {"type": "user.message", "id": "2", "parentId": "1", "data": {"content": prompt}},
    ]
    payload = {"sessionId": "doctor", "cwd": str(folder)}
    run_hook("preCompact", payload | {"transcriptPath": write_records(folder / "events.jsonl", records)})
    return run_hook("userPromptSubmitted", payload)


def sessions(folder: Path) -> Iterable[SavedSession]:
    paths = (config_folder() / "session-state").glob("*/events.jsonl")
    return SavedSession.in_files(path for path in paths if is_same(_started_in(path), str(folder)))


def _started_in(transcript: Path) -> str:
    return string(as_dict(as_dict(first_record(transcript).get("data")).get("context")).get("cwd"))
