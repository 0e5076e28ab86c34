"""One walk over a transcript that stops at each compaction."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from compactor.core.errors import CompactorError
from compactor.core.events import Compaction, Restart
from compactor.core.facts import Fact
from compactor.core.marker import split_snapshot
from compactor.core.snapshot import Snapshot
from compactor.gather.state import State
from compactor.pipeline import Destination, facts_of, fold, take_snapshot
from compactor.policy.models import Policy
from compactor.text.strings import counted
from compactor.transcript.transcript import Transcript

Result = TypeVar("Result")


@dataclass(frozen=True)
class SessionSoFar:
    """The session just before a compaction, or at its end. The walk changes `state` as it goes on."""

    transcript: Transcript
    policy: Policy
    state: State
    compaction: Compaction | None  # None at the end

    @property
    def number(self) -> int:
        return self.state.session.compactions + 1

    @property
    def line(self) -> int:
        return self.compaction.line if self.compaction else self.transcript.position.line

    @property
    def summary(self) -> str:
        """The host's own words, not yet redacted. Empty where they are encrypted or missing."""
        return split_snapshot(self.compaction.summary or "")[0].strip() if self.compaction else ""

    def facts(self) -> list[Fact]:
        return facts_of(self.state, self.policy)

    def snapshot(self) -> Snapshot:
        """With no work tree, since the files of that time are gone."""
        read = self.transcript
        nothing_more = Transcript([], read.readers, read.name)
        snapshot, _ = take_snapshot(nothing_more, self.policy, Destination(), self.state)
        path = str(read.source.absolute()) if isinstance(read.source, Path) else ""
        return snapshot.model_copy(update={"host": read.format, "transcript": path, "checkpoint_id": read.checkpoint})


def at_each_compaction(
    transcript: Transcript, policy: Policy, examine: Callable[[SessionSoFar], Result], *, and_at_end: bool = False
) -> list[Result]:
    """What `examine` makes of each compaction that no rewind has undone."""
    state = _knowing_what_to_mask(transcript, policy)
    results: list[Result] = []
    for is_boundary, events in groupby(transcript.events(), lambda event: isinstance(event, Compaction | Restart)):
        if not is_boundary:
            state = fold(events, policy, state)
            continue
        for event in events:
            if isinstance(event, Compaction):
                results.append(examine(SessionSoFar(transcript, policy, state, event)))
            else:
                results.clear()
            state = fold([event], policy, state)
    if and_at_end:
        results.append(examine(SessionSoFar(transcript, policy, state, None)))
    return results


def _knowing_what_to_mask(transcript: Transcript, policy: Policy) -> State:
    """All of it, first: a value may be typed before one compaction, and be shown to be private only after it."""
    first_reading = Transcript(transcript.source, transcript.readers, transcript.name)
    at_end = fold(first_reading.events(), policy)
    transcript.source = first_reading.source  # a pipe's bytes, which cannot be read from it again
    return State(known=at_end.known, secrets=at_end.secrets)


def snapshot_at(transcript: Transcript, policy: Policy, number: int) -> Snapshot:
    taken = at_each_compaction(transcript, policy, lambda now: now.snapshot() if now.number == number else None)
    snapshot = next(filter(None, taken), None)
    if snapshot is None:
        raise CompactorError(f"{transcript.name}: has {counted(len(taken), 'compaction')}, so none is number {number}")
    return snapshot.model_copy(update={"warnings": [*transcript.warnings, *snapshot.warnings]})
