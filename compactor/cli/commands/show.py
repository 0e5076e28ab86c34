from typing import Annotated

import typer

from compactor.cli.options import SnapshotFormatOption
from compactor.cli.output import emit_snapshot
from compactor.cli.refs import open_snapshot

_REF_HELP = "A stored id or its prefix, a snapshot file, or a transcript. Default: this project's latest snapshot."


def run(
    ref: Annotated[str | None, typer.Argument(metavar="REF", help=_REF_HELP)] = None,
    format: SnapshotFormatOption = "text",
) -> None:
    """Print a stored snapshot, exactly as it was injected."""
    emit_snapshot(open_snapshot(ref), format)
