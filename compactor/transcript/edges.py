"""A look at the first or the last records of a JSON Lines file. What cannot be read is empty."""

import os
from contextlib import suppress
from pathlib import Path

from compactor.transcript.fields import parse_dict
from compactor.transcript.protocol import Record


def first_record(path: Path) -> Record:
    with suppress(OSError), path.open("rb") as file:
        return parse_dict(file.readline())
    return {}


def last_records(path: Path, size: int) -> list[Record]:
    """Those in its last `size` bytes."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - size))
        return [parse_dict(line) for line in file]
    return []
