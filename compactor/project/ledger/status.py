"""Replaying a ledger's verdicts against the disk. Nothing is run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from compactor.core.facts import Fact
from compactor.project.ledger.history import ItemStep, Ledger, Mark, Receipt, Round, Step, ledger_name
from compactor.text.redact import Redactor
from compactor.text.strings import counted
from compactor.worktree.digests import ABSENT, Digests

Status = Literal["pending", "in-progress", "edited", "done", "verified", "stale"]

_MOST_TASKS = 8


@dataclass(frozen=True)
class ItemStatus:
    id: str
    status: Status
    detail: str  # what there is to say besides the status
    values: dict[str, str]

    @property
    def reason(self) -> str:
        return self.detail or ("not started" if self.status == "pending" else f"marked {self.status}")

    @property
    def is_open(self) -> bool:
        return self.status not in ("done", "verified")


@dataclass(frozen=True)
class PlanStatus:
    plan: str
    next: str | None
    items: list[ItemStatus]
    values: dict[str, str]  # the latest of each, whichever item set it


def replay(ledger: Ledger, digests: Digests) -> PlanStatus:
    inputs = ledger.inputs
    items = [
        ItemStatus(item, *_verdict(steps, inputs, digests), _values(steps))
        for item, steps in ledger.steps_by_item().items()
    ]
    return PlanStatus(ledger.plan, next((item.id for item in items if item.is_open), None), items, _values(ledger.step))


def _values(steps: Iterable[Step]) -> dict[str, str]:
    return {key: value for step in steps if isinstance(step, Mark) for key, value in step.values.items()}


def _verdict(steps: list[ItemStep], inputs: list[str], digests: Digests) -> tuple[Status, str]:
    if not steps:
        return "pending", ""
    last = steps[-1]
    if isinstance(last, Mark) and last.action != "done":
        return last.action, last.evidence
    if not isinstance(last, Mark) and not last.passed:
        return "in-progress", _outcome(last)
    if changes := _changes(last, inputs, digests):
        return "stale", f"{changes} since it was {'done' if isinstance(last, Mark) else 'verified'}"
    if not isinstance(last, Mark):
        return "verified", _outcome(last)
    return _verdict_on_done(last, steps)


def _verdict_on_done(last: Mark, steps: list[ItemStep]) -> tuple[Status, str]:
    """Saying "done" neither undoes a check that still holds nor hides one that failed."""
    before = next((step for step in reversed(steps) if step.action != "done"), None)
    if isinstance(before, Receipt | Round) and not before.passed:
        return "done", f"{last.evidence}, but {_outcome(before)}"
    if isinstance(before, Receipt | Round) and (before.artifacts, before.inputs) == (last.artifacts, last.inputs):
        return "verified", _outcome(before)
    return "done", last.evidence


def _outcome(receipt: Receipt | Round) -> str:
    if isinstance(receipt, Round) and not receipt.passed:
        return round_outcome(receipt)
    check = receipt.checks[-1] if isinstance(receipt, Round) else receipt
    if check.exit_status:
        return f"`{check.command}` failed with status {check.exit_status}"
    missing = [path for path, digest in receipt.artifacts.items() if digest == ABSENT]  # deleted, or mistyped
    return f"`{check.command}` passed" + (f", with no file at {', '.join(missing[:3])}" if missing else "")


def round_outcome(receipt: Round) -> str:
    how = f"stopped ({receipt.stop_reason})" if receipt.stop_reason else "did not pass"
    if receipt.detail or not receipt.checks:
        return f"round {receipt.number} {how}: {receipt.detail}"
    endings = (f"failed with status {check.exit_status}" if check.exit_status else "passed" for check in receipt.checks)
    step = f" (the step failed with status {receipt.exec.exit_status})" if receipt.exec.exit_status else ""
    return f"round {receipt.number} {how}: `{receipt.checks[0].command}` {', then '.join(endings)}{step}"


def _changes(step: ItemStep, inputs: list[str], digests: Digests) -> str:
    recorded = [("artifact", path, digest or None) for path, digest in step.artifacts.items()]
    recorded += [("input", path, step.inputs.get(path)) for path in inputs]
    changed = [(role, path, was) for role, path, was in recorded if not digests.matches(path, was)]
    found = [f"{role} {path} {_how(was, digests(path))}" for role, path, was in changed]
    return ", ".join(found[:3]) + (f", and {len(found) - 3} more" if len(found) > 3 else "")


def _how(was: str | None, now: str) -> str:
    if was is None:
        return "was added"
    return "is gone" if now == ABSENT else "changed"


def open_tasks(status: PlanStatus, redact: Redactor) -> Iterator[Fact]:
    """The next item, with the values that it may need, then a few of the other open ones."""
    waiting = [item for item in status.items if item.is_open]
    for rank, item in enumerate(waiting[:_MOST_TASKS]):
        brief = f"{status.plan} item {item.id}: {item.status}"
        details = [item.detail] if item.detail else []
        if rank == 0:
            details += [f"{key}={value}" for key, value in redact.values(status.values).items()]
        yield Fact(
            "task",
            f"ledger {status.plan} {item.id}",
            "agent",
            0,
            redact.keep("; ".join([brief, *details]), 400),
            worth=0.9 if rank == 0 else (0.4 if item.status == "pending" else 0.7) * 0.9**rank,
            brief=redact.keep(brief, 200),
            label="Ledger, next" if rank == 0 else "Ledger",
            aside=f"of {counted(len(waiting), 'open item')}" if rank == 0 and len(waiting) > 1 else "",
            order=rank - _MOST_TASKS,
            path=ledger_name(status.plan),
        )
