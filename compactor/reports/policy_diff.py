"""What a reviewer needs of a change of policy: its settings, the old tests under it, and its effect on snapshots."""

from compactor.core.errors import CompactorError
from compactor.core.snapshot import Model, Snapshot
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.cases import Case, cases_of
from compactor.policy.models import Policy
from compactor.reports.diff import Diff, compare
from compactor.reports.settings_diff import SettingChange, setting_changes
from compactor.testing.policy_tests import run_case, transcript_of
from compactor.transcript.transcript import Transcript


class OldTest(Model):
    """One of the old policy's tests, run under the new."""

    name: str
    passed: bool
    passed_before: bool
    problems: list[str]


class PolicyDiff(Model):
    settings: list[SettingChange]
    tests: list[OldTest]
    tests_not_run: str = ""  # why

    @property
    def newly_failing(self) -> list[OldTest]:
        return [test for test in self.tests if test.passed_before and not test.passed]

    @property
    def weakens(self) -> bool:
        return bool(self.newly_failing) or any(setting.weakens for setting in self.settings)

    @property
    def differs(self) -> bool:
        return bool(self.settings or self.newly_failing)


def compare_policies(old: Policy, new: Policy) -> PolicyDiff:
    settings = setting_changes(old, new)
    try:
        return PolicyDiff(settings=settings, tests=[_old_test(case, old, new) for case in cases_of(old)])
    except CompactorError as error:  # a copy of the old file may lack the transcripts that stood beside it
        return PolicyDiff(settings=settings, tests=[], tests_not_run=str(error))


def _old_test(case: Case, old: Policy, new: Policy) -> OldTest:
    before, after = (run_case(case, transcript_of(case, old), policy).problems for policy in (old, new))
    in_force = [invariant.id for invariant in new.invariant]
    after += [f"does not break {id}, which is gone" for id in case.breaks if id not in in_force]
    return OldTest(name=case.name, passed=not after, passed_before=not before, problems=after)


def compare_on_tests(old: Policy, new: Policy, use_their_budgets: bool) -> list[Diff]:
    """On the conversations in the new policy's tests."""
    diffs = []
    for case in cases_of(new):
        budget = case.budget if use_their_budgets else None
        diffs.append(compare_on(transcript_of(case, new), case.name, old.with_budget(budget), new.with_budget(budget)))
    return diffs


def compare_on(transcript: Transcript, name: str, old: Policy, new: Policy) -> Diff:
    # A snapshot's first line names a project's policy. Both sides get that longer line, or one would have more room.
    projects = [policy for policy in (new, old) if policy.from_project]

    def take(policy: Policy, reading: Transcript) -> Snapshot:
        named = policy.with_origin(projects[0].origin) if projects and not policy.from_project else policy
        snapshot, _ = take_snapshot(reading, named, Destination())
        return snapshot.model_copy(update={"policy": policy.name})

    first = take(old, transcript)
    return compare(first, take(new, Transcript(transcript.source, transcript.readers, transcript.name)), name)
