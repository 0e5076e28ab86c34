"""The command line. Each module under `commands/` is one command, and only the one asked for is imported."""

import logging
import pkgutil
import re
import sys
from importlib import import_module
from typing import Annotated

import typer

from compactor.cli import commands
from compactor.cli.help import Command
from compactor.cli.output import tell
from compactor.core.errors import CompactorError
from compactor.core.version import VERSION


def run_cli(arguments: list[str]) -> None:
    logging.basicConfig(format="compactor: warning: %(message)s")
    try:
        app = build_app(arguments[0] if arguments else "")
        sys.exit(app(arguments, prog_name="compactor", standalone_mode=False))
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # the help, for a missing command; typer keeps that error's class private
            print(message, file=sys.stderr)
        else:
            message = re.sub(r"(?<=': )(?:Value error, |Input )|, unable to parse .*", "", message)  # pydantic's words
            full_stop = "" if message.endswith((".", "?")) else "."
            tell(f"compactor: {message}{full_stop} See --help.")
        sys.exit(2)
    except typer.Abort:
        sys.exit(130)
    except CompactorError as error:
        tell(f"compactor: {error}")
        sys.exit(2)
    except OSError as error:
        tell(f"compactor: {error.filename or 'output'}: {error.strerror}")
        sys.exit(2)


def build_app(only: str = "") -> typer.Typer:
    """A module offers a function `run`, or, for a group of commands, a Typer called `app`."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_main)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [only] if only in names else names:
        module = import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            for command in module.app.registered_commands:
                command.cls = Command
            app.add_typer(module.app, name=name)
        else:
            app.command(name, cls=Command)(module.run)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"compactor {VERSION}")
        raise typer.Exit


def _main(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Keep a coding agent's rules, goal and working state across context compaction.

    Exit status: 0 success, 1 a finding, 2 bad input or usage.
    """
