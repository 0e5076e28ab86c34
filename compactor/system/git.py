"""Asking git, with nothing run from the repository's own configuration. Without git, every answer is empty.

Only commands that read references, objects and the index are used: `status` and `diff` would run filters.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

_SECONDS = 2
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}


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


def ignored(root: Path, paths: Iterable[str]) -> set[str]:
    return set(_ask(root, "check-ignore", "-z", "--stdin", stdin="".join(f"{path}\0" for path in paths)).split("\0"))


def _ask(root: Path, *arguments: str, stdin: str = "") -> str:
    is_repository = any(os.path.exists(folder / ".git") for folder in (root, *root.parents))
    program = shutil.which("git") if is_repository else None
    if not program or not os.path.isabs(program):  # a relative one would be the project's own
        return ""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        answer = subprocess.run(
            [program, *_OPTIONS, *arguments],
            cwd=root,
            env=environment | _ENVIRONMENT,
            input=stdin.encode(),
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return ""
    return answer.stdout.decode(errors="replace") if answer.returncode == 0 else ""
