"""What each of a host's past summaries kept of the facts that stood when it was written."""

from typing import Literal

from compactor.core.facts import Fact, Owner
from compactor.core.snapshot import Model
from compactor.pack.order import WORTHLESS, arrange
from compactor.policy.models import Policy
from compactor.reports.compactions import SessionSoFar, at_each_compaction
from compactor.reports.matching import HostSummary, Verdict
from compactor.transcript.transcript import Transcript


class AuditedFact(Model):
    id: str
    kind: str
    owner: Owner
    line: int
    text: str
    status: Verdict | Literal["not measurable"]


class AuditedCompaction(Model):
    number: int
    line: int
    measurable: bool  # the summary is there to read, and not encrypted
    summary_bytes: int
    facts: list[AuditedFact]

    def count(self, status: str) -> int:
        return sum(fact.status == status for fact in self.facts)


def audit(transcript: Transcript, policy: Policy, every_fact: bool = False) -> list[AuditedCompaction]:
    """By default, of the facts that the policy's invariants cover or that are in its first tier."""
    return at_each_compaction(transcript, policy, lambda session: _audited(session, every_fact))


def _to_audit(facts: list[Fact], policy: Policy, every_fact: bool) -> list[Fact]:
    covered = {step.fact.id for _, steps in arrange(facts, policy).covered for step in steps}
    live = (fact for fact in facts if not fact.retired and fact.worth >= WORTHLESS)
    chosen = [fact for fact in live if every_fact or fact.id in covered or policy.tiers[fact.kind] == 1]
    kinds = list(policy.tiers)
    return sorted(chosen, key=lambda fact: (policy.tiers[fact.kind], kinds.index(fact.kind), fact.line))


def _audited(session: SessionSoFar, every_fact: bool) -> AuditedCompaction:
    text = session.summary
    summary = HostSummary(text)
    return AuditedCompaction(
        number=session.number,
        line=session.line,
        measurable=bool(text),
        summary_bytes=len(text.encode(errors="replace")),
        facts=[
            AuditedFact(
                id=fact.id,
                kind=fact.kind,
                owner=fact.owner,
                line=fact.line,
                text=fact.text,
                status=summary.judge(fact) if text else "not measurable",
            )
            for fact in _to_audit(session.facts(), session.policy, every_fact)
        ],
    )
