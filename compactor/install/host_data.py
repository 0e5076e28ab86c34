"""Reading and writing the files of a host's own that a `setup` module looks at or imitates."""

import json
from collections.abc import Iterable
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


def write_records(path: Path, records: Iterable[object]) -> str:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return str(path)
