"""The agent's own prose: its decisions, the next steps that it states, and its findings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import log, log1p
from typing import NamedTuple

from compactor.facts import Fact
from compactor.gather.context import fade
from compactor.gather.dialogue import Reply, Scene
from compactor.gather.prose.claims import Claim, classify_claim
from compactor.gather.prose.markdown import Line, markdown_lines
from compactor.gather.prose.sentences import names_something, sentences, share_of, shorten, topic_words
from compactor.gather.ranking import AGENT_WEIGHTS, Features, likelihood

_MOST = 40
_FULL, _BRIEF = 320, 180
_STATEMENTS_OF_AN_OLD_REPLY = 20


class Statement(NamedTuple):
    text: str
    place: int  # within its message
    follows_on: bool  # it comes straight after the one before, in the same line
    claim: Claim
    features: Features
    worth: float


def agent_facts(replies: list[Reply], scene: Scene) -> Iterator[Fact]:
    """Of two that say much the same, only the worthier is kept."""
    found = [fact for age, reply in enumerate(reversed(replies)) for fact in _facts_of(reply, age, scene)]
    seen: list[frozenset[str]] = []
    for fact in sorted(found, key=lambda fact: (fact.kind == "note", -fact.worth)):
        words = topic_words(fact.brief)
        if len(words) > 1 and fact.worth > 0.03 and not any(share_of(words, other) > 0.7 for other in seen):
            seen.append(topic_words(fact.text))
            yield fact
            if len(seen) == _MOST:
                return


def _facts_of(reply: Reply, age: int, scene: Scene) -> Iterator[Fact]:
    def fact(kind: str, worth: float, full: list[Statement], brief: list[Statement]) -> Fact:
        text = _joined(full)
        return Fact(
            kind, text.lower(), "agent", reply.line, shorten(text, _FULL + 40), min(worth, 0.8),
            brief=shorten(_joined(brief), _BRIEF + 40), quoted=True,
            order=reply.turn + 0.5 + (reply.step + full[0].place / 1000) / 1e7,
        )  # fmt: skip

    is_current = reply.turn == scene.turn and (reply.is_final or age < 3)
    for block in blocks_of(reply, age, scene):
        rest = []
        for statement in block:
            if statement.claim == "next step" and is_current:
                yield fact("task", max(statement.worth, 0.4), [statement], [statement])
            elif statement.claim == "decision":
                yield fact("decision", max(statement.worth, 0.3 * fade(age, 30)), [statement], [statement])
            else:
                rest.append(statement)
        if any(statement.worth > 0.02 for statement in rest):
            full = _best(rest, _FULL)
            worths = [statement.worth for statement in full]
            yield fact("note", 0.4 * max(worths) + 0.6 * sum(worths), full, _best(rest, _BRIEF))


def blocks_of(reply: Reply, age: int, scene: Scene) -> list[list[Statement]]:
    """Each is a paragraph, or a list with the line that introduces it. An item means little without that line."""
    blocks: list[list[Statement]] = []
    place, is_open = 0, False
    for line in markdown_lines(reply.text):
        if place > _STATEMENTS_OF_AN_OLD_REPLY and scene.turn - reply.turn > 3:
            break
        size = sum(len(statement.text) for statement in blocks[-1]) if blocks else 0
        if not blocks or line.is_heading or not (is_open or (line.marker and size < 2 * _FULL)):
            blocks.append([])
        is_open = line.is_heading or line.text.endswith(":")
        for index, text in enumerate(_statements(line)):
            claim, features = classify_claim(text, line)
            features |= _context_features(text, place, reply, age, scene)
            is_past = claim == "question" and age > 0
            worth = 0 if is_past else likelihood(features, AGENT_WEIGHTS) * fade(scene.turn - reply.turn, 40)
            blocks[-1].append(Statement(text, place, index > 0, claim, features, worth))
            place += 1
    return blocks


def _context_features(text: str, place: int, reply: Reply, age: int, scene: Scene) -> Features:
    words = topic_words(text)
    return {
        "bias": 1,
        "log messages ago": log1p(age),
        "log turns ago": log1p(scene.turn - reply.turn),
        "ends its turn": reply.is_final,
        "log place": log1p(place),
        "log words": log(1 + min(len(words), 14)),
        "names something": names_something(text),
        "on topic": share_of(words, scene.topic),
    }


def _statements(line: Line) -> list[str]:
    """A short item or row is one statement. A short opening such as "Fixed." stays with what follows it."""
    if line.marker and len(line.text) < 200:
        return [line.text]
    found: list[str] = []
    for sentence in sentences(line.text):
        if found and len(found[-1]) < 25:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return [sentence for sentence in found if len(sentence) < 600]


def _best(block: list[Statement], limit: int) -> list[Statement]:
    ranked = sorted(block, key=lambda statement: -statement.worth)
    lead = block[:1] if len(block[0].text) < 70 and not re.search(r"[.!]$", block[0].text) else []
    chosen = ranked[:1]
    for statement in lead + [statement for statement in ranked if statement.worth > ranked[0].worth / 5]:
        if statement not in chosen and sum(len(other.text) for other in chosen) + len(statement.text) <= limit:
            chosen.append(statement)
    return sorted(chosen, key=lambda statement: statement.place)


def _joined(statements: list[Statement]) -> str:
    text = statements[0].text
    for before, statement in pairwise(statements):
        text += (" " if statement.follows_on and statement.place == before.place + 1 else " … ") + statement.text
    return text
