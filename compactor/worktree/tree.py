"""The work tree as it is now. Every look is bounded, so that cost never follows the size of the repository."""

import os
import re
import stat
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.core.errors import CompactorError
from compactor.core.snapshot import FileRecord
from compactor.system import git
from compactor.system.folders import PROJECT_FOLDER, inside, project_root
from compactor.text.definitions import defined_names
from compactor.text.paths import is_documentation
from compactor.worktree.digests import ABSENT, digest_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_WHOLE = 2 * 1024 * 1024  # of a larger file, only the size and both ends are hashed
_MOST_NAMES = 300
_MOST_ENTRIES = 3000  # that one search looks at
_MOST_PROTECTED = 500
_NOT_SEARCHED = {".git", ".hg", ".venv", "venv", "node_modules", "__pycache__", ".tox", "target", PROJECT_FOLDER}
_ASSIGNED = r"(?m)^[ \t]{0,16}(?:(?:export|const|let|var) ){0,2}([\w$]{1,80})(?:: [^=\n]{1,80})? = "


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._seen: dict[str, FileRecord] = {}
        self._listings: dict[str, list[tuple[str, bool]]] = {}

    @cached_property
    def branch(self) -> str:
        return git.branch(self.root)

    @cached_property
    def head(self) -> str:
        return git.head(self.root)

    def is_project_of(self, folder: str) -> bool:
        return os.path.isabs(folder) and os.path.isdir(folder) and project_root(Path(folder)) == self.root

    def file(self, path: str, known: FileRecord | None = None) -> FileRecord:
        """It is read only if its size or times differ from `known`."""
        if path not in self._seen:
            self._seen[path] = self._read(path, known)
        return self._seen[path]

    def lacks(self, path: str, names: Sequence[str]) -> list[str]:
        """Those of the names that the file does not bind in any way: a function may have become an import."""
        text = ""
        with suppress(OSError, CompactorError):
            if names and self._stat(path):
                text = b"".join(self._content(path, self.size(path) or 0)).decode(errors="replace")
        bound = {*defined_names(text), *re.findall(_ASSIGNED, text)}
        for imported in re.findall(r"\bimport[ \t]+(\([^()]{0,2000}\)|\{[^{}]{0,2000}\}|[^\n]{0,300})", text):
            bound.update(re.findall(r"[\w$]+", imported))
        return [name for name in names if name not in bound]

    def changed_at(self, path: str) -> float:
        """When it was last written; for a file that is gone, when its nearest folder was."""
        for place in (path, *map(str, Path(path).parents)):
            with suppress(OSError, CompactorError):
                return inside(self.root, place).stat().st_mtime
        return 0

    def size(self, path: str) -> int | None:
        found = self._stat(path)
        return found and found.st_size

    def _stat(self, path: str) -> os.stat_result | None:
        """Only a regular file within the project counts."""
        try:
            found = inside(self.root, path).stat()
        except (OSError, CompactorError):
            return None
        return found if stat.S_ISREG(found.st_mode) else None

    def _read(self, path: str, known: FileRecord | None) -> FileRecord:
        found = self._stat(path)
        if found is None:
            return FileRecord(path=path, digest=ABSENT)
        stamp = f"{found.st_mtime_ns}-{found.st_ctime_ns}"
        if known and (known.size, known.stamp) == (found.st_size, stamp):
            return known
        try:
            content = self._content(path, found.st_size)
        except OSError:  # it is there, and nothing more can be said
            return known or FileRecord(path=path, digest="unreadable")
        is_code = len(content) == 1 and not is_documentation(path) and b"\0" not in content[0][:8000]
        names = defined_names(content[0].decode("utf-8-sig", "replace"))[:_MOST_NAMES] if is_code else []
        return FileRecord(path=path, digest=digest_of(content)[:16], size=found.st_size, stamp=stamp, names=names)

    def _content(self, path: str, size: int) -> list[bytes]:
        with (self.root / path).open("rb") as file:
            if size <= _WHOLE:
                return [file.read(_WHOLE)]
            start = file.read(_WHOLE // 2)
            file.seek(-_WHOLE // 2, os.SEEK_END)
            return [str(size).encode(), start, file.read(_WHOLE // 2)]

    def around(self, path: str) -> Iterator[str]:
        """Files, those nearest to `path` first."""
        searched: set[str] = set()
        entries = (entry for folder in Path(path).parents for entry in self._walk([folder.as_posix()], searched))
        return (name for name, is_folder in islice(entries, _MOST_ENTRIES) if not is_folder)

    def protected(self, patterns: Sequence[str]) -> tuple[list[str], bool]:
        """The files that match, and whether those are all. Folders that the patterns name are searched first."""
        if not patterns:
            return [], True
        named = [re.split(r"[*?\[]", pattern)[0].strip("/") for pattern in patterns if not pattern.startswith("!")]
        named = [name for name in named if name and ".." not in name]
        searched: set[str] = set()
        entries = [(name, False) for name in named if self._stat(name)]
        entries += islice(self._walk(named, searched), _MOST_ENTRIES)
        entries += islice(self._walk(["."], searched), _MOST_ENTRIES)
        found = list(dict.fromkeys(name for name, is_folder in entries if not is_folder and matches(patterns, name)))
        return found[:_MOST_PROTECTED], len(entries) < _MOST_ENTRIES and len(found) <= _MOST_PROTECTED

    def _walk(self, folders: Iterable[str], searched: set[str]) -> Iterator[tuple[str, bool]]:
        queue = deque(folders)
        while queue:
            folder = queue.popleft()
            if folder not in searched:
                searched.add(folder)
                for name, is_folder in self._listing(folder):
                    if is_folder:
                        queue.append(name)
                    yield name, is_folder

    def _listing(self, folder: str) -> list[tuple[str, bool]]:
        if folder not in self._listings:
            self._listings[folder] = []
            prefix = "" if folder == "." else f"{folder}/"
            with suppress(OSError, CompactorError), os.scandir(inside(self.root, folder)) as entries:
                self._listings[folder] = sorted(
                    (prefix + entry.name, entry.is_dir(follow_symlinks=False))
                    for entry in islice(entries, _MOST_ENTRIES)
                    if entry.name not in _NOT_SEARCHED and entry.name.isprintable()
                )
        return self._listings[folder]


def matches(patterns: Sequence[str], path: str) -> bool:
    return bool(patterns) and _compiled(tuple(patterns)).match_file(path)


@cache
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise CompactorError(f"protected: {error}") from error
