"""Where Claude Code keeps its settings and sessions."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from compactor.hosts.claude_code import NAME
from compactor.install.entries import SettingsEntries
from compactor.install.host_data import read_settings, write_records
from compactor.install.protocol import TIMEOUT, HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.transcript.fields import as_dict, dicts_in, string

_ROLE = "You quote from the messages that you are given."
_ONE_SHOT = OneShot(["--print", "--safe-mode", "--tools", "", "--no-session-persistence", "--system-prompt", _ROLE])

PROGRAM = Program(
    "claude",
    oldest="1.0.62",
    why_not_older="it has no SessionStart hook",
    can_instruct_summariser=True,
    one_shot=_ONE_SHOT,
)

_EVENTS = {"PreCompact": "", "SessionStart": "startup|clear|compact|resume", "SessionEnd": "clear"}
_PLUGIN = "compactor@compactor"


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    files = {"user": config_folder() / "settings.json", "project": root / ".claude" / "settings.local.json"}
    if plugin := _plugin_folder(root):
        files["plugin"] = Path(plugin, "hooks", "hooks.json")
    return {scope: SettingsEntries(path, NAME, _EVENTS, {"timeout": TIMEOUT}) for scope, path in files.items()}


def why_blocked(scope: str, root: Path) -> str | None:
    switches = [(path, found["disableAllHooks"]) for path, found in _settings(root) if "disableAllHooks" in found]
    return f"{switches[-1][0]}: disableAllHooks is set; remove it" if switches and switches[-1][1] else ""


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    record = {"parentUuid": None, "uuid": "1", "type": "user", "message": {"role": "user", "content": prompt}}
    path = write_records(folder / "session.jsonl", [record])
    payload = {"session_id": "doctor", "transcript_path": path, "cwd": str(folder)}
    run_hook("PreCompact", payload | {"hook_event_name": "PreCompact", "trigger": "manual"})
    return run_hook("SessionStart", payload | {"hook_event_name": "SessionStart", "source": "compact"})


def sessions(folder: Path) -> Iterable[SavedSession]:
    name = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    pattern = name if len(name) <= 200 else f"{name[:200]}-*"  # a long name is cut, and ends in a hash
    paths = (config_folder() / "projects").glob(f"{pattern}/*.jsonl")
    return SavedSession.in_files(path for path in paths if not path.name.startswith("agent-"))


def _settings(root: Path) -> list[tuple[Path, dict[str, object]]]:
    """Later ones win."""
    paths = [config_folder() / "settings.json", root / ".claude/settings.json", root / ".claude/settings.local.json"]
    return [(path, read_settings(path)) for path in paths]


def _plugin_folder(root: Path) -> str:
    enabled = {name: on for _, found in _settings(root) for name, on in as_dict(found.get("enabledPlugins")).items()}
    installed = as_dict(read_settings(config_folder() / "plugins" / "installed_plugins.json").get("plugins"))
    copies = dicts_in(installed.get(_PLUGIN)) if enabled.get(_PLUGIN) else []
    return string(copies[0].get("installPath")) if copies else ""
