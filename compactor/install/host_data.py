"""Reading and writing the files of a host's own that a `setup` module looks at or imitates."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.install.files import HostFile
from compactor.install.jsonc import Document
from compactor.transcript.fields import as_dict


def read_settings(path: Path) -> dict[str, Any]:
    """Empty if they cannot be read."""
    try:
        return as_dict(Document(HostFile.read(path).text or "{}").root.value)
    except (CompactorError, ValueError):
        return {}


def setting(key: str, files: Sequence[Path]) -> tuple[Any, Path | None]:
    """A dotted key's value in the last file that has it, and that file."""
    for path in reversed(files):
        value: Any = read_settings(path)
        for part in key.split("."):
            value = as_dict(value).get(part)
        if value is not None:
            return value, path
    return None, None


def dashed(folder: str) -> str:
    """A project's folder as a file name. JavaScript counts UTF-16 units, so an emoji makes two dashes."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", folder)


def write_records(path: Path, records: Iterable[object]) -> str:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return str(path)
