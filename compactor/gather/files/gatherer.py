"""Following each file through edits, renames and deletions, and ranking the files as facts."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import ClassVar

from msgspec import Struct, field

from compactor.core.bounded import keep_latest
from compactor.core.events import FileTouch, Setting
from compactor.core.facts import Evidence, Fact
from compactor.gather.calls import ToolUse
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade
from compactor.gather.files.busy_folders import busy_folders
from compactor.gather.files.display import former_name, is_made_by_tools, is_outside, is_scratch, roots_of, shortened
from compactor.gather.records import MOST_NAMES, Change, Evicted
from compactor.shell.commits import worktree_change
from compactor.shell.edits import restored_by
from compactor.text.paths import base_name, is_within, join, parent, relative
from compactor.text.strings import counted

_FULL_WORTH_FILES = 12  # each name after so many says less about where the work is, and is minor
_MOST_WORKTREES = 10
_MOST_FILES = 600
_EVICTION_BATCH = 200  # after so many, the busy folders are worked out again
_MOST_FOLDERS = 50
_MOST_READ = 40
_LONGEST_PATH = 400
_NAMED_IN_BUSY_FOLDER = 10


class Files(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("file", "read")
    SEES: ClassVar[tuple[type, ...]] = (ToolUse, FileTouch, Setting)

    changed: dict[str, Change] = field(default_factory=dict)  # by full path, the latest last
    evicted: dict[str, Evicted] = field(default_factory=dict)  # by folder
    read: dict[str, SessionTime] = field(default_factory=dict)
    commit_step: int = 0
    worktrees: list[str] = field(default_factory=list)  # the project's other folders
    busy: list[str] = field(default_factory=list)  # the busy folders, when last worked out
    evictions: int = 0

    # Of the latest call, whose touches follow it.
    tool: str = ""
    time: str = ""

    def see(self, event: ToolUse | FileTouch | Setting, context: Context) -> None:
        if isinstance(event, Setting):
            if event.name == "worktree" and event.value:
                self._note_worktree(_full_path(event.value, context), is_added=True)
            return
        if isinstance(event, FileTouch):
            self._touch(event, context)
            return
        self.tool, self.time = event.call.name[:60], event.time[:40]
        if not event.call.command:
            return
        for step in event.steps:
            for touch in step.touches:
                self._touch(touch, context)
            if step.command.program == "git" and event.has_ended and step.status in ("ok", "ran"):
                if step.command.git.action == "commit":
                    self.commit_step = context.session.step
                for path in restored_by(step.command):
                    self._restore(path)
                if change := worktree_change(step):
                    self._note_worktree(_full_path(change.folder, context), change.is_added)

    def _note_worktree(self, folder: str, is_added: bool) -> None:
        """The files of one that was removed are gone with it."""
        self.worktrees = [known for known in self.worktrees[-_MOST_WORKTREES:] if known != folder]
        if is_added:
            self.worktrees.append(folder)
        else:
            self.changed = {path: change for path, change in self.changed.items() if not is_within(path, folder)}

    def _touch(self, touch: FileTouch, context: Context) -> None:
        path, now = _full_path(touch.path, context), SessionTime.now(touch.line, context.session)
        if not path or (is_made_by_tools(path) and is_made_by_tools(relative(path, *roots_of(context)))):
            return
        match touch.how:
            case "read":
                self.read.pop(path, None)
                self.read[path] = now
                keep_latest(self.read, _MOST_READ)
            case "deleted":
                self._delete_all(path, now)
            case "renamed":
                old = _full_path(touch.renamed_from, context)
                for moved in self._at(old) or [old]:
                    self._rename(moved, path + moved[len(old) :], now, context)
            case _:
                self._revive(parent(path))
                change = self._change(path, now)
                change.is_new |= touch.how == "created" and change.first_step == now.step and path not in self.read
        if touch.names and path in self.changed:
            self.changed[path].add_names(context.redact.keep(name, 80) for name in touch.names[:MOST_NAMES])
        if len(self.changed) > _MOST_FILES:
            self._make_room(context)

    def _at(self, path: str) -> list[str]:
        """The changed file at a path, or those in the folder there."""
        if path in self.changed:
            return [path]
        return [] if "." in base_name(path)[1:] else [known for known in self.changed if is_within(known, path)]

    def _change(self, path: str, now: SessionTime) -> Change:
        change = self.changed.pop(path) if path in self.changed else Change(now, now.step, is_new=False)
        self.changed[path] = change
        if change.at.step != now.step or not change.edits:  # one call is one edit
            change.edits += 1
        change.at, change.tool, change.time = now, self.tool, self.time
        change.is_deleted = change.is_restored = False
        return change

    def _revive(self, folder: str) -> None:
        """A folder that was deleted is there again once a file is written in it."""
        while folder:
            if folder in self.changed and self.changed[folder].is_deleted:
                del self.changed[folder]
            folder = parent(folder)

    def _delete_all(self, path: str, now: SessionTime) -> None:
        for gone in self._at(path) or [path]:
            self._delete(gone, now)
        self.evicted = {folder: files for folder, files in self.evicted.items() if not is_within(folder, path)}

    def _delete(self, path: str, now: SessionTime) -> None:
        change = self._change(path, now)
        change.is_deleted, change.names = True, []
        self.read.pop(path, None)
        if change.is_new and change.first_step > self.commit_step:
            del self.changed[path]

    def _rename(self, old: str, new: str, now: SessionTime, context: Context) -> None:
        before = self.changed.pop(old, None)
        self.read.pop(old, None)
        if before and new not in self.changed:
            self.changed[new] = before
        change = self._change(new, now)
        origin = (before and before.renamed_from) or old
        is_draft = (before and before.is_new) or is_scratch(relative(origin, *roots_of(context)))
        change.renamed_from = "" if is_draft or origin == new else origin

    def _restore(self, path: str) -> None:
        for known in self._at(path):
            change = self.changed[known]
            change.names, change.is_deleted = [], False
            change.is_restored = not change.is_new and change.first_step > self.commit_step

    def _make_room(self, context: Context) -> None:
        """An old file of a busy folder goes first, so that generated files cannot push out those written with care."""
        root = join("", context.session.start_folder)
        if self.evictions % _EVICTION_BATCH == 0:
            self.busy = list(busy_folders(self.changed, root))
        self.evictions += 1
        oldest = islice(self.changed.items(), _EVICTION_BATCH if self.busy else 0)
        for path in (path for path, change in oldest if change.edits < 2):
            for folder in self.busy:
                if parent(path) == folder or (is_within(path, folder) and not is_within(root, folder)):
                    at = self.changed.pop(path).at
                    self.evicted[folder] = Evicted(at, self.evicted.pop(folder, Evicted(at)).files + 1)
                    keep_latest(self.evicted, _MOST_FOLDERS)
                    return
        keep_latest(self.changed, _MOST_FILES)

    def facts(self, context: Context) -> Iterable[Fact]:
        roots = roots_of(context)
        files = {
            path: _file_fact(path, change, roots, self.worktrees, context) for path, change in self.changed.items()
        }
        folders = list(self._group_by_folder(files, roots, context))
        listed = sorted((fact for fact in files.values() if not (fact.minor or fact.retired)), key=lambda f: -f.worth)
        for rank, fact in enumerate(listed[_FULL_WORTH_FILES:], 1):
            fact.worth *= max(fade(rank, 8), 0.4)
            fact.minor, fact.is_counted = "one of many changed files", True
        reads = (_read_fact(path, at, roots, context) for path, at in self.read.items() if path not in self.changed)
        return [*files.values(), *folders, *reads]

    def _group_by_folder(self, files: dict[str, Fact], roots: tuple[str, ...], context: Context) -> Iterator[Fact]:
        """A fact for each busy folder. Most of its files are taken out of `files`."""
        live = [path for path, fact in files.items() if not fact.retired]
        groups: dict[str, list[str]] = {folder: [] for folder in self.evicted}
        groups |= busy_folders(live, roots[-1] or roots[0])
        for folder, members in groups.items():
            changes = [self.changed[path] for path in members]
            yield _folder_fact(relative(folder, *roots), changes, self.evicted.get(folder), context)
            best = sorted(members, key=lambda path: -files[path].worth)[:_NAMED_IN_BUSY_FOLDER]
            for path in members:
                if path not in best or self.changed[path].edits < 2:
                    del files[path]


def _full_path(path: str, context: Context) -> str:
    return context.redact.keep(join(context.session.cwd, path), _LONGEST_PATH) if path else ""


def _worth(shown: str, at: SessionTime, context: Context) -> float:
    age = at.age(context.session)
    if is_scratch(shown):
        return 0.03 * fade(age, 20)
    worth = 0.2 * fade(age, 6) + 0.15 * fade(age, 30)
    return worth * 0.6 if is_outside(shown) else worth


def _folder_fact(shown: str, changes: list[Change], evicted: Evicted | None, context: Context) -> Fact:
    times = [change.at for change in changes]
    if evicted:
        times.append(evicted.at)
        aside = f"about {counted(len(changes) + evicted.files, 'file')}"
    elif all(change.is_deleted for change in changes):
        aside = f"{counted(len(changes), 'file')} deleted"
    else:
        aside = counted(len(changes), "file")
    latest = max(times, key=lambda time: time.step)
    worth = _worth(shown, latest, context) * 1.4
    fact = Fact("file", f"{shown}/", "tool", latest.line, f"{shown or '.'}/", worth, aside=aside, is_folder=True)
    fact.minor = "a scratch folder" if is_scratch(shown) else ""
    return fact


def _file_fact(path: str, change: Change, roots: tuple[str, ...], worktrees: list[str], context: Context) -> Fact:
    shown = relative(path, *roots)
    inner = relative(path, *worktrees, *roots)  # a file in a worktree matters as it would in the project
    effort = 1 + 0.1 * min(change.edits - 1, 4)
    fact = Fact("file", shown, "tool", change.at.line, shown or ".", _worth(inner, change.at, context) * effort)
    fact.brief, fact.brief_share, fact.names = shortened(shown) if inner == shown else "", 0.9, list(change.names)
    fact.minor = "a scratch file" if is_scratch(inner) else ""
    fact.path = "" if is_outside(shown) else shown
    if change.is_deleted:
        fact.is_deleted, fact.aside, fact.worth = True, "deleted", fact.worth * 0.7
    elif change.renamed_from:
        fact.aside = f"renamed from {former_name(change.renamed_from, path, roots)}"
    if change.is_restored:
        fact.retired = "restored with git"
    if change.time:
        fact.evidence = Evidence(change.tool, "", "done", time=change.time)
    return fact


def _read_fact(path: str, at: SessionTime, roots: tuple[str, ...], context: Context) -> Fact:
    shown = relative(path, *roots)
    worth = 0.035 * fade(at.age(context.session), 6) * (0.3 if is_scratch(shown) or is_outside(shown) else 1)
    path = "" if is_outside(shown) else shown
    return Fact("read", shown, "tool", at.line, shown or ".", worth, shortened(shown), path=path, minor="only read")
