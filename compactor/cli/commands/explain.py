from collections import Counter
from typing import Annotated

import typer

from compactor.cli.inputs import current_project, open_transcript, snapshot_of
from compactor.cli.options import BudgetOption, FormatOption, PolicyOption
from compactor.cli.output import emit, emit_json, emit_table
from compactor.cli.refs import is_transcript, latest_or_preview, open_snapshot
from compactor.core.errors import CompactorError
from compactor.core.snapshot import FactReport, Snapshot
from compactor.text.strings import counted, one_line

_REF_HELP = "A stored id, a snapshot file, or a transcript. Default: the latest snapshot, else the newest session."
_FIELDS = {"format", "id", "policy", "size", "alerts", "invariants", "facts"}


def run(
    ref: Annotated[str | None, typer.Argument(metavar="REF", help=_REF_HELP)] = None,
    policy: PolicyOption = None,
    budget: BudgetOption = None,
    format: FormatOption = "text",
) -> None:
    """Show every fact: its tier, cost and source line, whether it was kept, and why."""
    snapshot = _snapshot(ref, policy, budget)
    if format == "json":
        emit_json(snapshot.model_dump(mode="json", include=_FIELDS))
        return
    emit(_overview(snapshot) + "\n\n")
    emit_table(
        ["ID", "KIND", "TIER", "BYTES", "LINE", "FATE", "WHY", "JUDGED BY", "FACT"],
        [_row(fact) for fact in snapshot.facts],
    )


def _snapshot(ref: str | None, policy: str | None, budget: str | None) -> Snapshot:
    if not (policy or budget):
        return latest_or_preview() if ref is None else open_snapshot(ref)
    if ref is not None and not is_transcript(ref):
        raise CompactorError(
            "explain: --policy and --budget need a transcript, as a file; a snapshot is already packed"
        )
    return snapshot_of(open_transcript(ref), current_project() if ref is None else None, policy, budget)


def _overview(snapshot: Snapshot) -> str:
    fates = ", ".join(f"{count} {fate}" for fate, count in Counter(map(_fate, snapshot.facts)).items())
    held = len(snapshot.invariants) - len(snapshot.broken_invariants)
    lines = [
        f"Snapshot {snapshot.id}, policy {snapshot.policy}: {snapshot.size.tokens} tokens, {snapshot.size.bytes} bytes",
        f"{counted(len(snapshot.facts), 'fact')}{': ' if fates else ''}{fates}",
        f"{held} of {counted(len(snapshot.invariants), 'invariant')} held",
        *(f"Broken: {broken.id} ({broken.severity}): {broken.reason}" for broken in snapshot.broken_invariants),
        *snapshot.alerts,
    ]
    return "\n".join(map(one_line, lines))


def _fate(fact: FactReport) -> str:
    return "retired" if fact.retired else fact.state


def _row(fact: FactReport) -> list[object]:
    """The full form, since this is where the rest of a snapshot can be read."""
    verdict = [_fate(fact), fact.cause, fact.judged_by]
    return [fact.id, fact.kind, fact.tier, fact.cost, fact.line or "", *verdict, fact.worded(whole=True)]
