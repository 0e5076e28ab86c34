"""An audit as text: what the user said and the summaries lost comes first, and what they kept is a count."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from compactor.reports.audit import AuditedCompaction, AuditedFact
from compactor.text.strings import counted

Line = tuple[str, str | None]  # with its colour

_COLOURS = {"lost": "red", "uncertain": "yellow", "kept": "green"}
_USERS_KINDS = {"constraint": "rule", "decision": "choice"}
_NARROWEST = 40


@dataclass
class _History:
    """One fact through every summary that should have held it."""

    fact: AuditedFact
    compactions: dict[str, list[int]] = field(default_factory=dict)  # by status

    @property
    def worst(self) -> str:
        return next(status for status in _COLOURS if status in self.compactions)

    @property
    def is_users(self) -> bool:
        return self.fact.owner == "user" and self.fact.kind in _USERS_KINDS


def audit_lines(compactions: Sequence[AuditedCompaction], lists_kept: bool, width: int) -> Iterator[Line]:
    for text, colour, indent in _paragraphs(compactions, lists_kept):
        lines = textwrap.wrap(text, max(width, _NARROWEST) - indent, break_long_words=False, break_on_hyphens=False)
        yield from ((" " * indent + line, colour) for line in lines or [""])


def _paragraphs(compactions: Sequence[AuditedCompaction], lists_kept: bool) -> Iterator[tuple[str, str | None, int]]:
    histories = _histories(compactions)
    users = [history for history in histories if history.is_users]
    others = [history for history in histories if not history.is_users]
    sections = [
        ("Rules and choices that were lost", "lost", users),
        ("Rules and choices that may be lost, or only reworded", "uncertain", users),
        ("Other facts that were lost", "lost", others),
    ]
    if lists_kept:
        sections += [("Other facts that may be lost", "uncertain", others), ("Kept", "kept", histories)]
    yield _headline(users, any(compaction.measurable for compaction in compactions)), "bold", 0
    for title, status, among in sections:
        if chosen := [history for history in among if history.worst == status]:
            yield "", None, 0
            yield f"{title}:", "bold", 0
        for history in chosen:
            yield _fate(history), _COLOURS[status], 2
            yield history.fact.text, None, 4
    yield "", None, 0
    yield from ((_counts(compaction), "cyan", 0) for compaction in compactions)


def _histories(compactions: Sequence[AuditedCompaction]) -> list[_History]:
    found: dict[tuple[str, str], _History] = {}
    for compaction in compactions:
        for fact in compaction.facts if compaction.measurable else ():
            history = found.setdefault((fact.id, fact.text), _History(fact))
            history.compactions.setdefault(fact.status, []).append(compaction.number)
    return list(found.values())


def _headline(users: list[_History], is_measurable: bool) -> str:
    if not is_measurable:
        return "No summary could be read, so what was lost is not known."
    if not users:
        return "No rule or choice of yours was found before these summaries."
    lost, uncertain, kept = (sum(history.worst == status for history in users) for status in _COLOURS)
    return f"Your rules and choices in the host's summaries: {lost} lost, {uncertain} uncertain, {kept} kept."


def _fate(history: _History) -> str:
    fact, numbers = history.fact, history.compactions[history.worst]
    name = _USERS_KINDS[fact.kind] if history.is_users else fact.kind
    where = "compaction" if len(numbers) == 1 else "compactions"
    return f"{history.worst} at {where} {', '.join(map(str, numbers))}: {name} from line {fact.line}"


def _counts(compaction: AuditedCompaction) -> str:
    where = f"Compaction {compaction.number}, line {compaction.line}"
    if not compaction.measurable:
        return f"{where}: not measurable, the summary is encrypted or missing"
    counts = ", ".join(f"{compaction.count(status)} {status}" for status in _COLOURS)
    return f"{where}: of {counted(len(compaction.facts), 'fact')}, {counts}"
