"""The files that a policy is read from. One that came with a project reads nothing outside it."""

import os
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.system.checked_files import file_error, parse_toml, read_bounded
from compactor.system.folders import PROJECT_FOLDER, inside

LARGEST_FILE = 200_000
_DEEPEST = 40


def built_in() -> dict[str, Path]:
    """A wheel has them inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    folder = package / "policies" if (package / "policies").is_dir() else package.parent / "policies"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def project_of(path: Path) -> Path | None:
    """The project, if the file is in its `.compactor` folder. Links are not followed, since they may lead out."""
    folders = Path(os.path.abspath(path)).parents
    return next((folder.parent for folder in folders if folder.name == PROJECT_FOLDER), None)


def named_file(owner: Path, key: str, name: str, project: Path | None) -> Path:
    """The file that the policy at `owner` names under `key`."""
    path = owner.parent / name
    try:
        path = inside(project, path.absolute()) if project else path
    except CompactorError as error:
        raise file_error(owner, key, f"{name!r} leads outside the project") from error
    if not os.path.isfile(path):
        raise file_error(owner, key, f"{name!r}: no such file")
    return path


def read_toml(path: Path) -> dict[str, Any]:
    text = read_bounded(path, LARGEST_FILE)
    # The parser is quadratic in the parts of a dotted key.
    if any(line.count(".") > 1000 for line in text.split("\n")):
        raise file_error(path, "", "a line has over 1,000 dots")
    return shallow(parse_toml(text, path), path)


def shallow(data: dict[str, Any], path: Path) -> dict[str, Any]:
    if _is_deeper(data, _DEEPEST):
        raise file_error(path, "", "nested too deeply")
    return data


def _is_deeper(value: Any, depth: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(depth == 0 or _is_deeper(item, depth - 1) for item in inner)
