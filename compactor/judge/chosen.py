"""Which judge the user has chosen for a host's hook.

The choice is kept in the state folder, never in a hook's command line or a policy, since a project can bring those.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import MsgspecError, Struct, json

from compactor.core.errors import CompactorError
from compactor.judge.running import CommandJudge
from compactor.system.files import make_private_folder, write_atomically
from compactor.system.folders import is_project, state_folder

FORMAT = 1


class _Choice(Struct):
    format: int
    judge: CommandJudge | None  # None turns it off in one project


def chosen_judge(host: str, root: Path) -> CommandJudge | None:
    """The one for this project, else the one for all."""
    path = next(filter(os.path.isfile, [_path(host, root), _path(host, None)]), None)
    if path is None:
        return None
    if _may_be_cloned(path, root):
        raise CompactorError(f"{path}: a judge that is chosen within the project is not run")
    try:
        choice = json.decode(path.read_bytes(), type=_Choice)
    except (OSError, MsgspecError, UnicodeError) as error:
        raise CompactorError(f"{path}: cannot be read; run `compactor install --judge` again") from error
    if choice.format > FORMAT:
        raise CompactorError(f"{path}: has format {choice.format}; upgrade compactor to read it")
    return choice.judge


def choose_judge(host: str, root: Path | None, judge: CommandJudge | None) -> None:
    """For one project, or with no root for all."""
    path = _path(host, root)
    make_private_folder(path.parent)
    write_atomically(path, json.encode(_Choice(FORMAT, judge)))


def drop_choice(host: str, root: Path | None) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        _path(host, root).unlink()


def _path(host: str, root: Path | None) -> Path:
    project = f"-{sha256(os.fsencode(root)).hexdigest()[:24]}" if root else ""
    return state_folder() / "judges" / f"{host}{project}.json"


def _may_be_cloned(path: Path, root: Path) -> bool:
    """A project's settings can set the hook's variables, and so move the state folder into the project."""
    return is_project(root) and path.resolve().is_relative_to(root) and not _account_home().is_relative_to(root)


def _account_home() -> Path:
    """From the system's own records, since a project's settings can set HOME too."""
    with suppress(ImportError, KeyError):
        import pwd

        return Path(pwd.getpwuid(os.getuid()).pw_dir).resolve()
    return Path.home().resolve()
