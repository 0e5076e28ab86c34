"""Recording what the agent knows of the work tree.

That is not always what is on disk. A file that someone else changed keeps its earlier record until the agent
reads or edits it, so drift outlasts any number of snapshots.
"""

import os
from collections.abc import Sequence
from functools import cached_property

from compactor.core.facts import Fact
from compactor.core.snapshot import CheckRecord, FileRecord, TreeRecord
from compactor.gather.activity import CLOCK_SLACK, Activity, Touch, seconds
from compactor.system import git
from compactor.text.paths import is_relative
from compactor.text.redact import MASK, Redactor
from compactor.worktree.digests import ABSENT
from compactor.worktree.tree import Tree, matches

UNKNOWN = "unknown"  # the digest of a file that changed before any snapshot had hashed it
_MOST = {"file": 200, "read": 20, "check": 20}


class TreeRecorder:
    """The branch, paths and names come from the disk and are stored, so a secret among them is left out."""

    def __init__(
        self, tree: Tree, facts: Sequence[Fact], activity: Activity, earlier: TreeRecord | None, redact: Redactor
    ) -> None:
        self._tree, self._activity, self._redact = tree, activity, redact
        self._earlier = earlier or TreeRecord()
        self._known = {file.path: file for file in self._earlier.files}
        self._live = sorted((fact for fact in facts if not fact.retired), key=lambda fact: -fact.worth)
        self._live += self._files_in_folders()
        self._active: dict[str, Fact] = {}
        for fact in [*self._best("file"), *self._best("read")]:
            path = fact.path
            if is_relative(path) and MASK not in path and not os.path.isdir(tree.root / path):
                self._active.setdefault(path, fact)

    def _files_in_folders(self) -> list[Fact]:
        """The edited files that only a folder's fact stands for."""
        folders = tuple(f.text.removeprefix("./") for f in self._live if f.is_folder)
        named = {fact.path for fact in self._live if fact.kind == "file"}
        # Reading may have resumed partway through the transcript, so earlier edits come from the last record.
        edits = {path: Touch(f.line, None, f.worked_on, edit_line=f.line) for path, f in self._known.items()}
        edits |= self._activity.edits(str(self._tree.root))
        return [
            Fact("file", path, "tool", edit.edit_line, path, 0, path=path, names=edit.names)
            for path, edit in reversed(edits.items())
            if path.startswith(folders) and path not in named and MASK not in path
        ]

    def record(self, protected: Sequence[str]) -> TreeRecord:
        files = [self._file(fact) for fact in self._active.values()]
        guarded, is_complete = self._protected(protected)
        return TreeRecord(
            branch=self._redact(self._branch()),
            head=self._tree.head,
            line=max(self._activity.line, self._earlier.line),
            files=files,
            checks=[self._check(fact, files) for fact in self._best("check") if _has_passed(fact)],
            protected=list(protected),
            protected_files=guarded,
            protected_complete=is_complete,
            protected_edits=[f.path for f in self._live if f.kind == "file" and f.path and matches(protected, f.path)],
        )

    def _best(self, kind: str) -> list[Fact]:
        return [fact for fact in self._live if fact.kind == kind][: _MOST[kind]]

    def _file(self, fact: Fact) -> FileRecord:
        known = self._known.get(fact.path)
        now = self._tree.file(fact.path, known)
        touch = self._activity.last_touch(fact.path, str(self._tree.root))
        if touch is None or touch.line < fact.line:
            touch = Touch(fact.line, _time_of(fact))
        if known and (known.line == fact.line or fact.kind == "read"):
            is_current = known.digest == now.digest or self._agent_knows(now, touch, self._earlier.line)
            record = now if is_current else known
        else:
            record = self._first_record(fact, now, touch)
        names = record.names if record is known else without_secrets(record.names, self._redact)
        worked_on = [name for name in fact.names if name in names]
        return record.model_copy(update={"line": fact.line, "names": names, "worked_on": worked_on})

    def _agent_knows(self, now: FileRecord, touch: Touch, after_line: int) -> bool:
        """Whether the agent, since that line, has made or seen the file as it is now."""
        changed = self._tree.changed_at(now.path)
        touched_since_change = touch.time is None or changed <= touch.time + CLOCK_SLACK
        if now.digest != ABSENT and touch.line > after_line and touched_since_change:
            return True
        return self._activity.was_working(changed, after_line)

    def _first_record(self, fact: Fact, now: FileRecord, touch: Touch) -> FileRecord:
        """With no hash from after the agent's last edit, only the transcript can show a change."""
        if fact.kind == "read" or fact.is_deleted:
            return now
        if (touch.time or now.digest == ABSENT) and self._agent_knows(now, touch, fact.line - 1):
            return now
        if now.digest == ABSENT or (touch.time is not None and self._has_original_times):
            return FileRecord(path=fact.path, digest=UNKNOWN, names=fact.names)
        # The agent may itself have removed a name from an earlier edit, but not one from its last.
        names = [name for name in touch.names if name in fact.names]
        if now.names and self._tree.lacks(now.path, [name for name in names if name not in now.names]):
            return FileRecord(path=fact.path, digest=UNKNOWN, names=names)
        return now

    @cached_property
    def _has_original_times(self) -> bool:
        """In a copy or a fresh clone every file is newer than the session, which says nothing about its content."""
        edited = (path for path, fact in self._active.items() if fact.kind == "file" and self._tree.size(path))
        return any(self._activity.was_working(self._tree.changed_at(path)) for path in edited)

    def _check(self, fact: Fact, files: list[FileRecord]) -> CheckRecord:
        before = next((c for c in self._earlier.checks if (c.fact, c.line) == (fact.id, fact.line)), None)
        seen = {file.path: self._digest_seen(file, before, _time_of(fact)) for file in files}
        differing = {file.path: seen[file.path] for file in files if seen[file.path] != file.digest}
        return CheckRecord(fact=fact.id, line=fact.line, command=fact.brief or fact.text, saw=differing)

    def _digest_seen(self, file: FileRecord, before: CheckRecord | None, ran_at: float | None) -> str:
        """The version of a file that a check ran on. `before` is the same run in the last snapshot."""
        known = self._known.get(file.path)
        if before and known and known.line == file.line:
            is_own = file.digest != known.digest and self._is_own_change(file.path)
            return before.saw.get(file.path, file.digest if is_own else known.digest)
        saw_the_disk = self._tree.changed_at(file.path) <= ran_at + CLOCK_SLACK if ran_at else known is not None
        return self._tree.file(file.path).digest if saw_the_disk else file.digest

    def _is_own_change(self, path: str) -> bool:
        return self._activity.was_working(self._tree.changed_at(path), self._earlier.line)

    def _branch(self) -> str:
        """The branch that the agent believes it is on."""
        activity, earlier, now = self._activity, self._earlier, self._tree.branch
        if earlier.branch and max(activity.branch_line, activity.switch_line) <= earlier.line:
            return earlier.branch
        if activity.branch in ("", now) or activity.switch_line > activity.branch_line:
            return now
        if not self._tree.is_project_of(activity.cwd):  # an agent in a worktree of its own is rightly on another branch
            return now
        return activity.branch if git.has_branch(self._tree.root, activity.branch) else now

    def _protected(self, patterns: Sequence[str]) -> tuple[list[FileRecord], bool]:
        earlier = self._earlier
        if earlier.protected == list(patterns):
            return earlier.protected_files, earlier.protected_complete
        paths, is_complete = self._tree.protected(patterns)
        shown = dict.fromkeys(map(self._redact, paths))  # a masked path is recorded as absent, and so never differs
        return [self._tree.file(path).model_copy(update={"names": []}) for path in shown], is_complete


def without_secrets(names: list[str], redact: Redactor) -> list[str]:
    unchanged = set(redact("\n".join(names)).split("\n"))
    return [name for name in names if name in unchanged]


def _has_passed(check: Fact) -> bool:
    return check.evidence is not None and check.evidence.status == "done"


def _time_of(fact: Fact) -> float | None:
    return seconds(fact.evidence.time) if fact.evidence else None
