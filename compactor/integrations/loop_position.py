"""Which of a plain loop's messages have been read. They have no ids, so each is known by a hash of what it says."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from typing import Any, NamedTuple

from msgspec import Struct

from compactor.core.events import Event, Injected, ToolResult, UserText
from compactor.core.faults import log
from compactor.integrations.loop_shapes import PLAIN, message_text
from compactor.store.protocol import digest
from compactor.transcript.messages import Reader
from compactor.transcript.protocol import InvalidMessage, Record, Skipped
from compactor.transcript.records import as_record


class Message(NamedTuple):
    place: int  # in the caller's list
    hash: str
    record: Record
    is_plain: bool  # it has the user's role, and holds no tool's result
    is_old_snapshot: bool  # from a loop whose state is lost


class Position(Struct):
    held: list[str] = []  # the hashes of the list as the caller has it now
    is_cut: bool = False  # it was shortened, and no snapshot has been made for that yet
    count: int = 0  # of all the messages ever read
    chain: str = ""  # one hash of all those, by which a caller's whole, untrimmed history is known
    sent: str = ""  # the hash of the snapshot that is in the list, if it has been shortened
    shape: str = PLAIN  # of the caller's messages, for a worker that resumes with none

    def is_snapshot(self, message: Any) -> bool:
        return digest(message_text(message)) == self.sent

    def read(self, messages: Sequence[Any]) -> Iterator[Message]:
        """Those that say something, our snapshot aside. A system prompt says nothing, so it may change freely."""
        for place, message in enumerate(messages):
            record = as_record(message)
            if not self.is_snapshot(record) and (events := _events(place, record)):
                is_users = record.get("role") == "user" or any(isinstance(one, UserText) for one in events)
                is_plain = is_users and not any(isinstance(one, ToolResult) for one in events)
                yield Message(place, digest(repr(events))[:12], record, is_plain, events == [Injected(1)])

    def unread(self, messages: list[Message], is_resumed: bool) -> list[Message]:
        """What follows the last message that was read. Anything new before that one is the caller's own."""
        hashes = [message.hash for message in messages]
        if self.count and _chained("", hashes[: self.count]) == self.chain:
            return messages[self.count :]
        if not self.count and messages[1:] and messages[1].is_old_snapshot:
            return messages[1:]  # what stands before it may be a summary
        if hashes[: len(self.held)] == self.held:
            return messages[len(self.held) :]
        held_end, end = self._last_overlap(hashes)
        new = messages[end:]
        if new and new[0].is_plain and held_end < len(self.held) and not is_resumed:
            log.warning(
                "messages[%d] may be a summary, so it is not read; pass a new list as `shortened`", new[0].place
            )
            return new[1:]
        return new

    def advance(self, new: list[Message]) -> None:
        self.count += len(new)
        self.chain = _chained(self.chain, [message.hash for message in new])

    def _last_overlap(self, hashes: list[str]) -> tuple[int, int]:
        """Where it ends in each list. A lone match in the middle is none, since a "yes" may be said again."""
        blocks = SequenceMatcher(None, self.held, hashes, autojunk=False).get_matching_blocks()[:-1]
        ends = [(a + size, b + size) for a, b, size in blocks if size > 1 or a in (0, len(self.held) - 1)]
        return max(ends, default=(0, 0))


def _chained(start: str, hashes: list[str]) -> str:
    return reduce(digest, hashes, start)


def _events(place: int, record: Any) -> list[Event]:
    try:
        if not isinstance(record, dict):
            raise InvalidMessage(f": expected a message with a role, got {type(record).__name__}")
        outputs = list(Reader().read(1, record))
    except InvalidMessage as error:
        log.warning("messages[%d]%s; going on without it", place, error)
        return []
    for output in outputs:
        if isinstance(output, Skipped):
            log.warning("messages[%d]: cannot read %s; going on without them", place, output.what)
    return [output for output in outputs if not isinstance(output, Skipped)]
