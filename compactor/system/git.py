"""Asking git, with nothing run from the repository's own configuration. Without git, every answer is empty.

Only commands that read references, objects and the index are used: `status` and `diff` would run filters.
"""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from compactor.system.launcher import find_program

_SECONDS = 2
_BRIEFLY = 0.5  # for what the transcript can also tell
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}


class Tip(NamedTuple):
    """The commit that is checked out."""

    id: str  # abbreviated
    subject: str
    branch: str  # "HEAD" if it is detached
    unpushed: int | None  # how many commits no remote has, if that can be told


def tip(root: Path) -> Tip | None:
    commit = _answer(root, "rev-list", "--max-count=1", "--format=%h %s", "HEAD", "--", seconds=_BRIEFLY)
    name = commit and _answer(root, "rev-parse", "--symbolic-full-name", "HEAD", seconds=_BRIEFLY)
    if not commit or not name:
        return None
    id, _, subject = commit.partition("\n")[2].strip().partition(" ")
    return Tip(id, subject, name.strip().removeprefix("refs/heads/"), _unpushed(root))


def _unpushed(root: Path) -> int | None:
    """A clone of a single branch keeps no record of pushes to the others."""
    fetched = _answer(root, "config", "--get-regexp", r"^remote\..*\.fetch$", seconds=_BRIEFLY)
    if not fetched or "refs/heads/*" not in fetched:
        return None
    count = _answer(root, "rev-list", "--count", "HEAD", "--not", "--remotes", "--", seconds=_BRIEFLY)
    return int(count) if count else None


def has_stash(root: Path) -> bool:
    return bool(_answer(root, "show-ref", "--verify", "refs/stash", seconds=_BRIEFLY))


def committed_blobs(root: Path, paths: Sequence[str]) -> dict[str, str] | None:
    """The id of each of these files in the last commit. None if git gave no answer."""
    listing = _answer(root, "--literal-pathspecs", "ls-tree", "-z", "HEAD", "--", *paths, seconds=_BRIEFLY)
    if listing is None:
        return None
    entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
    return {path: details.split()[2] for details, _, path in entries}


def filtered(root: Path, paths: Sequence[str]) -> set[str]:
    """The files that git stores in another form than the disk's, as LFS does. Without an answer, any may be."""
    stdin = "".join(f"{path}\0" for path in paths)
    listing = _answer(root, "check-attr", "-z", "--stdin", "filter", stdin=stdin, seconds=_BRIEFLY)
    if listing is None:
        return set(paths)
    fields = listing.split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value != "unspecified"}


def head(root: Path) -> str:
    return _ask(root, "rev-parse", "--quiet", "--verify", "HEAD").strip()


def branch(root: Path) -> str:
    """Empty on a detached HEAD."""
    return _ask(root, "symbolic-ref", "--quiet", "HEAD").strip().removeprefix("refs/heads/")


def has_branch(root: Path, name: str) -> bool:
    return bool(_ask(root, "show-ref", "--verify", f"refs/heads/{name}"))


def renames_since(root: Path, commit: str) -> dict[str, str]:
    """Old path to new, for renames that were committed or staged."""
    if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
        return {}
    options = ("--cached", "--relative", "--name-status", "--diff-filter=R", "-M", "-l200", "-z", "--ignore-submodules")
    fields = _ask(root, "diff-index", *options, commit, "--").split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=False))


def files(root: Path) -> list[str]:
    """Those under `root` that are tracked, or not ignored."""
    return _ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]


def time_committed(root: Path, path: str, holding: str) -> int | None:
    """When the file was last committed, if that version holds these words."""
    if holding not in _ask(root, "cat-file", "blob", f"HEAD:./{path}"):
        return None
    seconds = _ask(root, "rev-list", "--max-count=1", "--timestamp", "HEAD", "--", path).partition(" ")[0]
    return int(seconds) if seconds.isdecimal() else None


def ignored(root: Path, paths: Iterable[str]) -> set[str]:
    return _ignored(root, list(paths), time.monotonic() + _SECONDS)


def _ignored(folder: Path, paths: list[str], deadline: float) -> set[str]:
    """git refuses the whole list for one path in a submodule or behind a link. Such a path is asked where it lies."""
    if not paths or not _is_repository(folder) or time.monotonic() > deadline:
        return set()
    stdin = "".join(f"./{path}\0" for path in paths)  # a leading `:` would be read as a pattern's option
    listing = _answer(folder, "check-ignore", "-z", "--stdin", stdin=stdin, fine=(0, 1))
    if listing is not None:
        return {path.removeprefix("./") for path in listing.split("\0")[:-1]}
    if half := len(paths) // 2:
        return _ignored(folder, paths[:half], deadline) | _ignored(folder, paths[half:], deadline)
    parent, _, name = paths[0].rpartition("/")
    return set(paths) if parent and _ignored(folder / parent, [name], deadline) else set()


def _is_repository(root: Path) -> bool:
    return any(os.path.exists(folder / ".git") for folder in (root, *root.parents))


def _ask(root: Path, *arguments: str, stdin: str = "") -> str:
    return _answer(root, *arguments, stdin=stdin) or ""


def _answer(
    root: Path, *arguments: str, stdin: str = "", seconds: float = _SECONDS, fine: tuple[int, ...] = (0,)
) -> str | None:
    program = find_program("git") if _is_repository(root) else None
    if not program:
        return None
    # GIT_DIR and its like would lead to another repository. GIT_CONFIG_* are the user's settings, like safe.directory.
    environment = {name: value for name, value in os.environ.items() if not re.match("GIT_(?!CONFIG_)", name)}
    try:
        answer = subprocess.run(
            [program, *_OPTIONS, *arguments],
            cwd=root,
            env=environment | _ENVIRONMENT,
            input=stdin.encode(),
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return answer.stdout.decode(errors="replace") if answer.returncode in fine else None
