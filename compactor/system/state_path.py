"""Where our state is: the folder that platformdirs would give, as a test checks.

Hooks that run on every request ask for it, and importing `platformdirs` or `pathlib` would put them over their limit.
"""

import os
import sys


def state_path(*names: str) -> str:
    return os.path.join(_state_folder(), *names)


def _state_folder() -> str:
    if chosen := os.environ.get("COMPACTOR_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))  # no shell expands a variable set in a settings file
    if sys.platform == "win32":
        return os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local"), "compactor")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    return os.path.join(os.environ.get("XDG_STATE_HOME", "").strip() or os.path.expanduser(usual), "compactor")
