"""Our versioned TOML files. They may come with a cloned repository, so nothing about them is trusted."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from compactor.core.errors import CompactorError
from compactor.system.files import drop_old_drafts, read_text, write_atomically
from compactor.system.folders import inside
from compactor.system.locks import locked

FORMAT: Final = 1
_LARGEST = 8 * 1024 * 1024


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


Document = TypeVar("Document", bound=BaseModel)


def read_in(root: Path, name: str) -> str | None:
    """The text of a file under `root`, or None if there is none."""
    if not os.path.lexists(root / name):
        return None
    path = inside(root, name)
    if not path.is_file() or path.stat().st_size > _LARGEST:
        raise CompactorError(f"{root / name}: not a text file of at most {_LARGEST >> 20} MB")
    return read_text(path)


def parse(text: str, schema: type[Document], path: Path) -> Document:
    return validate(load(text, path), schema, path)


def load(text: str, path: Path, newest: int = FORMAT) -> dict[str, Any]:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise CompactorError(f"{path}: invalid TOML: {error}") from error
    if isinstance(version := data.get("format"), int) and version > newest:
        raise CompactorError(f"{path}: has format {version}; upgrade compactor to read it")
    return data


def validate(data: Any, schema: type[Document], path: Path) -> Document:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        faults = error.errors()
        fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        raise CompactorError(": ".join(filter(None, [str(path), place, cause]))) from error


def toml_of(table: dict[str, Any]) -> str:
    import tomli_w

    return tomli_w.dumps(table)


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
