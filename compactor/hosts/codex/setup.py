"""Where Codex keeps its hooks and sessions."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compactor.hosts.codex import NAME
from compactor.hosts.codex.trust import listed_hooks
from compactor.install import commands
from compactor.install.entries import SettingsEntries
from compactor.install.host_data import write_records
from compactor.install.protocol import TIMEOUT, WORKTREE, HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.text.paths import is_same
from compactor.transcript.edges import first_record
from compactor.transcript.fields import as_dict, string

_APPROVE = "start Codex and approve the hook under “Hooks need review”; until then it is skipped without a word"

# Some tools cannot be switched off, so it is also read-only.
_FEATURES = (
    "hooks shell_tool unified_exec apps plugins multi_agent view_image goals image_generation sleep_tool tool_suggest"
)
_ONE_SHOT = OneShot(
    [
        *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--config=web_search=disabled"),
        *(f"--config=features.{name}=false" for name in _FEATURES.split()),
    ]
)

PROGRAM = Program(
    "codex", "0.145.0", "it injects too late after a compaction in mid-turn", next_step=_APPROVE, one_shot=_ONE_SHOT
)


def config_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    shell: commands.Shell = "cmd" if commands.WINDOWS else "sh"
    files = {"user": config_folder() / "hooks.json", "project": _main_checkout(root) / ".codex" / "hooks.json"}
    if (own := root / ".codex" / "hooks.json") != files["project"]:
        files[WORKTREE] = own
    events = {"SessionStart": "startup|clear|compact|resume"}
    return {scope: SettingsEntries(path, NAME, events, {"timeout": TIMEOUT}, shell) for scope, path in files.items()}


def why_blocked(scope: str, root: Path) -> str | None:
    if scope == "project" and not (root / ".codex").is_dir():
        return f"this worktree has no .codex folder; run `compactor install {NAME} --scope project` in it"
    hooks = listed_hooks(PROGRAM.name, root)
    if hooks is None:
        return None
    path = hook_locations(root)[scope].path.resolve()
    ours = [
        hook
        for hook in hooks
        if commands.flags_of(hook.get("command"), NAME) is not None
        and Path(str(hook.get("sourcePath"))).resolve() == path
    ]
    if not ours:
        return f"Codex does not load {path}; trust the project in its start-up dialog, and keep hooks switched on"
    if not all(hook.get("enabled", True) for hook in ours):
        return "the hook is switched off; switch it on under /hooks"
    return "" if all(hook.get("trustStatus") in ("trusted", "managed") for hook in ours) else _APPROVE


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    records = [
        {"type": "session_meta", "payload": {"id": "doctor"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}},
        {"type": "compacted", "payload": {"message": ""}},
    ]
    path = write_records(folder / "rollout.jsonl", records)
    payload = {"session_id": "doctor", "transcript_path": path, "cwd": str(folder)}
    return run_hook("SessionStart", payload | {"hook_event_name": "SessionStart", "source": "compact"})


def sessions(folder: Path) -> Iterable[SavedSession]:
    """Every project's are kept together, so only the newest is sought."""
    everything = SavedSession.in_files((config_folder() / "sessions").glob("*/*/*/rollout-*.jsonl"))
    for session in sorted(everything, key=lambda session: -session.modified):
        header = as_dict(first_record(Path(session.name)).get("payload"))
        if is_same(string(header.get("cwd")), str(folder)) and "subagent" not in as_dict(header.get("source")):
            return [session]
    return []


def _main_checkout(root: Path) -> Path:
    """In a linked worktree, Codex takes the project's hooks from there."""
    with suppress(OSError, ValueError):
        own = (root / (root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()).resolve()
        # Git links back, which a `.git` file that came in an archive cannot arrange.
        is_linked = (own / (own / "gitdir").read_text(encoding="utf-8").strip()).resolve() == root / ".git"
        if is_linked and own.parent.name == "worktrees":
            return own.parents[2]
    return root
