"""Files that the session changed or read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import ClassVar

from msgspec import Struct

from compactor.core.bounded import keep_latest
from compactor.core.events import FileTouch
from compactor.core.facts import Evidence, Fact
from compactor.gather.calls import ToolUse
from compactor.gather.clock import Moment
from compactor.gather.context import Context, fade
from compactor.gather.files.busy_folders import crowds
from compactor.gather.files.display import former_name, is_made_by_tools, is_outside, is_scratch, roots_of, shortened
from compactor.gather.keeping import keep
from compactor.shell.edits import restored_by
from compactor.shell.git import git_call
from compactor.text.paths import base_name, is_within, join, parent, relative
from compactor.text.strings import counted

_MOST_TELLING = 12  # each name after so many says less about where the work is
_MOST_FILES = 600
_EVICTIONS_A_SURVEY = 200
_MOST_FOLDERS = 50
_MOST_READ = 40
_MOST_NAMES = 12
_LONGEST_PATH = 400
_NAMED_IN_A_CROWD = 10


class Change(Struct):
    at: Moment
    first_step: int
    is_new: bool  # the session made the file
    edits: int = 0
    is_deleted: bool = False
    is_restored: bool = False
    renamed_from: str = ""
    names: list[str] = []
    tool: str = ""
    time: str = ""


class Tally(Struct):
    """A folder's files that were too many to remember one by one."""

    at: Moment
    files: int = 0


@dataclass
class Files:
    KINDS: ClassVar[tuple[str, ...]] = ("file", "read")
    SEES: ClassVar[tuple[type, ...]] = (ToolUse, FileTouch)

    changed: dict[str, Change] = field(default_factory=dict)  # by full path, the latest last
    tallies: dict[str, Tally] = field(default_factory=dict)
    read: dict[str, Moment] = field(default_factory=dict)
    commit_step: int = 0
    crowded: list[str] = field(default_factory=list)  # the folders that were crowds at the last survey
    evictions: int = 0

    # Of the latest call, whose touches follow it.
    tool: str = ""
    time: str = ""

    def see(self, event: ToolUse | FileTouch, context: Context) -> None:
        if isinstance(event, FileTouch):
            self._touch(event, context)
            return
        self.tool, self.time = event.call.name[:60], event.time[:40]
        if not event.call.command:
            return
        for step, touches in zip(event.steps, event.touches, strict=True):
            for touch in touches:
                self._touch(touch, context)
            if step.command.program == "git" and event.has_ended and step.status in ("ok", "ran"):
                if git_call(step.command).action == "commit":
                    self.commit_step = context.session.step
                for path in restored_by(step.command):
                    self._restore(path)

    def _touch(self, touch: FileTouch, context: Context) -> None:
        path, now = _kept(touch.path, context), Moment.now(touch.line, context.session)
        if not path or (is_made_by_tools(path) and is_made_by_tools(relative(path, *roots_of(context)))):
            return
        if touch.how == "read":
            self.read.pop(path, None)
            self.read[path] = now
            keep_latest(self.read, _MOST_READ)
        elif touch.how == "deleted":
            for gone in self._at(path) or [path]:
                self._delete(gone, now)
            self.tallies = {folder: tally for folder, tally in self.tallies.items() if not is_within(folder, path)}
        elif touch.how == "renamed":
            old = _kept(touch.renamed_from, context)
            for moved in self._at(old) or [old]:
                self._rename(moved, path + moved[len(old) :], now, context)
        else:
            change = self._change(path, now)
            change.is_new |= touch.how == "created" and change.first_step == now.step and path not in self.read
        if touch.names and (named := self.changed.get(path)):
            names = [keep(context.redact, name, 80) for name in touch.names[:_MOST_NAMES]]
            named.names = list(dict.fromkeys(named.names + names))[-_MOST_NAMES:]
        if len(self.changed) > _MOST_FILES:
            self._make_room(context)

    def _at(self, path: str) -> list[str]:
        """The changed file at a path, or those in the folder there."""
        if path in self.changed:
            return [path]
        return [] if "." in base_name(path)[1:] else [known for known in self.changed if is_within(known, path)]

    def _change(self, path: str, now: Moment) -> Change:
        change = self.changed.pop(path) if path in self.changed else Change(now, now.step, is_new=False)
        self.changed[path] = change
        change.edits += change.at.step != now.step or not change.edits
        change.at, change.tool, change.time = now, self.tool, self.time
        change.is_deleted = change.is_restored = False
        return change

    def _delete(self, path: str, now: Moment) -> None:
        change = self._change(path, now)
        change.is_deleted, change.names = True, []
        self.read.pop(path, None)
        if change.is_new and change.first_step > self.commit_step:
            del self.changed[path]

    def _rename(self, old: str, new: str, now: Moment, context: Context) -> None:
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
        """An old file of a crowd goes first, so that generated files cannot push out those written with care."""
        root = join("", context.session.start_folder)
        if self.evictions % _EVICTIONS_A_SURVEY == 0:
            self.crowded = list(crowds(self.changed, root))
        self.evictions += 1
        oldest = islice(self.changed.items(), _EVICTIONS_A_SURVEY if self.crowded else 0)
        for path in (path for path, change in oldest if change.edits < 2):
            for folder in self.crowded:
                if parent(path) == folder or (is_within(path, folder) and not is_within(root, folder)):
                    at = self.changed.pop(path).at
                    self.tallies[folder] = Tally(at, self.tallies.pop(folder, Tally(at)).files + 1)
                    keep_latest(self.tallies, _MOST_FOLDERS)
                    return
        keep_latest(self.changed, _MOST_FILES)

    def facts(self, context: Context) -> Iterable[Fact]:
        roots = roots_of(context)
        files = {path: _file_fact(path, change, roots, context) for path, change in self.changed.items()}
        folders = list(self._fold(files, roots, context))
        for rank, fact in enumerate(sorted(files.values(), key=lambda fact: -fact.worth)[_MOST_TELLING:], 1):
            fact.worth *= max(fade(rank, 8), 0.4)
        reads = (_read_fact(path, at, roots, context) for path, at in self.read.items() if path not in self.changed)
        return [*files.values(), *folders, *reads]

    def _fold(self, files: dict[str, Fact], roots: tuple[str, ...], context: Context) -> Iterator[Fact]:
        """A fact for each crowded folder. Most of its files are taken out of `files`."""
        live = {path: fact for path, fact in files.items() if not fact.retired}
        groups: dict[str, list[str]] = {folder: [] for folder in self.tallies}
        groups |= crowds(live, roots[-1] or roots[0])
        for folder, members in groups.items():
            tally = self.tallies.get(folder)
            moments = [self.changed[path].at for path in members] + ([tally.at] if tally else [])
            latest = max(moments, key=lambda moment: moment.step)
            shown = relative(folder, *roots)
            count = counted(len(members) + (tally.files if tally else 0), "file")
            gone = members and not tally and all(self.changed[path].is_deleted for path in members)
            aside = f"about {count}" if tally else f"{count} deleted" if gone else count
            worth = _worth(shown, latest, context) * 1.4
            yield Fact("file", f"{shown}/", "tool", latest.line, f"{shown or '.'}/", worth, aside=aside, is_folder=True)
            best = sorted(members, key=lambda path: -files[path].worth)[:_NAMED_IN_A_CROWD]
            for path in members:
                if path not in best or self.changed[path].edits < 2:
                    del files[path]


def _kept(path: str, context: Context) -> str:
    return keep(context.redact, join(context.session.cwd, path), _LONGEST_PATH) if path else ""


def _worth(shown: str, at: Moment, context: Context) -> float:
    age = at.age(context.session)
    if is_scratch(shown):
        return 0.03 * fade(age, 20)
    worth = 0.2 * fade(age, 6) + 0.15 * fade(age, 30)
    return worth * 0.6 if is_outside(shown) else worth


def _file_fact(path: str, change: Change, roots: tuple[str, ...], context: Context) -> Fact:
    shown = relative(path, *roots)
    effort = 1 + 0.1 * min(change.edits - 1, 4)
    fact = Fact("file", shown, "tool", change.at.line, shown or ".", _worth(shown, change.at, context) * effort)
    fact.brief, fact.brief_share, fact.names = shortened(shown), 0.9, list(change.names)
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


def _read_fact(path: str, at: Moment, roots: tuple[str, ...], context: Context) -> Fact:
    shown = relative(path, *roots)
    worth = 0.035 * fade(at.age(context.session), 6) * (0.3 if is_scratch(shown) or is_outside(shown) else 1)
    path = "" if is_outside(shown) else shown
    return Fact("read", shown, "tool", at.line, shown or ".", worth, shortened(shown), path=path)
