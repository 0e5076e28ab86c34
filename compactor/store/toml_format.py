"""A snapshot as a versioned TOML file."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomli_w

from compactor.core.errors import CompactorError
from compactor.core.faults import log
from compactor.core.snapshot import FORMAT, Snapshot
from compactor.system.checked_files import validated
from compactor.system.files import read_text


class NewerFormatError(CompactorError):
    """A later compactor wrote it, so it is neither read nor deleted."""


@contextmanager
def passing_over_unreadable(refuse_newer: bool) -> Iterator[None]:
    """Goes around the opening of one stored snapshot, so that it does not hide the others."""
    try:
        yield
    except CompactorError as error:
        if refuse_newer and isinstance(error, NewerFormatError):
            raise
        log.warning("%s", error)


def stored_fields(snapshot: Snapshot, mode: str = "python") -> dict[str, Any]:
    """The format's number comes first, and is the only default that is written."""
    return {"format": snapshot.format} | snapshot.model_dump(mode=mode, exclude_defaults=True)


def to_toml(snapshot: Snapshot) -> str:
    return tomli_w.dumps(stored_fields(snapshot), multiline_strings=True)


def is_newer(path: Path) -> bool:
    """Told from the first line, which is the format's number in every format."""
    try:
        with path.open("rb") as file:
            stated = re.match(rb"format = (\d+)", file.read(40))
    except OSError:
        return False
    return bool(stated and int(stated[1]) > FORMAT)


def read_snapshot(path: Path) -> Snapshot:
    return parse_snapshot(read_text(path), str(path))


def parse_snapshot(text: str, name: str) -> Snapshot:
    """In TOML, or as `--format json` prints it."""
    try:
        data = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise CompactorError(f"{name}: not a snapshot: {error}") from error
    return snapshot_from(data, name)


def snapshot_from(data: Any, name: str) -> Snapshot:
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise NewerFormatError(f"{name}: has format {version}; upgrade compactor to read it")
    return validated(Snapshot, data, f"{name}: not a snapshot")
