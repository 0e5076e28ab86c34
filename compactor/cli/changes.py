"""The options and the report that `install` and `uninstall` share."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from compactor.cli.options import Format
from compactor.cli.output import emit, emit_json, tell
from compactor.hosts import HOSTS
from compactor.install.changes import Change

HostsArgument = Annotated[list[str] | None, typer.Argument(metavar="HOST", help=f"Any of: {', '.join(HOSTS)}.")]
ScopeOption = Annotated[Literal["user", "project"], typer.Option(help="Your own settings, or this project's.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the diff and change nothing.")]

_WORDING = {
    "installed": "installed in",
    "updated": "updated in",
    "unchanged": "already installed in",
    "removed": "removed from",
    "absent": "not installed in",
}


def report_changes(changes: list[Change], dry_run: bool, format: Format) -> None:
    if format == "json":
        emit_json([asdict(change) | {"dry_run": dry_run} for change in changes])
    for change in changes:
        if change.error:
            tell(f"compactor: {change.error}")
        elif format == "text" and dry_run and change.diff:
            tell(f"{change.host}: would be {_WORDING[change.status]} {change.path}")
            emit(change.diff)
        elif format == "text":
            emit(f"{change.host}: {_WORDING[change.status]} {change.path}")
            if change.next_step:
                emit(f"  Next: {change.next_step}")
