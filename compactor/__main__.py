"""The entry point. `hook` is dispatched first, so that it never pays for the CLI's imports."""

import os
import sys
from typing import NoReturn


def main() -> None:
    # A pydantic plugin that logs would see the user's private words. The library leaves this to its caller.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and arguments[1:] != ["--help"]:
        from compactor.hook import run_hook
        from compactor.hosts import HOOKS, READERS

        run_hook(arguments[1:], HOOKS, READERS)
    elif arguments == ["hook-child"]:
        from compactor.hook.judging import run_child
        from compactor.hosts import READERS

        run_child(READERS)
    else:
        from compactor.cli import run_cli

        try:
            run_cli(arguments)
        except SystemExit as end:
            _leave_at_once(int(end.code or 0))


def _leave_at_once(status: int) -> NoReturn:
    """Python's own exit frees every object first, which takes a sixth of a short run. Our files are closed by now."""
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:
        sys.exit(status)  # Python reports the lost output
    os._exit(status)


if __name__ == "__main__":
    main()
