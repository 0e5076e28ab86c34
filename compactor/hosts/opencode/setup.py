"""Where OpenCode keeps its plugins and sessions."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from compactor.hosts.opencode import NAME
from compactor.hosts.opencode.database import stored_sessions
from compactor.install.own_files import Shim
from compactor.install.protocol import HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.install.switches import Variable, first_blocking

_AGENT = {"agent": {"compactor-judge": {"mode": "primary", "permission": {"*": "deny"}}}}
_ONE_SHOT = OneShot(
    ["run", "--pure", "--agent", "compactor-judge", "--title", "compactor"],
    {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": json.dumps(_AGENT)},
)

PROGRAM = Program(
    "opencode",
    next_step="restart OpenCode, which loads plugins when it starts",
    can_instruct_summariser=True,
    one_shot=_ONE_SHOT,
)


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")


def hook_locations(root: Path) -> dict[str, HookLocation]:
    return {
        scope: Shim(folder / "plugins" / "compactor.js", NAME, Path(__file__).with_name("shim.js"))
        for scope, folder in (("user", config_folder()), ("project", root / ".opencode"))
    }


def why_blocked(scope: str, root: Path) -> str | None:
    switches = [Variable("OPENCODE_PURE")]
    if scope == "project":
        switches.append(Variable("OPENCODE_DISABLE_PROJECT_CONFIG"))
    return first_blocking(switches)


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    message = {"info": {"id": "msg_1", "role": "user"}, "parts": [{"type": "text", "text": prompt}]}
    return run_hook(
        "compaction", {"session_id": "ses_1", "cwd": str(folder), "info": {"id": "ses_1"}, "messages": [message]}
    )


def sessions(folder: Path) -> Iterable[SavedSession]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode")
    chosen = os.environ.get("OPENCODE_DB")
    databases = [data / chosen] if chosen else data.glob("opencode*.db")  # a preview build has one of its own
    return [session for database in databases for session in stored_sessions(database, folder)]
