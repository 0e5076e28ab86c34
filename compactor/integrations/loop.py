"""An agent loop with no framework, which hands over its whole list of messages at each turn."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from types import NoneType
from typing import Any, Unpack
from uuid import UUID

import msgspec

from compactor.core.arguments import ArgumentTypeError, check_type
from compactor.core.errors import CompactorError
from compactor.core.faults import Fault, report_to_logging, tolerating
from compactor.core.snapshot import Snapshot
from compactor.integrations.integration import BrokenInvariantError, Integration, Options, Run
from compactor.integrations.loop_position import Message, Position
from compactor.integrations.loop_shapes import PLAIN, shape_of, user_message
from compactor.session import Session
from compactor.store.protocol import digest
from compactor.transcript.protocol import Record


class _State(msgspec.Struct):
    """All that is kept between turns."""

    position: Position = msgspec.field(default_factory=Position)
    pending: list[Record] = []  # read, and in no snapshot yet
    latest: Snapshot | None = None  # of the last compaction or checkpoint
    text: str = ""  # what is sent until the next compaction
    stored: str = ""  # which of the store's snapshots was last read or written


class CompactorLoop:
    """One conversation. Give it the whole list before each model call, and send what it returns.

        loop = CompactorLoop(policy="support")
        messages = loop.prepare(messages, shorten(messages) if is_long(messages) else None)

    `session_id` is needed only with a `store`. Only a bad argument raises, and `strict`.
    """

    def __init__(self, session_id: str | None = None, **options: Unpack[Options]) -> None:
        check_type("session_id", session_id, (str, int, UUID, NoneType), "an id")
        self._integration = Integration("loop", **options)
        if options.get("store") is not None and not session_id:
            raise CompactorError("a loop with a store needs a session_id")
        self._run, self._state = Run(session_id, self), _State()
        self._is_stored = bool(session_id and self._integration.store)

    @property
    def snapshot(self) -> Snapshot | None:
        """That of the last compaction or checkpoint."""
        return self._state.latest

    def prepare(self, messages: Sequence[Any], shortened: Sequence[Any] | None = None) -> list[Any]:
        """A new list to send: `shortened`, or else `messages`, with a snapshot in it once anything has been cut.

        Nothing that is only in `shortened`, such as a summary, is taken for the user's words.
        """
        _check_list("messages", messages)
        if shortened is not None:
            _check_list("shortened", shortened)
        kept = list(messages if shortened is None else shortened)
        try:
            return self._prepared(messages, kept)
        except BrokenInvariantError:
            raise
        except Exception as error:
            report_to_logging(Fault.of(error, "the messages are sent as they are"))
            return kept

    def checkpoint(self, messages: Sequence[Any]) -> bool:
        """Store all that has happened so far, for any worker to go on from. False, and logged, if that failed."""
        if not self._is_stored:
            raise CompactorError("checkpoint: the loop needs a store and a session_id")
        _check_list("messages", messages)
        with tolerating("no checkpoint was stored"):
            session = self._session()
            session.destination = replace(session.destination, judge=None)  # it may follow every step
            expected = self._read(messages, session.saved)
            self._state.position.is_cut |= self._state.position.held != expected
            if fresh := session.build_after(self._state.latest, self._state.pending, "no checkpoint was stored"):
                return self._keep(fresh, session)
        return False

    def _prepared(self, messages: Sequence[Any], kept: list[Any]) -> list[Any]:
        session = self._session()
        expected = self._read(messages, session.saved)
        state, position, fresh = self._state, self._state.position, None
        held = [message.hash for message in position.read(kept)]
        if held != expected or position.is_cut:
            records = [*state.pending, {"type": "compaction"}]
            fresh = session.build_after(state.latest, records, "any previous snapshot is sent")
            if fresh:
                self._integration.report(fresh)  # first: if it raises, the caller still has the longer list
                state.text = fresh.text
            position.is_cut = fresh is None
        position.held = held
        if state.text and (fresh or not any(map(position.is_snapshot, kept))):
            kept = [message for message in kept if not position.is_snapshot(message)]
            said = list(position.read(kept))
            place = _place_for_snapshot(said, expected) if said else len(kept)
            kept.insert(place, user_message(state.text, position.shape))
            position.sent = digest(state.text)
        if fresh:
            self._keep(fresh, session)
        return kept

    def _session(self) -> Session:
        session = self._integration.session(self._run)
        return session if self._is_stored else replace(session, locate=None)

    def _read(self, messages: Sequence[Any], saved: Snapshot | None) -> list[str]:
        """Take in what is new. Gives the hashes that the list would have if nothing had been cut from it."""
        is_resumed = saved is not None and self._resume(saved)
        position = self._state.position
        read = list(position.read(messages))
        new = position.unread(read, is_resumed)
        expected = position.held + [message.hash for message in new]
        self._state.pending += [deepcopy(message.record) for message in new]  # the caller may edit them later
        position.advance(new)
        if position.shape == PLAIN:
            position.shape = shape_of(messages)
        position.held = [message.hash for message in read]
        return expected

    def _resume(self, saved: Snapshot) -> bool:
        """Go on from what another worker stored, if one has."""
        if not saved.carried or _revision(saved) == self._state.stored:
            return False
        position = msgspec.json.decode(saved.checkpoint_id, type=Position)
        self._state = _State(position, [], saved, saved.text if position.sent else "", _revision(saved))
        return True

    def _keep(self, fresh: Snapshot, session: Session) -> bool:
        """Whether it was stored too."""
        state = self._state
        state.latest = fresh.model_copy(update={"checkpoint_id": msgspec.json.encode(state.position).decode()})
        state.pending = []
        if stored := session.store_after_saved(state.latest):
            state.latest, state.stored = stored, _revision(stored)
        return stored is not None


def dump_loop(loop: CompactorLoop) -> str:
    """For a caller in another language, which holds this between turns. Its pending messages are not redacted."""
    return json.dumps(msgspec.to_builtins(loop._state, enc_hook=lambda snapshot: snapshot.model_dump(mode="json")))


def restore_loop(loop: CompactorLoop, dumped: str) -> None:
    loop._state = msgspec.convert(
        json.loads(dumped), _State, dec_hook=lambda _, fields: Snapshot.model_validate(fields)
    )


def _check_list(name: str, messages: object) -> None:
    """An iterator would be empty when read again, and its messages taken for a summary."""
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise ArgumentTypeError(f"{name}: expected a list of messages, got {type(messages).__name__}")


def _revision(snapshot: Snapshot) -> str:
    return f"{snapshot.id} {snapshot.created_at}"


def _place_for_snapshot(messages: list[Message], read: list[str]) -> int:
    """After the system prompt, and after a summary or first request. No tool call waits there."""
    first = messages[0]
    awaits_answer = len(messages) == 1 and first.hash in read
    return first.place + 1 if first.is_plain and not awaits_answer else first.place
