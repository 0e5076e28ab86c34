"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Format = Literal["text", "json"]
SnapshotFormat = Literal["text", "json", "toml"]

FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
SnapshotFormatOption = Annotated[SnapshotFormat, typer.Option("--format", help="How to print the snapshot.")]
PolicyOption = Annotated[
    str | None,
    typer.Option("--policy", metavar="P", help="A built-in name or a path. Default: the project's, yours, or coding."),
]
BudgetOption = Annotated[
    str | None,
    typer.Option("--budget", metavar="B", help="Tokens (600) or bytes (2048b, 2kb); target and ceiling."),
]
RootOption = Annotated[Path | None, typer.Option("--root", metavar="DIR", help="The work tree to look at.")]
TranscriptArgument = Annotated[
    str | None,
    typer.Argument(metavar="TRANSCRIPT", help="A file, or - for stdin. Default: this project's newest session."),
]
