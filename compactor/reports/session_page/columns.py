"""One compaction as the page shows it: what became of each fact, the snapshot's lines, and where its room went."""

from collections import Counter
from dataclasses import dataclass, field

from compactor.core.facts import Fact
from compactor.core.snapshot import FactReport, Snapshot
from compactor.pack.order import why_left_out
from compactor.pack.tokens import TokenCounter
from compactor.policy.models import Policy
from compactor.reports.compactions import SessionSoFar
from compactor.reports.matching import HostSummary
from compactor.text.strings import cut, one_line

_LONGEST_MESSAGE = 600


@dataclass(frozen=True)
class Cell:
    fact: FactReport
    summary: str  # the verdict on the host's summary; empty where there is none to read
    message: str  # the one that the fact quotes, if it says more
    is_wanted: bool  # it is shown, or would be if there were room

    @property
    def is_shown(self) -> bool:
        return self.fact.state != "dropped"

    @property
    def is_rescued(self) -> bool:
        return self.is_shown and self.summary == "lost"


@dataclass
class Line:
    text: str
    cells: list[Cell] = field(default_factory=list)


@dataclass(frozen=True)
class Column:
    number: int
    line: int
    is_end: bool  # of the transcript: no compaction has happened here yet
    has_summary: bool
    snapshot: Snapshot
    cells: dict[str, Cell]
    lines: list[Line]
    size: int  # these two are in the budget's unit
    by_tier: dict[int, int]

    @property
    def label(self) -> str:
        return "Now" if self.is_end else str(self.number)

    @property
    def title(self) -> str:
        return "Now" if self.is_end else f"Compaction {self.number}"

    @property
    def frame(self) -> int:
        return max(0, self.size - sum(self.by_tier.values()))


def unit_of(policy: Policy) -> str:
    return "bytes" if policy.budget.bytes and not policy.budget.tokens else "tokens"


def column_at(session: SessionSoFar) -> Column:
    snapshot, facts, policy = session.snapshot(), {fact.id: fact for fact in session.facts()}, session.policy
    summary = HostSummary(session.summary) if session.summary else None
    cells = {fact.id: _cell(fact, facts[fact.id], summary, policy) for fact in snapshot.facts}
    lines = _lines(snapshot.text, [cell for cell in cells.values() if cell.is_shown], policy)
    return Column(
        number=session.number,
        line=session.line,
        is_end=session.compaction is None,
        has_summary=summary is not None,
        snapshot=snapshot,
        cells=cells,
        lines=lines,
        size=getattr(snapshot.size, unit_of(policy)),
        by_tier=_by_tier(lines, unit_of(policy)),
    )


def _cell(report: FactReport, fact: Fact, summary: HostSummary | None, policy: Policy) -> Cell:
    message = one_line(fact.message)
    return Cell(
        fact=report,
        summary=summary.judge(fact) if summary and not fact.retired else "",
        message="" if message == fact.text else cut(message, _LONGEST_MESSAGE),
        is_wanted=not why_left_out(fact, policy),
    )


def _lines(text: str, shown: list[Cell], policy: Policy) -> list[Line]:
    """A template may lay facts out in any way, so each is looked for by its words, first under its own title."""
    lines = [Line(row) for row in text.split("\n")]
    titled, title = [], ""
    for line in lines[1:]:
        if line.text.startswith("## "):
            title = line.text.removeprefix("## ")
        else:
            titled.append((title, line))
    for cell in shown:
        holding = [(title, line) for title, line in titled if cell.fact.text in line.text]
        own = [line for title, line in holding if title == policy.titles.get(cell.fact.kind)]
        if candidates := own or [line for _, line in holding]:
            min(candidates, key=lambda line: len(line.text)).cells.append(cell)
    return lines


def _by_tier(lines: list[Line], unit: str) -> dict[int, int]:
    tokens, used = TokenCounter(), Counter[int]()
    for line in lines:
        if line.cells:
            row = f"{line.text}\n"
            used[min(cell.fact.tier for cell in line.cells)] += len(row.encode()) if unit == "bytes" else tokens(row)
    return dict(sorted(used.items()))
