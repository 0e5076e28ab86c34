"""Where things are: our state, the user's config, and the project."""

import os
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.state_path import state_path

PROJECT_FOLDER = ".compactor"
PROJECT_FOLDERS = (f"{PROJECT_FOLDER}/", ".small/")  # facts from these are read anew, and never passed on


def state_folder() -> Path:
    return Path(state_path())


def config_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("compactor", appauthor=False)


def user_pins_path() -> Path:
    return config_folder() / "pins.toml"


def project_root(start: Path) -> Path:
    """The nearest folder at or above `start` that holds `.git` or `.compactor`, else `start`."""
    start = start.resolve()
    return next(filter(is_project, (start, *start.parents)), start)


def is_project(folder: Path) -> bool:
    return os.path.exists(folder / ".git") or os.path.isdir(folder / PROJECT_FOLDER)


def work_tree(root: str | os.PathLike[str] | None) -> Path | None:
    if root is not None and not os.path.isdir(root):
        raise CompactorError(f"{os.fspath(root)}: not a folder")
    return None if root is None else Path(root).resolve()


def inside(root: Path, path: str | Path) -> Path:
    """`path`, taken from `root`, unless `..` or a link leads it out of there."""
    try:
        resolved = (root / path).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise CompactorError(f"{str(path)!r}: not a usable path") from error
    if not resolved.is_relative_to(root.resolve()):
        raise CompactorError(f"{path}: leads outside the project")
    return resolved
