"""The entries of a policy that none of its tests exercised. A mistyped tool name shows here and nowhere else."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from compactor.policy.cases import cases_of
from compactor.policy.extract import Extract, Trigger
from compactor.policy.load import load_policy
from compactor.policy.models import Invariant, Policy
from compactor.testing.policy_tests import CaseResult


def untested(policy: Policy, results: Sequence[CaseResult]) -> Iterator[tuple[str, str]]:
    """Each entry's key, and what is missing. What comes unchanged from a built-in policy is left to its tests."""
    bases = [load_policy(name) for name in policy.origin.built_in]
    inherited = [entry for base in bases for entry in (*base.extract, *base.invariant)]
    matched = {name for result in results for name in result.matched}
    called = sorted({step.tool for case in cases_of(policy) for step in case.messages if step.tool})
    for entry in policy.extract:
        if entry not in inherited:
            yield from _unmatched(entry, matched, called)
    for invariant in policy.invariant:
        if invariant not in inherited and not any(_exercises(result, invariant, policy) for result in results):
            yield f"invariant[{invariant.id}]", f"no test has a fact of the kind {invariant.kind!r}"


def _unmatched(entry: Extract, matched: set[str], called: list[str]) -> Iterator[tuple[str, str]]:
    if entry.id not in matched:
        yield f"extract[{entry.id}]", f"it found nothing in any test{_near_miss(entry, called)}"
        return
    for place, closer in enumerate(entry.closed_by, 1):
        if f"{entry.id} {place}" not in matched:
            yield (
                f"extract[{entry.id}].closed_by[{place}]",
                f"it closed nothing in any test{_near_miss(closer, called)}",
            )


def _near_miss(trigger: Trigger, called: list[str]) -> str:
    for tool in trigger.tools:
        if tool not in called and (close := get_close_matches(tool, called, n=1, cutoff=0.8)):
            return f"; it names {tool!r}, and a test calls {close[0]!r}"
    return ""


def _exercises(result: CaseResult, invariant: Invariant, policy: Policy) -> bool:
    if any(broken.id == invariant.id for broken in result.snapshot.broken):
        return True
    if not policy.gathers(invariant.kind):  # then its facts are judged, and not listed
        return any(entry.kind == invariant.kind and entry.id in result.matched for entry in policy.extract)
    return any(fact.kind == invariant.kind and invariant.owner in (None, fact.owner) for fact in result.snapshot.facts)
