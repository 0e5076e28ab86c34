"""Holding a record of the work tree against the tree as it is."""

import posixpath
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from itertools import islice

from compactor.core.snapshot import Drift, FileRecord, TreeRecord
from compactor.system import git
from compactor.text.paths import is_documentation
from compactor.text.redact import Redactor
from compactor.text.strings import counted
from compactor.worktree.baseline import UNKNOWN
from compactor.worktree.digests import ABSENT
from compactor.worktree.tree import Tree

_MOST_NAMES = 5  # reported for one file
_MOST_CANDIDATES = 20  # read in search of one moved file
_MOST_SEARCHES = 30


def find_drift(record: TreeRecord, tree: Tree, redact: Redactor) -> list[Drift]:
    """Names and paths come from the disk, so they are redacted like any other text."""
    comparison = _Comparison(record, tree, redact)
    found = [*comparison.branch(), *comparison.files(), *comparison.checks(), *comparison.protected()]
    fields = ("subject", "message", "name", "now")
    return [one.model_copy(update={key: redact.keep(getattr(one, key), 300) for key in fields}) for one in found]


class _Comparison:
    def __init__(self, record: TreeRecord, tree: Tree, redact: Redactor) -> None:
        self._record, self._tree, self._redact = record, tree, redact
        self._searches = 0

    def branch(self) -> Iterator[Drift]:
        was, tree = self._record.branch, self._tree
        if was and was not in (tree.branch, self._redact(tree.branch)) and (tree.branch or tree.head):
            place = f"branch {tree.branch}" if tree.branch else "a detached HEAD"
            yield Drift(kind="branch", subject="the work tree", message=f"now on {place}, not {was}", now=tree.branch)

    def files(self) -> Iterator[Drift]:
        for was in self._record.files:
            now = self._tree.file(was.path, was)
            if now.digest == was.digest:
                continue
            if now.digest != ABSENT:
                message = "is on disk again" if was.digest == ABSENT else "changed on disk since"
                yield Drift(kind="changed", subject=was.path, message=message)
                yield from self._names(was, now)
            elif moved := self._moved_to(was):
                yield Drift(kind="moved", subject=was.path, message=f"moved to {moved}", now=moved)
                yield from self._names(was, self._tree.file(moved))
            else:
                yield Drift(kind="gone", subject=was.path, message="gone from disk")

    def _names(self, was: FileRecord, now: FileRecord) -> Iterator[Drift]:
        lost = self._tree.lacks(now.path, [name for name in was.names if name not in now.names])
        for name in sorted(lost, key=lambda name: name not in was.worked_on)[:_MOST_NAMES]:
            new = _likely_new_name(name, was, now)
            message = f"`{name}` is gone" + (f", probably now `{new}`" if new else "")
            yield Drift(kind="name", subject=was.path, message=message, name=name, now=new)

    def _moved_to(self, was: FileRecord) -> str:
        renamed = self._renames.get(was.path)
        if renamed and self._tree.size(renamed) is not None:
            return renamed
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return ""
        others = {file.path for file in self._record.files}
        name, suffix = posixpath.basename(was.path), posixpath.splitext(was.path)[1]
        candidates = (
            path
            for path in self._tree.around(was.path)
            if path not in others
            and path.endswith(suffix)
            and (posixpath.basename(path) == name or self._tree.size(path) == was.size > 0)
        )
        return next((path for path in islice(candidates, _MOST_CANDIDATES) if _is_same(was, self._tree.file(path))), "")

    @cached_property
    def _renames(self) -> dict[str, str]:
        return git.renames_since(self._tree.root, self._record.head)

    def checks(self) -> Iterator[Drift]:
        code = [file for file in self._record.files if not is_documentation(file.path)]
        for check in self._record.checks:
            changed = [f.path for f in code if self._tree.file(f.path, f).digest != check.saw.get(f.path, f.digest)]
            if changed:
                others = f" and {counted(len(changed) - 1, 'other file')}" if len(changed) > 1 else ""
                message = f"outdated: {changed[0]}{others} changed after it passed"
                yield Drift(kind="check", subject=check.command, message=message, fact=check.fact)

    def protected(self) -> Iterator[Drift]:
        record, tree = self._record, self._tree
        touched = dict.fromkeys(record.protected_edits, "edited in this session")
        for was in record.protected_files:
            if (digest := tree.file(was.path, was).digest) != was.digest:
                touched.setdefault(was.path, "removed" if digest == ABSENT else "changed")
        if record.protected_complete:
            known = {file.path for file in record.protected_files}
            added = (path for path in tree.protected(record.protected)[0] if path not in known)
            touched = {path: "added" for path in added if self._redact(path) not in known} | touched
        for path, how in sorted(touched.items()):
            yield Drift(kind="protected", subject=path, message=f"protected path, {how}")


def _is_same(was: FileRecord, now: FileRecord) -> bool:
    """The same content, or the same file name with most of the same definitions."""
    if was.size and was.digest == now.digest:
        return True
    shared = len(set(was.names).intersection(now.names))
    return posixpath.basename(was.path) == posixpath.basename(now.path) and shared >= 2 and shared * 2 > len(was.names)


def _likely_new_name(name: str, was: FileRecord, now: FileRecord) -> str:
    """A new name in the same place among the definitions, else one that is spelled much like it."""
    new = [candidate for candidate in now.names if candidate not in was.names]
    if was.digest != UNKNOWN:  # else the earlier names are only partly known
        for change, start, end, new_start, new_end in SequenceMatcher(None, was.names, now.names, False).get_opcodes():
            if change == "replace" and name in was.names[start:end] and end - start == new_end - new_start:
                in_its_place = now.names[new_start + was.names.index(name) - start]
                if in_its_place in new and (end - start == 1 or get_close_matches(name, [in_its_place], cutoff=0.4)):
                    return in_its_place
    return next(iter(get_close_matches(name, new, n=1, cutoff=0.55)), "")
