"""Work that the user agreed to: an approved plan, or a list that they accepted. Its words are the agent's."""

import re
from collections.abc import Iterator

from compactor.core.dialogue import ApprovedPlan, Reply
from compactor.core.facts import Fact
from compactor.gather.context import fade
from compactor.select.endings import CALLED_OFF, Since
from compactor.select.offers import list_accepted
from compactor.select.sentences import Turn
from compactor.select.wording import has_plain_cue
from compactor.text.cues import plain
from compactor.text.markdown import Line, markdown_lines
from compactor.text.sentences import sentences
from compactor.text.strings import counted, cut

_MOST_STEPS, _MOST_CHOICES = 12, 5
_LONGEST = 300
_STEP_HEADING = r"(?i)(?:(?:step|phase|task|part) )?\d+[.):]? "
_PURPOSE = r"(?i)goal|context|summary|overview|objective|problem|purpose"
_SETTLES = r"(?i)decision|approach|design|assumption|trade-?off|out of scope|non-goal|constraint|requirement|convention"
_COMMENTS = (
    r"(?i)review|feedback|finding|comment|critique|concern|risk|question|alternative|rejected|current|background"
)


def plan_facts(plan: ApprovedPlan, turns: list[Turn], replies: list[Reply]) -> Iterator[Fact]:
    since = Since.line(plan.line, turns, replies)
    lines = [line for line in markdown_lines(plan.markdown) if line.is_heading or not re.search(_COMMENTS, line.under)]
    title = lines[0].text if lines and lines[0].is_heading and len(lines[0].text) > 8 else ""
    ended = since.cancellation_of(title) or since.end_of(plan.markdown)

    yield from _purpose(title, lines, plan, ended)
    choices = _choices(lines)
    for place, choice in enumerate(choices[:_MOST_CHOICES]):
        fact = _item("decision", choice, plan.line, plan.turn, place)
        fact.label, fact.retired = "Approved plan", ended if ended.startswith(CALLED_OFF) else ""
        fact.minor = ended and "its plan is over"
        yield fact
    if not plan.has_todos:  # a todo list knows better what is done
        steps = _steps([line for line in lines if line not in choices])
        yield from _step_facts(steps, "Approved plan", plan.line, plan.turn, turns, since, ended)


def _purpose(title: str, lines: list[Line], plan: ApprovedPlan, ended: str) -> Iterator[Fact]:
    purpose = next((line.text for line in lines if not line.is_heading and re.search(_PURPOSE, line.under)), "")
    if text := title or _whole(purpose):
        aside = f'it says: "{_whole(purpose)}"' if title and purpose else ""
        yield Fact(
            "goal", text, "agent", plan.line, text, 0.7,
            label="Approved plan", aside=aside, quoted=True, order=plan.turn + 0.4, retired=ended,
        )  # fmt: skip


def accepted_facts(turns: list[Turn], replies: list[Reply], after_line: int) -> Iterator[Fact]:
    """The last list that the user said yes to, if that was `after_line`: a later plan or todo list takes its place."""
    for turn in reversed(turns):
        line = turn.utterance.line
        if line < after_line:
            return
        if steps := list_accepted(turn.typed, turn.utterance.reply_to):
            since = Since.line(line, turns, replies)
            ended = since.end_of(" ".join(step.text for step in steps))
            yield from _step_facts(steps, "Accepted list", line, turn.number, turns, since, ended)
            return


def _step_facts(
    steps: list[Line], source: str, line: int, number: int, turns: list[Turn], since: Since, ended: str
) -> Iterator[Fact]:
    steps = [step for step in steps if not step.is_ticked]
    for place, step in enumerate(steps[:_MOST_STEPS]):
        fact = _item("task", step, line, number, place)
        fact.label, fact.retired = source, since.cancellation_of(step.text) or ended
        yield fact
    cautions = [f"has {counted(len(steps) - _MOST_STEPS, 'more step')}"] if len(steps) > _MOST_STEPS else []
    if not turns or any(turn.utterance.edits for turn in turns if turn.number >= number):
        cautions.append("may be partly done already")
    if steps and cautions and not ended:
        text = f"The {source.lower()} {' and '.join(cautions)}."
        yield Fact("task", source, "system", line, text, 0.5, order=number + 0.5)


def _item(kind: str, item: Line, line: int, turn: int, place: int) -> Fact:
    text = _whole(item.text)
    return Fact(kind, text, "agent", line, text, 0.4 * fade(place, 10), order=turn + 0.4 + place / 1000)


def _choices(lines: list[Line]) -> list[Line]:
    """What it lists under a heading of decisions, and then whatever it words as a requirement."""
    said = [line for line in lines[:400] if not (line.is_heading or line.text.endswith((":", "?")) or line.is_nested)]
    listed = [line for line in said if line.marker in ("-", "*") and re.search(_SETTLES, line.under)]
    worded = [line for line in said if line not in listed and not line.marker[:1].isdigit() and _is_firm(line.text)]
    return [line for line in [*listed, *worded] if line.is_ticked is None and len(line.text) < _LONGEST]


def _is_firm(text: str) -> bool:
    return has_plain_cue(plain(text)) or " must " in text


def _steps(lines: list[Line]) -> list[Line]:
    """Its numbered headings, else its checkboxes, else its numbered items, else its bullets."""
    items = [line for line in lines if line.marker and not line.is_nested]
    return (
        [line for line in lines if line.is_heading and re.match(_STEP_HEADING, line.text)]
        or [item for item in items if item.is_ticked is not None]
        or [item for item in items if item.marker[0].isdigit()]
        or [item for item in items if item.marker != "|"]
    )


def _whole(text: str) -> str:
    """A long text gives its first sentence."""
    return text if len(text) <= _LONGEST else cut(next(sentences(text)), 2 * _LONGEST)
