"""Our versioned TOML files. They may come with a cloned repository, so nothing about them is trusted."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from compactor.core.errors import CompactorError
from compactor.system.checked_files import Model, parse_toml, read_bounded, validated
from compactor.system.files import drop_old_drafts, read_text, write_atomically
from compactor.system.folders import inside
from compactor.system.locks import locked

_LARGEST = 8 * 1024 * 1024


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def read_in(root: Path, name: str) -> str | None:
    """The text of a file under `root`, or None if there is none."""
    return read_bounded(inside(root, name), _LARGEST) if os.path.lexists(root / name) else None


def parse(text: str, path: Path, *schemas: type[Model]) -> Model:
    """`schemas` has one for each format, from format 1 on."""
    data = parse_toml(text, path)
    version = data.get("format")
    if isinstance(version, int) and version > len(schemas):
        raise CompactorError(f"{path}: has format {version}; upgrade compactor to read it")
    schema = schemas[version - 1] if isinstance(version, int) and version > 0 else schemas[-1]
    return validated(schema, data, path)


@contextmanager
def editing(root: Path, name: str) -> Iterator[Path]:
    """The path, with its folder made and locked. No link is followed: it could lead to a file that is not ours."""
    path = root.resolve() / name
    if inside(root, name) != path:
        raise CompactorError(f"{path}: is reached through a link, which is never written through")
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path.parent):
        yield path


def write(path: Path, text: str) -> None:
    """Replace a file that a team shares, keeping its permissions and line endings. Call it within `editing`."""
    if path.exists() and "\r" in read_text(path, errors="replace", newline=""):
        text = text.replace("\n", "\r\n")
    if len(data := text.encode()) > _LARGEST:
        raise CompactorError(f"{path}: would grow past {_LARGEST >> 20} MB, the most that is read; nothing was written")
    drop_old_drafts(path.parent, seconds=0)
    write_atomically(path, data, 0o666)
