"""One conversation's snapshots, for hooks and frameworks alike: build, store, fall back and report."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.core.errors import CompactorError
from compactor.core.events import Brief, Event, Restart, UserText
from compactor.core.faults import Report, report_to_logging, tolerating
from compactor.core.snapshot import FORMAT, Drift, JudgeAnswer, Snapshot
from compactor.gather.carried import dump_state, load_state
from compactor.gather.state import State
from compactor.pipeline import Destination, Findings, examine, fold, render, take_snapshot
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.select.thinning import thinned
from compactor.transcript.protocol import Readers
from compactor.transcript.transcript import Source, Transcript

if TYPE_CHECKING:
    from compactor.store.protocol import SessionKey, Store

_SUMMARY_WAITS = (0.5, 2, 5)  # seconds


@dataclass(frozen=True)
class Built:
    snapshot: Snapshot
    findings: Findings


@dataclass
class Session:
    """No method raises. A step that fails is reported and gives nothing, so the caller tries the next best thing."""

    policy: Policy
    destination: Destination
    readers: Readers
    locate: "Callable[[], tuple[Store, SessionKey]] | None"  # None if nothing is stored; it may fail like any step
    report: Report = report_to_logging

    def tolerating(self, consequence: str = "") -> AbstractContextManager[None]:
        return tolerating(consequence, self.report)

    @cached_property
    def saved(self) -> Snapshot | None:
        """The latest stored snapshot, as it was when it was first asked for."""
        if self.locate:
            with self.tolerating("going on without the stored snapshot"):
                store, key = self.locate()
                return store.latest(key)
        return None

    def build(self, transcript: Transcript, state: State | None, consequence: str = "") -> Built | None:
        """From a whole transcript. `state` is what was gathered before its position."""
        earlier = self.saved.tree if self.saved else None
        with self.tolerating(consequence):
            findings = examine(transcript, self.policy, replace(self.destination, earlier=earlier), state)
            return Built(render(findings, self.destination.command), findings)
        return None

    def build_after(
        self, previous: Snapshot | None, source: Source, consequence: str, is_subagent: bool = False
    ) -> Snapshot | None:
        """From what `previous` carries and the messages that came after it."""
        with self.tolerating(consequence):
            return snapshot_after(previous, source, self.readers, self.policy, self.destination, is_subagent)
        return None

    def store(
        self, snapshot: Snapshot, consequence: str = "not stored", only_if_ahead: bool = False
    ) -> Snapshot | None:
        """The snapshot as it was stored. `only_if_ahead` is for workers that may compact one session at once."""
        return self._store(snapshot, consequence, _store_if_ahead if only_if_ahead else _save)

    def store_after_saved(self, snapshot: Snapshot) -> Snapshot | None:
        """Refused if another worker has stored one since `saved` was read."""
        return self._store(snapshot, "not stored", lambda store, _, stamped: store.advance(stamped, self.saved))

    def _store(
        self, snapshot: Snapshot, consequence: str, write: "Callable[[Store, SessionKey, Snapshot], None]"
    ) -> Snapshot | None:
        if not self.locate:
            return None
        with self.tolerating(consequence):
            store, key = self.locate()
            stamped = key.stamp(snapshot, self.policy.retention.days)
            write(store, key, stamped)
            with self.tolerating("expired snapshots were not deleted"):
                store.tidy()
            return stamped
        return None

    def unstored(self, built: Built) -> Snapshot:
        """Rendered again, without the commands that would look it up in the store."""
        with self.tolerating():
            return render(built.findings, command="")
        return built.snapshot

    def fall_back(self) -> Snapshot | None:
        """The last saved snapshot. It cannot be packed again, so newer drift goes in a notice before it."""
        from compactor.worktree.wording import notice

        if self.saved is None:
            return None
        drift = self.drift_since_saved()
        newer = [one for one in drift if one not in self.saved.drift]
        with_notice = f"{notice(newer)}\n{self.saved.text}"
        text = with_notice if newer and self.fits(with_notice) else self.saved.text
        return self.saved.model_copy(update={"drift": drift, "text": text})

    def drift_since_saved(self) -> list[Drift]:
        from compactor.worktree.compare import find_drift
        from compactor.worktree.tree import Tree

        with self.tolerating("drift was not checked"):
            if self.saved and self.saved.tree and self.destination.root:
                return find_drift(self.saved.tree, Tree(self.destination.root), redactor_for(self.policy))
        return []

    def fits(self, text: str) -> bool:
        return self.destination.cap is None or self.destination.cap.holds(text)


def _save(store: "Store", key: "SessionKey", snapshot: Snapshot) -> None:
    store.save(snapshot)


def _store_if_ahead(store: "Store", key: "SessionKey", snapshot: Snapshot) -> None:
    """The store may be behind after an outage. If it has come as far as we have, another worker got there first."""
    from compactor.store.protocol import StaleWriteError

    latest = store.latest(key)
    if latest and latest.compaction >= snapshot.compaction:
        raise StaleWriteError
    store.advance(snapshot, latest)


def snapshot_after(
    previous: Snapshot | None,
    source: Source,
    readers: Readers,
    policy: Policy,
    destination: Destination,
    is_subagent: bool = False,
) -> Snapshot:
    """Fold `source` onto what `previous` carries, and make the result carry it all in turn."""
    state = State() if previous is None else _carried_by(previous)
    if is_subagent:
        transcript: Transcript = _SubagentTranscript(source, readers)
    elif previous is None:
        transcript = Transcript(source, readers)
    else:
        transcript = _FollowingTranscript(source, readers)
    if not isinstance(source, Path | bytes):  # a file's lines are its own
        transcript.position.line = state.session.lines
        destination = replace(destination, earlier=previous.tree if previous else None)
    taken, state = take_snapshot(transcript, policy, destination, state)
    state.session.lines = transcript.position.line
    state.dialogue = thinned(state.dialogue, state.session)
    return taken.model_copy(update={"carried": dump_state(state, policy)})


def state_after_summary(
    path: Path,
    readers: Readers,
    policy: Policy,
    compaction: int,
    answers: Sequence[JudgeAnswer],
    previous: Snapshot | None = None,
) -> State:
    """For a judge, which need not read what a summary's lists cover. Some hosts write it only after their hooks."""
    for seconds in _SUMMARY_WAITS:
        time.sleep(seconds)
        transcript = _FollowingTranscript(path, readers) if previous else Transcript(path, readers)
        state = fold(transcript.events(), policy, _carried_by(previous) if previous else None, answers)
        if state.session.compactions >= compaction:
            break
    return state


class _FollowingTranscript(Transcript):
    """A transcript that follows another. A rewind in it undoes its own turns only."""

    def events(self) -> Iterator[Event]:
        live: list[Event] = []
        for event in super().events():
            if isinstance(event, Restart):
                live.clear()
            else:
                live.append(event)
        return iter(live)


class _SubagentTranscript(Transcript):
    """A subagent's messages. What has the user's role in them was written by the agent that called it."""

    def events(self) -> Iterator[Event]:
        return (Brief(event.line, event.text) if isinstance(event, UserText) else event for event in super().events())


def _carried_by(previous: object) -> State:
    if not isinstance(previous, Snapshot):
        raise CompactorError(f"previous: expected a Snapshot, got {type(previous).__name__}")
    if previous.format > FORMAT:
        raise CompactorError(f"previous: has format {previous.format}; upgrade compactor to read it")
    if not previous.carried:
        raise CompactorError("previous: carries no state; it must come from the library, with its `carried` field")
    return load_state(previous.carried)
