"""What a loop compares between its commands: the whole work tree, and the files that a step must leave alone."""

import os
from collections.abc import Iterator
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.policy.load import PROJECT_POLICY, find_policy, user_policy
from compactor.project.pins import PINS
from compactor.project.small.files import small_name
from compactor.system import git
from compactor.system.folders import PROJECT_FOLDER, user_pins_path
from compactor.worktree.digests import ABSENT, Digests
from compactor.worktree.tree import matches

_NOT_WORK = {".git", ".hg", ".venv", "node_modules", "__pycache__", PROJECT_FOLDER}
_OWNED_BY_PEOPLE = (PROJECT_POLICY, PINS, small_name("intent"), small_name("constraints"))


class Watch:
    """Unlike `worktree.Tree`, it has no hook's deadline to meet, so it reads every file."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._policy = find_policy(None, root)
        self._hashes: dict[tuple[str, int, int, int], str] = {}
        self._protected_at_start = self._protected()

    def tree(self) -> dict[str, str]:
        """The hash of each file that git does not ignore."""
        names = git.files(self._root) or self._walk()
        return {name: self._hash(name) for name in names if _NOT_WORK.isdisjoint(name.split("/"))}

    def protected_changes(self) -> list[str]:
        """What has been changed, added or removed since the start."""
        changed = sorted({name for name, _ in self._protected().items() ^ self._protected_at_start.items()})
        return changed or ([] if self._has_same_policy() else ["the policy"])

    def _has_same_policy(self) -> bool:
        """A policy also rests on the files that it extends or names."""
        try:
            return find_policy(None, self._root).model_dump_json() == self._policy.model_dump_json()
        except CompactorError:
            return False

    def _protected(self) -> dict[str, str]:
        names = {*_OWNED_BY_PEOPLE, str(user_policy()), str(user_pins_path())}
        if patterns := self._policy.protected:
            names.update(name for name in self._walk() if matches(patterns, name))  # even if git ignores it
        return {name: self._hash(name) for name in names}

    def _walk(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self._root):
            folders[:] = set(folders) - _NOT_WORK
            yield from (Path(folder, name).relative_to(self._root).as_posix() for name in files)

    def _hash(self, name: str) -> str:
        """A file is read again only if its size or times changed."""
        path = Path(os.path.realpath(self._root / name))
        if os.path.isdir(path):  # a submodule, or a link
            return git.head(path) if os.path.lexists(path / ".git") else str(path)
        try:
            found = path.stat()
        except OSError:
            return ABSENT
        key = (str(path), found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        if key not in self._hashes:
            self._hashes[key] = Digests(path.parent)(path.name)
        return self._hashes[key]
