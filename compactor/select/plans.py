"""The plan that the user approved: what it is for, its steps, and what it settles. Its words are the agent's."""

import re
from collections.abc import Iterator

from compactor.core.dialogue import ApprovedPlan
from compactor.core.facts import Fact
from compactor.gather.context import fade
from compactor.text.cues import cue_table, plain
from compactor.text.markdown import Line, markdown_lines
from compactor.text.sentences import SKIP, sentences, shorten
from compactor.text.strings import cut

_LASTS = 4  # turns; after that the work has moved on, and the plan is history
_MOST_STEPS, _MOST_CHOICES = 20, 10
_STEP_HEADING = r"(?i)(?:(?:step|phase|task|part) )?\d+[.):]? "
_PURPOSE = r"(?i)goal|context|summary|overview|objective|problem|purpose"
_SETTLES = r"(?i)decision|approach|design|assumption|trade-?off|out of scope|non-goal|constraint|requirement|convention"


def plan_facts(plan: ApprovedPlan, turn: int) -> Iterator[Fact]:
    def fact_of(kind: str, text: str, place: int, worth: float) -> Fact:
        order = plan.turn + 0.4 + place / 1000
        return Fact(kind, text, "agent", plan.line, text, worth, shorten(text, 120), aside="approved plan", order=order)

    lines, age = list(markdown_lines(plan.markdown)), turn - plan.turn
    choices = _choices(lines)
    if purpose := _purpose(lines):
        fact = fact_of("goal" if age <= _LASTS else "note", purpose, 0, 0.7 * fade(age, 15))
        fact.label, fact.aside, fact.quoted, fact.brief = "Approved plan", "", True, ""
        yield fact
    steps = [line for line in _steps([line for line in lines if line not in choices]) if not line.is_ticked]
    for place, step in enumerate([] if plan.has_todos else steps[:_MOST_STEPS]):  # a todo list knows what is done
        fact = fact_of("task", _short(step.text), place, 0.4 * fade(place, 10) * fade(age, _LASTS / 2))
        fact.retired = "the work has moved on from the plan" if age > _LASTS else ""
        yield fact
    for place, choice in enumerate(choices):
        yield fact_of("decision", _short(choice.text), place, 0.35 * fade(place, 10) * fade(age, 20))


def _purpose(lines: list[Line]) -> str:
    """Its title, and how it says what it is for."""
    title = lines[0].text if lines and lines[0].is_heading and len(lines[0].text) > 8 else ""
    prose = (line.text for line in lines if not line.is_heading and re.search(_PURPOSE, line.under))
    opening = " ".join(list(sentences(next(prose, "")))[:2])
    return SKIP.join(filter(None, [cut(title, 120), _short(opening)]))


def _choices(lines: list[Line]) -> list[Line]:
    """What it lists under a heading of decisions, and then whatever it words as a requirement."""
    said = [
        line for line in lines[:400] if not line.is_heading and not line.text.endswith(":") and len(line.text) < 300
    ]
    listed = [line for line in said if line.marker in ("-", "*") and re.search(_SETTLES, line.under)]
    worded = [line for line in said if line not in listed and not line.marker[:1].isdigit() and _is_firm(line.text)]
    return [line for line in [*listed, *worded] if line.is_ticked is None][:_MOST_CHOICES]


def _is_firm(text: str) -> bool:
    return any(cue(plain(text)) for cue in cue_table("plain").values()) or " must " in text


def _steps(lines: list[Line]) -> list[Line]:
    """Its numbered headings, else its checkboxes, else its numbered items, else its bullets."""
    items = [line for line in lines if line.marker and not line.is_nested]
    return (
        [line for line in lines if line.is_heading and re.match(_STEP_HEADING, line.text)]
        or [item for item in items if item.is_ticked is not None]
        or [item for item in items if item.marker[0].isdigit()]
        or [item for item in items if item.marker != "|"]
    )


def _short(text: str) -> str:
    return cut(shorten(text, 220), 500)
