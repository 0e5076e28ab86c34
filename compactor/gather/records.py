"""The evidence that gatherers keep of tool calls. All of it is redacted.

These records are stored in a snapshot's `carried` field, so a change to them is a change of format.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from compactor.core.events import TodoStatus
from compactor.core.facts import Evidence, Owner
from compactor.gather.clock import SessionTime
from compactor.text.masks import MASK
from compactor.text.paths import is_within

# `all` is a script such as `make check`, which may run any of the first four.
Sort = Literal["test", "build", "lint", "types", "all", "ci", "hook", "merge"]
MOST_NAMES = 12


class Run(Struct, omit_defaults=True):
    """A check as it was asked for."""

    name: str  # the tool's, or the script's
    sort: Sort
    language: str
    text: str  # the command, to show
    folder: str
    targets: list[str] = []  # the paths that it is limited to
    filters: list[str] = []  # whatever else limits it
    includes: list[str] = []  # what it takes in that is otherwise left out
    is_script: bool = False  # what it runs is known only from its output
    runner: str = ""  # of a script: the program, or the language if its runners share their scripts

    @property
    def is_of_git(self) -> bool:
        return self.sort in ("hook", "merge")

    @property
    def is_of_repository(self) -> bool:
        return self.is_of_git or self.sort == "ci"

    @property
    def key(self) -> str:
        # A word is "…" if it was known to be secret when it was kept, and holds a mask if that was learnt later.
        limits = ["…" if MASK in word else word for word in (*self.targets, *self.filters, *self.includes)]
        return " ".join([self.runner, self.name, self.folder, *limits])

    @property
    def places(self) -> list[str]:
        return self.targets or [self.folder]

    def reaches(self, place: str) -> bool:
        return any(place.startswith((f"{own}::", f"{own}[", f"{own}:")) or is_within(place, own) for own in self.places)


class Failure(Struct, omit_defaults=True):
    """A run that failed."""

    run: Run
    at: SessionTime
    tool: str  # that printed the failure, if it is known
    tests: list[str]
    count: int
    error: str
    is_compile_error: bool = False
    runs: int = 1
    edited: list[str] = []  # the names of the files changed since
    is_pushed_over: bool = False  # CI has had newer code since
    retired: str = ""

    @property
    def names_all_tests(self) -> bool:
        return bool(self.tests) and len(self.tests) >= self.count


class Check(Struct, omit_defaults=True):
    """The latest outcome of a run that did not fail."""

    run: Run
    at: SessionTime
    outcome: str
    evidence: Evidence
    edited: list[str] = []


class Change(Struct, omit_defaults=True):
    """What the session did to one file."""

    at: SessionTime
    first_step: int
    is_new: bool  # the session made the file
    edits: int = 0
    is_deleted: bool = False
    is_restored: bool = False
    renamed_from: str = ""
    names: list[str] = []
    tool: str = ""
    time: str = ""

    def add_names(self, names: Iterable[str]) -> None:
        self.names = list(dict.fromkeys([*self.names, *names]))[-MOST_NAMES:]


class Evicted(Struct, omit_defaults=True):
    """A folder's files that were too many to remember one by one."""

    at: SessionTime
    files: int = 0


class Write(Struct, omit_defaults=True):
    """A shell command with an effect outside the work tree."""

    key: str
    topic: str  # the same for every try at one thing
    text: str
    detail: str  # its title, or why it failed
    worth: float
    is_routine: bool  # doing it again is harmless
    at: SessionTime
    evidence: Evidence
    done_label: str = ""
    is_rejected: bool = False  # it was not allowed to run
    goes_on: bool = False  # until it is cancelled


class Task(Struct, omit_defaults=True):
    """An item of the todo list."""

    text: str
    status: TodoStatus
    line: int
    turn: int


class Value(Struct, omit_defaults=True):
    """A setting, such as the mode."""

    text: str
    at: SessionTime


class Commit(Struct, omit_defaults=True):
    """The last commit that the session made."""

    id: str
    subject: str
    branch: str
    folder: str
    at: SessionTime
    unpushed: int = 0  # of the session's commits up to this one, those that no push is seen to have taken
    is_pushed: bool = False
    edited: dict[str, int] = {}  # the files changed since, each with its line


class Push(Struct, omit_defaults=True):
    text: str
    is_done: bool
    error: str
    folder: str  # empty for the one that the session works in
    at: SessionTime


class Repository(Struct, omit_defaults=True):
    """Where the work stands in git."""

    branch: Value | None = None
    reported_branch: str = ""  # some hosts go on reporting the branch that the session started on
    entered: str = ""  # the worktree that the host moved the session to
    worktrees: dict[str, Value] = {}  # those that the session added, each with its branch
    commit: Commit | None = None
    push: Push | None = None
    stashes: list[Value] = []


class Approval(Struct, omit_defaults=True):
    """The user's message that allowed a call. Only the first call that it covered says which message it was."""

    line: int = 0
    quote: str = ""


class Item(Struct, omit_defaults=True):
    """What one of a policy's `[[extract]]` entries found."""

    entry: str  # the id of the entry that found it
    kind: str
    key: str
    owner: Owner
    line: int
    step: int
    text: str
    worth: float
    brief: str = ""
    label: str = ""
    quoted: bool = False
    first: int | None = None  # these two say how many of its entry's facts may be open
    latest: int | None = None
    times: int = 1
    later_call_succeeded: bool = False
    retired: str = ""
    evidence: Evidence | None = None
    approval: Approval | None = None
    call: str = ""  # a digest of the tool and its arguments
    is_one_result: bool = False  # the same call with another result is another fact
    subject: str = ""  # a digest of its key, if its entry has one
    stands_from: int = 0  # the step after which it meets a `requires`; 0 if it meets none
    replaces: list[str] = []  # the earlier words that had its key

    @property
    def status(self) -> str:
        return self.evidence.status if self.evidence else ""


class Offence(Struct, omit_defaults=True):
    """A fact that broke a `requires` or an `at_most`."""

    text: str  # with the cause
    evidence: Evidence | None = None


class Tally(Struct, omit_defaults=True):
    """What one invariant's `requires` or `at_most` has seen in the whole session."""

    invariant: str
    facts: int = 0
    offences: int = 0
    named: list[Offence] = []


class UserMessage(Struct, omit_defaults=True):
    """The user's last message before a call. It is judged only if the call turns out to be a write."""

    id: str
    line: int
    text: str  # the start of what they typed
    step: int = 0
    question: str = ""  # the end of the agent's message before it, if that asked something
