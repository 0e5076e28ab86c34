"""A snapshot as it is returned, printed and stored. Its fields are a public contract."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from compactor.core.facts import Evidence, JudgedBy, Owner, worded

FORMAT = 1
RETIRED = "retired: "  # how the `reason` of a retired fact opens

FactState = Literal["kept", "shortened", "dropped"]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Size(Model):
    bytes: int
    tokens: int


class InvariantReport(Model):
    id: str
    status: Literal["held", "broken"]
    severity: Literal["error", "warn"] = "error"
    reason: str = ""
    evidence: list[Evidence] = []  # the calls that the reason names, for a broken `requires` or `at_most`


class FactReport(Model):
    id: str
    kind: str
    owner: Owner
    tier: int
    line: int
    text: str  # the form shown
    state: FactState
    reason: str
    cost: int = 0  # bytes
    retired: bool = False
    full_text: str = ""  # where the fact was shortened
    label: str = ""
    aside: str = ""
    drift: str = ""
    path: str = ""
    evidence: Evidence | None = None
    judged_by: JudgedBy | Literal[""] = ""  # who said whether these words of the user's last

    @property
    def whole_text(self) -> str:
        return self.full_text or self.text

    @property
    def cause(self) -> str:
        """The reason, for a report that already says whether the fact is retired."""
        return self.reason.removeprefix(RETIRED) if self.retired else self.reason

    def worded(self, whole: bool = False) -> str:
        aside = "; ".join(filter(None, [self.aside, self.drift]))
        return worded(self.label, self.whole_text if whole else self.text, aside)


class FileRecord(Model):
    """A file as the agent last knew it."""

    path: str
    digest: str  # or "absent", or "unknown"
    size: int = 0
    stamp: str = ""  # its times; while these and the size hold, it is not hashed again
    line: int = 0  # where the session last changed it
    names: list[str] = []  # what it defines, in order
    worked_on: list[str] = []  # those that the session's edits defined


class CheckRecord(Model):
    """A passing check. It saw the files as they are recorded, but for the digests in `saw`."""

    fact: str
    command: str
    line: int = 0
    saw: dict[str, str] = {}


class TreeRecord(Model):
    """What a snapshot claims about its work tree."""

    branch: str = ""
    head: str = ""
    line: int = 0  # of the last call or setting that had been read
    files: list[FileRecord] = []
    checks: list[CheckRecord] = []
    protected: list[str] = []  # the policy's patterns
    protected_files: list[FileRecord] = []
    protected_complete: bool = False  # no other file matched, so one that matches later was added
    protected_edits: list[str] = []  # by the session itself


class Drift(Model):
    """One way in which the work tree differs from its record."""

    kind: Literal["changed", "moved", "gone", "name", "branch", "check", "protected"]
    subject: str  # a path, or a check's command
    message: str
    name: str = ""  # the name that is gone
    now: str = ""  # the new path, name or branch
    fact: str = ""  # the id of the outdated check


class JudgeAnswer(Model):
    """A judge's three lists of quotes, redacted, and which of the user's messages it read."""

    first_turn: int
    last_turn: int
    messages: dict[str, str] = {}  # a digest of each, by its turn
    rules: list[str] = []
    settled: list[str] = []
    lifted: list[str] = []
    are_complete: bool = False


class Snapshot(Model):
    """`text` is exactly what is injected. `facts` says what became of everything that was gathered."""

    format: int = FORMAT
    id: str
    text: str
    size: Size
    policy: str
    compaction: int = 1
    alerts: list[str] = []  # said in the text, and to the user
    warnings: list[str] = []  # said to the user alone

    host: str = ""
    transcript: str = ""
    root: str = ""
    session_id: str = ""
    run_id: str = ""
    checkpoint_id: str = ""
    memory_scope: str = ""
    created_at: datetime | None = None  # these two are set when it is stored
    retention_until: datetime | None = None

    invariants: list[InvariantReport]
    limits: list[InvariantReport] = []  # those that were passed
    facts: list[FactReport]
    tree: TreeRecord | None = None  # these two need a work tree
    drift: list[Drift] = []
    classifier: str = ""  # its version; with these two, the same transcript and policy give the same text
    judge_answers: list[JudgeAnswer] = []
    carried: str = Field(default="", repr=False)  # opaque: what a later snapshot needs to go on from this one

    @property
    def broken(self) -> list[InvariantReport]:
        """The invariants that did not hold, and then the limits that were passed."""
        return [*self.broken_invariants, *self.limits]

    @property
    def broken_invariants(self) -> list[InvariantReport]:
        return [invariant for invariant in self.invariants if invariant.status == "broken"]

    def __str__(self) -> str:
        return self.text
