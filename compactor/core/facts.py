"""A fact as gatherers hand it to the packer."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

Owner = Literal["user", "agent", "tool", "project", "system"]
JudgedBy = Literal["list", "judge", "classifier"]  # "list" is the one that the host's summariser wrote
CallStatus = Literal["done", "failed", "awaiting approval", "unknown"]

KINDS = (
    "constraint", "goal", "failure", "task", "decision", "write", "file",
    "check", "workspace", "note", "remark", "done", "read",
)  # fmt: skip
# One sentence may be judged to be of any of these kinds, and is the same fact all the same.
SPOKEN_KINDS = ("constraint", "decision", "remark", "note", "task", "done")


@dataclass(slots=True)
class Evidence:
    """What is kept of a tool call: enough to find it and check it, and none of its content."""

    tool: str
    arguments: str
    status: CallStatus
    digest: str = ""
    record_id: str = ""
    time: str = ""
    tool_call_id: str = ""
    approval_id: str = ""


@dataclass(slots=True)
class Fact:
    """Shown as `label: "text" (aside)`. All of it is redacted, and on one line."""

    kind: str
    key: str  # what makes it the same fact in a later snapshot
    owner: Owner
    line: int
    text: str  # the full form; for a user's fact, the quote alone
    worth: float  # 0 is worthless and 1 is vital; comparable across kinds
    brief: str = ""  # a shorter form, if there is one
    label: str = ""
    aside: str = ""
    brief_share: float = 0.75  # how much of the worth the brief form delivers
    quoted: bool = False  # somebody's words, shown in quotation marks
    order: float = 0  # its place in its section; ties go by worth
    retired: str = ""  # why it no longer holds
    minor: str = ""  # why it is shown only where a policy asks for full detail
    is_counted: bool = False  # though minor, it is among the "and 5 more" that end its section
    heading: str = ""  # of its section, where that is not its kind's
    drift: str = ""  # how the work tree differs from it now
    path: str = ""  # the file that it is about
    names: list[str] = field(default_factory=list)  # what the session defined in that file
    is_deleted: bool = False  # the session deleted that file
    is_folder: bool = False  # it stands for the many changed files in a folder
    repeats: int = 0  # how many times running a check has failed
    evidence: Evidence | None = None
    judged_by: JudgedBy | Literal[""] = ""  # who said whether the user's words last
    message: str = field(default="", compare=False)  # the whole message that it quotes

    @property
    def id(self) -> str:
        is_spoken = self.kind in SPOKEN_KINDS and self.owner in ("user", "agent")
        return sha256(f"{self.owner if is_spoken else self.kind}\0{self.key}".encode()).hexdigest()[:8]


def worded(label: str, text: str, aside: str, quoted: bool = False) -> str:
    """A fact as it is shown."""
    return (f"{label}: " if label else "") + (f'"{text}"' if quoted else text) + (f" ({aside})" if aside else "")
