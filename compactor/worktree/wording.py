"""Saying drift: beside the facts that it concerns, or as a notice of its own."""

from collections.abc import Sequence
from dataclasses import replace

from compactor.core.facts import Fact
from compactor.core.marker import MAKER, OPENING
from compactor.core.snapshot import Drift
from compactor.text.strings import cut

_HEADING = "## The work tree differs from what this session last saw"
_MOST_LINES = 12
_LONGEST_LINE = 300
_WORTH = {"file": 0.8, "read": 0.4, "check": 0.7}  # the least that a fact is worth once it has drifted


def _by_subject(drift: Sequence[Drift]) -> dict[str, str]:
    messages: dict[str, list[str]] = {}
    for one in drift:
        messages.setdefault(one.subject, []).append(one.message)
    return {subject: "; ".join(dict.fromkeys(found)) for subject, found in messages.items()}


def beside_facts(facts: Sequence[Fact], drift: Sequence[Drift]) -> list[Fact]:
    """What concerns no fact, such as the branch, becomes a fact of its own."""
    unplaced = _by_subject([one for one in drift if not one.fact])
    checks = {one.fact: one.message for one in drift if one.fact}
    marked = []
    for fact in facts:
        is_about_file = fact.kind in ("file", "read") and not fact.retired
        if said := unplaced.pop(fact.path, "") if is_about_file else checks.get(fact.id):
            fact = replace(fact, drift=said, worth=max(fact.worth, _WORTH.get(fact.kind, 0)))
        marked.append(fact)
    for subject, said in list(unplaced.items())[:_MOST_LINES]:
        marked.append(Fact("workspace", f"drift {subject}", "system", 0, subject, 0.9, drift=said, order=-1))
    return marked


def lines(drift: Sequence[Drift]) -> list[str]:
    return [f"- {subject}: {said}" for subject, said in _by_subject(drift).items()]


def notice(drift: Sequence[Drift]) -> str:
    """Short enough for any host. It opens as a snapshot does, so that it is never read back as someone's words."""
    found = [cut(line, _LONGEST_LINE) for line in lines(drift)]
    if len(found) > _MOST_LINES:
        found[_MOST_LINES:] = [f"- and {len(found) - _MOST_LINES} more"]
    return "\n".join([f"{OPENING} or resumption, {MAKER}. Newer messages override it.", _HEADING, *found])


def summary(drift: Sequence[Drift]) -> str:
    """For the user."""
    subjects = list(_by_subject(drift))
    more = f" and {len(subjects) - 3} more" if len(subjects) > 3 else ""
    return f"drift in {', '.join(subjects[:3])}{more}"
