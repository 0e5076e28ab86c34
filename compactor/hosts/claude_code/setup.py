"""Where Claude Code keeps its settings and sessions."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.hosts.claude_code import NAME
from compactor.install import commands
from compactor.install.entries import SettingsEntries
from compactor.install.files import HostFile
from compactor.install.host_data import dashed, read_settings, setting, write_records
from compactor.install.protocol import TIMEOUT, HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.install.switches import Setting, Variable, first_blocking
from compactor.transcript.fields import as_dict, dicts_in, string, texts_of

_ROLE = "You quote from the messages that you are given."
_ONE_SHOT = OneShot(["--print", "--safe-mode", "--tools", "", "--no-session-persistence", "--system-prompt", _ROLE])

PROGRAM = Program(
    "claude",
    oldest="2.1.139" if commands.WINDOWS else "1.0.65",
    why_not_older="it needs a shell to run a hook" if commands.WINDOWS else "it runs no hook after a compaction",
    can_instruct_summariser=True,
    one_shot=_ONE_SHOT,
)

_EVENTS = {"PreCompact": "", "SessionStart": "startup|clear|compact|resume", "SessionEnd": "clear"}
_PLUGIN = "compactor@compactor"
_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    files = {"user": config_folder() / "settings.json", "project": root / ".claude" / "settings.local.json"}
    if plugin := _plugin_folder(root):
        files["plugin"] = Path(plugin, "hooks", "hooks.json")
    # On Windows its shell is Git Bash if there is one, and else PowerShell.
    return {
        scope: SettingsEntries(path, NAME, _EVENTS, {"timeout": TIMEOUT}, avoids_shell=commands.WINDOWS)
        for scope, path in files.items()
    }


def why_blocked(scope: str, root: Path) -> str | None:
    if not _is_plain_json(path := hook_locations(root)[scope].path):
        return f"{path}: Claude Code ignores a file that has a comment; remove it"
    managed = _managed_files()
    switches: list[Variable | Setting] = [
        Variable("CLAUDE_CODE_SAFE_MODE"),
        Variable("CLAUDE_CODE_SIMPLE"),
        Setting("disableAllHooks", [*_settings_files(root), *managed]),
        Setting("allowManagedHooksOnly", managed),
    ]
    if scope != "plugin":
        switches.append(
            Setting("strictPluginOnlyCustomization", managed, lambda v: v is True or "hooks" in texts_of(v))
        )
    return first_blocking(switches)


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    record = {"parentUuid": None, "uuid": "1", "type": "user", "message": {"role": "user", "content": prompt}}
    path = write_records(folder / "session.jsonl", [record])
    payload = {"session_id": "doctor", "transcript_path": path, "cwd": str(folder)}
    run_hook("PreCompact", payload | {"hook_event_name": "PreCompact", "trigger": "manual"})
    return run_hook("SessionStart", payload | {"hook_event_name": "SessionStart", "source": "compact"})


def sessions(folder: Path) -> Iterable[SavedSession]:
    name = dashed(str(folder))
    pattern = name if len(name) <= 200 else f"{name[:200]}-*"  # a long name is cut, and ends in a hash
    paths = (config_folder() / "projects").glob(f"{pattern}/*.jsonl")
    return SavedSession.in_files(path for path in paths if not path.name.startswith("agent-"))


def _settings_files(root: Path) -> list[Path]:
    """Later ones win."""
    paths = [config_folder() / "settings.json", root / ".claude/settings.json", root / ".claude/settings.local.json"]
    return list(filter(_is_plain_json, paths))


def _managed_files() -> list[Path]:
    usual = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    folder = Path(os.environ.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or usual)
    return [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]


def _is_plain_json(path: Path) -> bool:
    try:
        json.loads(HostFile.read(path).text or "{}")
    except (CompactorError, ValueError):
        return False
    return True


def _plugin_folder(root: Path) -> str:
    is_enabled, _ = setting(f"enabledPlugins.{_PLUGIN}", _settings_files(root))
    installed = as_dict(read_settings(config_folder() / "plugins" / "installed_plugins.json").get("plugins"))
    copies = dicts_in(installed.get(_PLUGIN)) if is_enabled else []
    return string(copies[0].get("installPath")) if copies else ""
