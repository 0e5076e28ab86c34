"""The page itself. It has no script and loads nothing, and the template escapes all that it is given."""

from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from compactor.core.snapshot import InvariantReport
from compactor.core.version import VERSION
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.reports.compactions import at_each_compaction
from compactor.reports.session_page.columns import Cell, Column, column_at, unit_of
from compactor.text.strings import counted
from compactor.transcript.transcript import Transcript


@dataclass(frozen=True)
class Row:
    """A fact through the session."""

    latest: Cell  # the last one in which it was wanted
    cells: list[Cell | None]  # one for each column

    @property
    def text(self) -> str:
        """A goal's label, such as "Latest", is true at one compaction only."""
        fact = self.latest.fact
        return fact.whole_text if fact.kind == "goal" else fact.worded(whole=True)


@dataclass(frozen=True)
class Group:
    title: str
    tier: int
    rows: list[Row]


@dataclass(frozen=True)
class Tally:
    """Of the facts that were wanted at one compaction."""

    column: Column
    facts: int
    in_summary: int
    uncertain: int
    in_snapshot: int
    rescued: int


def session_page(transcript: Transcript, policy: Policy) -> str:
    columns = at_each_compaction(transcript, policy, column_at, and_at_end=True)
    redact, rows = redactor_for(policy), _rows(columns)
    target = getattr(policy.budget, unit_of(policy))
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = counted
    return environment.get_template("page.html.j2").render(
        name=redact(Path(transcript.name).name),
        host=transcript.format,
        policy=redact(policy.name),
        version=VERSION,
        warnings=[redact(warning) for warning in transcript.warnings],
        columns=columns,
        tally=_tally(columns),
        groups=_groups(rows, policy),
        never_wanted=len({id for column in columns for id in column.cells}) - len(rows),
        invariants=_invariants(columns),
        broken={invariant.id for column in columns for invariant in column.snapshot.broken},
        unit=unit_of(policy),
        target=target,
        scale=max(target or 1, *(column.size for column in columns)),
        tiers=sorted({tier for column in columns for tier in column.by_tier}),
    )


def _rows(columns: list[Column]) -> list[Row]:
    latest = {id: cell for column in columns for id, cell in column.cells.items() if cell.is_wanted}
    return [Row(cell, [column.cells.get(id) for column in columns]) for id, cell in latest.items()]


def _groups(rows: list[Row], policy: Policy) -> list[Group]:
    oldest_first = sorted(rows, key=lambda row: row.latest.fact.line)
    groups = [
        Group(policy.titles.get(kind, kind), tier, [row for row in oldest_first if row.latest.fact.kind == kind])
        for kind, tier in policy.tiers.items()
    ]
    return sorted((group for group in groups if group.rows), key=lambda group: group.tier)


def _tally(columns: list[Column]) -> Tally:
    """At the last compaction whose summary can be read, else at the end."""
    column = next((column for column in reversed(columns) if column.has_summary), columns[-1])
    cells = [cell for cell in column.cells.values() if cell.is_wanted]
    return Tally(
        column=column,
        facts=len(cells),
        in_summary=sum(cell.summary == "kept" for cell in cells),
        uncertain=sum(cell.summary == "uncertain" for cell in cells),
        in_snapshot=sum(cell.is_shown for cell in cells),
        rescued=sum(cell.is_rescued for cell in cells),
    )


def _invariants(columns: list[Column]) -> list[tuple[InvariantReport, ...]]:
    """Each through the session, those that ever broke first."""
    rows = zip(*(column.snapshot.invariants for column in columns), strict=True)
    return sorted(rows, key=lambda row: all(invariant.status == "held" for invariant in row))
