"""Results go to stdout and messages to stderr, as UTF-8, with no terminal escapes but our own."""

import json
import sys
from collections.abc import Sequence
from typing import Any, TextIO

from compactor.cli.options import SnapshotFormat
from compactor.model import Snapshot
from compactor.text import one_line, printable


def emit(text: str) -> None:
    _write(sys.stdout, printable(text))


def emit_json(data: Any) -> None:
    _write(sys.stdout, json.dumps(data, indent=2))


def tell(message: str) -> None:
    _write(sys.stderr, one_line(printable(message)))


def _write(stream: TextIO, text: str) -> None:
    stream.buffer.write(text.removesuffix("\n").encode() + b"\n")
    stream.buffer.flush()


def emit_snapshot(snapshot: Snapshot, format: SnapshotFormat) -> None:
    if format == "json":
        emit_json(snapshot.model_dump(mode="json", exclude={"carried"}))
    elif format == "toml":
        from compactor.store.toml_format import to_toml

        emit(to_toml(snapshot))
    else:
        emit(snapshot.text)


def emit_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Wrapped to fit a terminal. In a pipe it is plain, a row on each line, and never cut."""
    cells = [[one_line(printable(str(cell))) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
        emit("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in [headings, *cells]))
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)
