"""What a reader is, and what it can ask of the code that drives it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from msgspec import Struct

from compactor.core.events import Event

Record = dict[str, Any]
Readers = Mapping[str, Callable[[], "type[Reader]"]]  # by format; each call imports one reader


class Rewind(Struct):
    """The conversation goes on from `to_line`: what lies between that and `line` was undone."""

    line: int
    to_line: int


class Include(Struct):
    """Another transcript's events belong here: a fork's parent, or a subagent's edits.

    `glob` is relative to this transcript's folder. A parent is read up to the record whose id is
    `until_id`, or up to `until_offset` bytes. A subagent can be resumed, so each of its runs is the records stamped
    after `after_time` and no later than `until_time`.
    """

    line: int
    glob: str
    edits_only: bool = False
    until_id: str = ""
    until_offset: int | None = None
    after_time: str = ""
    until_time: str = ""
    day_tree: str = ""  # the file may be in any YEAR/MONTH/DAY folder of the tree with this name,
    archive: str = ""  # or in this flat folder beside the tree


class Skipped(Struct):
    """Something in a known format that cannot be read, such as an item of a newer type. It costs a warning."""

    line: int
    what: str


class InvalidMessage(Exception):
    """A record is not a valid message. The error's text is like ".role: expected ..."."""


class RefusedFormat(InvalidMessage):
    """The record shows that the whole transcript is in a format that would only be half read."""


class TextNotSaved(Exception):
    """A restored reader needs text that was not saved, so the transcript must be read from its start."""


# What a reader yields: events, and requests to the transcript that drives it.
Output = Event | Rewind | Include | Skipped


class Reader(Protocol):
    """A dataclass whose fields are saved between incremental reads. They hold ids, never text.

    Where records are bulky, the class may set `SHAPE` to a TypedDict of the fields that it reads. A file's other fields
    are then skipped. Nothing is checked by it: a record of another shape is handed over whole.
    """

    checkpoint: str  # the id of the last conversation record, where the format has ids

    @staticmethod
    def recognises(record: Record) -> bool: ...

    def read(self, line: int, record: Record) -> Iterable[Output]: ...
