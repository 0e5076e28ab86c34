"""Results go to stdout and messages to stderr, as UTF-8, with no terminal escapes but our own."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, TextIO

from compactor.cli.options import Format, SnapshotFormat
from compactor.core.snapshot import Snapshot
from compactor.text.redact import Redactor
from compactor.text.strings import one_line, printable

_NARROWEST_TEXT = 40


def emit(text: str) -> None:
    """A lone carriage return would let a line hide its own start."""
    _write(sys.stdout, re.sub(r"\r(?!\n)|[\v\f\x85]", " ", printable(text)))


def emit_json(data: Any) -> None:
    _write(sys.stdout, json.dumps(data, indent=2))


def emit_result(format: Format, data: Any, text: str) -> None:
    if format == "json":
        emit_json(data)
    else:
        emit(text)


def tell(message: str) -> None:
    """An error may quote what it could not read, so it is redacted."""
    _write(sys.stderr, one_line(Redactor()(message)))


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        tell(f"compactor: warning: {warning}")


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:  # it was closed before we started
        return
    try:
        stream.buffer.write(text.removesuffix("\n").encode() + b"\n")
        stream.buffer.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would try again, and complain, on exit
        raise


def is_piped() -> bool:
    return sys.stdout is None or not sys.stdout.isatty()


def emit_snapshot(snapshot: Snapshot, format: SnapshotFormat) -> None:
    if format == "json":
        emit_json(snapshot.model_dump(mode="json", exclude={"carried"}))
    elif format == "toml":
        from compactor.store.toml_format import to_toml

        emit(to_toml(snapshot))
    else:
        emit(snapshot.text)


def emit_coloured(lines: Iterable[tuple[str, str | None]]) -> None:
    """Each line in its colour and wrapped to fit, on a terminal."""
    plain = [(" ".join(printable(text).splitlines()), colour) for text, colour in lines]
    if is_piped():
        emit("\n".join(text for text, _ in plain))
        return
    for text, colour in plain:
        _print_wrapped(text, colour or "")


def _print_wrapped(line: str, style: str, hang: int = 4) -> None:
    """It breaks between words, and indents each further row by `hang` more columns than the first."""
    from rich.console import Console
    from rich.text import Text

    console, words = Console(), line.lstrip(" ")
    indent = len(line) - len(words)
    fits = Text(line).cell_len <= console.width
    rows = [Text(words)] if fits else Text(words).wrap(console, max(console.width - indent - hang, 10), overflow="fold")
    for index, row in enumerate(rows):
        console.print(Text(" " * (indent + hang if index else indent) + row.plain.rstrip(), style), soft_wrap=True)


def emit_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Wrapped to fit a terminal. In a pipe it is plain, a row on each line, and never cut."""
    cells = [list(headings), *([one_line(printable(str(cell))) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if is_piped():
        emit("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console()
    if console.width - sum(widths[:-1]) - 2 * len(widths) >= min(widths[-1], _NARROWEST_TEXT):
        columns = [Column(heading, no_wrap=True) for heading in headings[:-1]]
        table = Table(*columns, Column(headings[-1], overflow="fold"), box=None, pad_edge=False)
        for row in cells[1:]:
            table.add_row(*map(Text, row))
        console.print(table)
        return
    # Too narrow for that: a row has the columns that fit, the last column goes under it, and then the rest, by name.
    fitting = sum(end - 2 <= console.width for end in accumulate(width + 2 for width in widths[:-1]))
    for index, row in enumerate(cells):
        _print_wrapped("  ".join(map(str.ljust, row[:fitting], widths)).rstrip(), "dim" if index else "bold")
        _print_wrapped(f"    {row[-1]}", "" if index else "bold", hang=0)
        others = zip(headings[fitting:-1], row[fitting:-1], strict=True)
        if index and (rest := "; ".join(f"{heading.lower()}: {cell}" for heading, cell in others if cell)):
            _print_wrapped(f"    {rest}", "dim", hang=0)
