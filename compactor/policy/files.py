"""The files that a policy is read from. One that came with a project reads nothing outside it."""

import os
import tomllib
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.policy.errors import policy_error
from compactor.system.files import read_text
from compactor.system.folders import PROJECT_FOLDER, inside

_LARGEST_FILE = 200_000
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
        raise policy_error(owner, key, f"{name!r} leads outside the project") from error
    if not os.path.isfile(path):
        raise policy_error(owner, key, f"{name!r}: no such file")
    return path


def read_small(path: Path) -> str:
    if os.path.exists(path) and not os.path.isfile(path):
        raise policy_error(path, "", "not a regular file")  # reading a pipe would never end
    is_large = os.path.exists(path) and os.path.getsize(path) > _LARGEST_FILE
    if is_large or len(text := read_text(path)) > _LARGEST_FILE:  # it may have been gzipped
        raise policy_error(path, "", f"larger than {_LARGEST_FILE:,} bytes")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    text = read_small(path)
    if any(line.count(".") > 1000 for line in text.split("\n")):
        raise policy_error(
            path, "", "a line has over 1,000 dots"
        )  # the parser is quadratic in the parts of a dotted key
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise policy_error(path, "", f"invalid TOML: {error}{_advice(text, str(error))}") from error
    if _is_deeper(data, _DEEPEST):
        raise policy_error(path, "", "nested too deeply")
    return data


def _advice(text: str, problem: str) -> str:
    if "Unescaped" in problem:
        return "; put a pattern in 'single quotes'"
    if "Invalid" in problem and any(mark in text for mark in ("= “", "= ‘", "\xa0")):
        return "; TOML needs straight quotes and plain spaces"
    return ""


def _is_deeper(value: Any, depth: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(depth == 0 or _is_deeper(item, depth - 1) for item in inner)
