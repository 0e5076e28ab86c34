"""What a change of policy or budget does to transcripts, or to the new policy's own tests."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.models import Policy
from compactor.reports.diff import Diff, compare
from compactor.transcript.transcript import Transcript


@dataclass
class Setup:
    policy: Policy
    budget: str | None = None
    while_reading: Callable[[Transcript], AbstractContextManager[object]] = nullcontext


def diff_transcripts(transcripts: Sequence[Transcript], old: Setup, new: Setup) -> Iterator[Diff]:
    for transcript in transcripts:
        yield _diff(transcript, transcript.name, old, new, None)


def diff_tests(old: Setup, new: Setup) -> Iterator[Diff]:
    from compactor.policy.cases import cases_of
    from compactor.testing.policy_tests import transcript_of

    cases = cases_of(new.policy)
    if not cases:
        raise CompactorError(f"{new.policy.name}: has no [[test]] to compare on; add one, or name a transcript")
    for case in cases:
        yield _diff(transcript_of(case, new.policy), case.name, old, new, case.budget)


def _diff(transcript: Transcript, name: str, old: Setup, new: Setup, own_budget: int | str | None) -> Diff:
    # The first line names a project's policy. Both sides get that line, or one would have more room.
    projects = [setup.policy for setup in (new, old) if setup.policy.from_project]

    def take(setup: Setup) -> Snapshot:
        policy = setup.policy.with_budget(setup.budget or own_budget)
        if projects and not policy.from_project:
            policy = policy.with_origin(projects[0].origin)
        reading = Transcript(transcript.source, transcript.readers, transcript.name)
        with setup.while_reading(reading):
            snapshot, _ = take_snapshot(reading, policy, Destination())
        return snapshot.model_copy(update={"policy": setup.policy.name})

    return compare(take(old), take(new), name)
