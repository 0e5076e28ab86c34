"""The agent's own prose: its decisions, the next steps that it states, and its findings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import log, log1p

from msgspec import Struct

from compactor.core.dialogue import Reply
from compactor.core.facts import Fact
from compactor.gather.context import fade
from compactor.select.agent_cues import Claim, classify_claim
from compactor.select.goal import Position
from compactor.select.ranking import AGENT_WEIGHTS, Features, likelihood, share_of_worth, worth_together
from compactor.select.sentences import Turn
from compactor.text.markdown import Line, markdown_lines
from compactor.text.sentences import SKIP, folded, has_negation, names_something, pieces, share_of, shorten, topic_words

_MOST_NOTES = 14  # past that they only pad, and each may be out of date
_REPORTS_LAST, _REASONS_LAST = 4, 30  # turns
_LAST_WORDS = 2  # so many messages before the last still say where the work stands
_FULL, _BRIEF = 320, 180
_STATEMENTS_OF_AN_OLD_REPLY = 20
_OBJECTS = r"(?i)\W*(?:\w+\W+)?(?:no|nope|actually|but|wait)\b"


class Statement(Struct):
    text: str
    place: int  # within its message
    gap: str  # what stands between it and the one before
    claim: Claim
    features: Features
    worth: float


def agent_facts(replies: list[Reply], turns: list[Turn], now: Position) -> Iterator[Fact]:
    """Of two that say much the same, only the worthier is kept."""
    found: list[Fact] = []
    answers = {turn.number: turn for turn in turns}
    ends_turn: dict[int, Reply] = {}
    has_next_steps = False  # only the latest message that lists any still holds
    for age, reply in enumerate(reversed(replies)):
        answer = answers.get(reply.turn + 1) if ends_turn.setdefault(reply.turn, reply) is reply else None
        blocks = blocks_of(reply, answer if reply.is_final else None, age, now)
        lists_steps = [any(statement.claim == "next step" for statement in block) for block in blocks]
        live = [block for block, lists in zip(blocks, lists_steps, strict=True) if not (lists and has_next_steps)]
        found += _facts_of(live, reply, age, now)
        has_next_steps |= any(lists_steps) and reply.is_final
    seen: list[frozenset[str]] = []
    notes = 0
    for fact in sorted(found, key=lambda fact: (fact.kind == "note", -fact.worth)):
        words = topic_words(fact.brief)
        is_fragment = len(words) < (1 if fact.kind != "note" else 2 if fact.line == replies[-1].line else 4)
        if not is_fragment and fact.worth > 0.05 and not any(share_of(words, other) > 0.7 for other in seen):
            seen.append(topic_words(fact.text))
            yield fact
            notes += fact.kind == "note"
            if notes == _MOST_NOTES:
                return


def _facts_of(blocks: list[list[Statement]], reply: Reply, age: int, now: Position) -> Iterator[Fact]:
    def fact(kind: str, statements: list[Statement], at_least: float = 0) -> Fact:
        full, brief = _best(statements, _FULL), _best(statements, _BRIEF)
        worths, text = [statement.worth for statement in full], _joined(full)
        return Fact(
            kind,
            folded(next((s for s in full if not s.text.endswith(":")), full[0]).text),
            "agent",
            reply.line,
            shorten(text, _FULL + 40),
            max(worth_together(worths), at_least),
            brief=shorten(_joined(brief), _BRIEF + 40),
            brief_share=share_of_worth([statement.worth for statement in brief], worths),
            quoted=True,
            order=reply.turn + 0.5 + (reply.step + full[0].place / 1000) / 1e7,
        )

    is_current = reply.turn == now.turn and (reply.is_final or age < 3)
    for block in blocks:
        rest = []
        for statement in block:
            if statement.claim == "next step" and is_current:
                yield fact("task", [statement], at_least=0.4)
            elif statement.claim == "decision":
                yield fact("decision", [statement], at_least=0.3 * fade(age, 30))
            else:
                rest.append(statement)
        if any(statement.worth > 0.02 for statement in rest):
            yield fact("note", rest)


def blocks_of(reply: Reply, answer: Turn | None, age: int, now: Position) -> list[list[Statement]]:
    """Each is a paragraph, or a list with the line that introduces it. An item means little without that line."""
    blocks: list[list[Statement]] = []
    place, is_open = 0, False
    for line in markdown_lines(reply.text):
        if place > _STATEMENTS_OF_AN_OLD_REPLY and now.turn - reply.turn > 3:
            break
        size = sum(len(statement.text) for statement in blocks[-1]) if blocks else 0
        if not blocks or line.is_heading or not (is_open or (line.marker and size < 2 * _FULL)):
            blocks.append([])
        is_open = line.is_heading or line.text.endswith(":")
        for text, gap in _statements(line):
            claim, features = classify_claim(text, line)
            features |= _context_features(text, place, reply, age, now)
            is_spent = _is_dealt_with(line, answer) or _is_spent(claim, features, line, reply, age, now.turn)
            worth = 0 if is_spent else likelihood(features, AGENT_WEIGHTS) * fade(now.turn - reply.turn, 40)
            blocks[-1].append(Statement(text, place, gap, claim, features, worth))
            place += 1
    return blocks


def _is_dealt_with(line: Line, answer: Turn | None) -> bool:
    """The user contradicted its message, or it is one of the options that they picked from."""
    if answer is None:
        return False
    is_option = line.marker[:1].isdigit() or "option" in line.under.lower()
    return bool(re.match(_OBJECTS, answer.typed) or (answer.option and is_option))


def _is_spent(claim: Claim, features: Features, line: Line, reply: Reply, age: int, turn: int) -> bool:
    """Whether later events have overtaken it, so that it would mislead however well it ranks."""
    if line.is_heading and age > 0:
        return True
    if claim == "question":
        return age > 0 or reply.turn < turn
    if claim == "status":
        return age > 0 and not (reply.is_final and turn - reply.turn <= 1)
    if age <= _LAST_WORDS and (reply.turn == turn or claim != "narration"):
        return False
    if claim in ("narration", "decision", "next step"):
        return claim == "narration"
    # How things stood goes out of date. Why they are as they are lasts longer.
    gives_a_reason = features["explains"] or features["justifies"] or features["contrasts"]
    lasts = (_REASONS_LAST if gives_a_reason else _REPORTS_LAST) if reply.is_final else 1 if gives_a_reason else -1
    return turn - reply.turn > lasts


def _context_features(text: str, place: int, reply: Reply, age: int, now: Position) -> Features:
    words = topic_words(text)
    return {
        "bias": 1,
        "log messages ago": log1p(age),
        "log turns ago": log1p(now.turn - reply.turn),
        "ends its turn": reply.is_final,
        "leads a report of edits": reply.is_final and reply.edits > 0 and place < 3,
        "is the last word": age == 0,
        "log place": log1p(place),
        "log words": log(1 + min(len(words), 14)),
        "names something": names_something(text),
    }


def _statements(line: Line) -> Iterator[tuple[str, str]]:
    """Each with its gap. A short item or row is one statement, and an exclamation such as "Good catch." is none."""
    if line.marker and len(line.text) < 200:
        yield line.text, SKIP
        return
    found, is_after_gap = list(pieces(line.text)), False
    for text, gap, _ in found:
        is_kept = len(text) < 600 and (len(text.encode()) > 18 or len(found) == 1 or has_negation(text))
        if is_kept:
            yield text, SKIP if is_after_gap else gap
        is_after_gap = not is_kept


def _best(block: list[Statement], limit: int) -> list[Statement]:
    ranked = sorted(block, key=lambda statement: -statement.worth)
    lead = block[:1] if len(block[0].text) < 70 and not re.search(r"[.!]$", block[0].text) else []
    chosen = ranked[:1]
    for statement in lead + [statement for statement in ranked if statement.worth > ranked[0].worth / 5]:
        if statement not in chosen and sum(len(other.text) for other in chosen) + len(statement.text) <= limit:
            chosen.append(statement)
    return sorted(chosen, key=lambda statement: statement.place)


def _joined(ordered: list[Statement]) -> str:
    text = ordered[0].text
    for before, statement in pairwise(ordered):
        text += (statement.gap if statement.place == before.place + 1 else SKIP) + statement.text
    return text
