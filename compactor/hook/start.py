"""The start of a session. Most have nothing to be told, and for those nothing heavy is imported."""

import os
from collections.abc import Callable
from pathlib import Path

from compactor.hook.invocation import Invocation
from compactor.hook.payload import Delivery, Payload
from compactor.system.folders import PROJECT_FOLDER, config_folder, project_root, user_pins_path

_PROJECT_FILES = ("pins.toml", "ledgers", "handoff.toml")


def start_session(
    invocation: Invocation, payload: Payload, take_cleared: Callable[[], Payload | None] | None = None
) -> Delivery:
    """`take_cleared` gives the session that this one replaces, on a host that can tell."""
    folder = project_root(payload.folder) / PROJECT_FOLDER
    has_files = any(map(os.path.lexists, [user_pins_path(), *(folder / name for name in _PROJECT_FILES)]))
    if not (has_files or (take_cleared and _has_own_policy(invocation, folder))):
        return Delivery()
    from compactor.hook.handler import Handler

    return Handler(invocation, payload).start(take_cleared)


def _has_own_policy(invocation: Invocation, folder: Path) -> bool:
    """No built-in policy carries anything across a clearing."""
    policies = (folder / "policy.toml", config_folder() / "policy.toml")
    return "--policy" in invocation.options or any(map(os.path.lexists, policies))
