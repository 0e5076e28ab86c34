"""The agent's own words: its last message while that stands, and the choices that it gave a reason for."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from compactor.core.dialogue import Reply
from compactor.core.facts import Fact
from compactor.gather.context import Session, fade
from compactor.select.agent_cues import (
    claim_of,
    gives_a_reason,
    goes_on,
    heads_a_proposal,
    heads_open_work,
    is_an_offer,
    looks_ahead,
    suggests,
)
from compactor.select.goal import is_new_request
from compactor.select.offers import closing_question
from compactor.select.roles import signs_off
from compactor.select.sentences import Turn
from compactor.text.markdown import Line, markdown_lines, prose
from compactor.text.sentences import SKIP, folded, sentences, share_of, topic_words
from compactor.text.strings import counted

_LONGEST = 450  # characters of one passage, and of all that a message reports
_MOST_CHOICES, _MOST_TASKS, _MOST_OLD_MESSAGES = 3, 8, 14
_FRESH = 12  # calls and messages; after so many, nobody knows what still holds
_OBJECTS = r"(?i)\W*(?:\w+\W+)?(?:no|nope|actually|but|wait|wrong|still|revert|undo)\b"


class Passage(NamedTuple):
    """A paragraph, or a list with the line that introduces it."""

    sentences: list[str]
    items: list[Line]
    heading: str


def agent_facts(replies: list[Reply], turns: list[Turn], session: Session) -> Iterator[Fact]:
    disputed = {turn.number - 1 for turn in turns if re.match(_OBJECTS, turn.typed)}
    newest_first = [reply for reply in reversed(replies) if reply.turn not in disputed]
    standing = list(takewhile(lambda reply: _stands(reply, turns, session), newest_first))
    current = (reply for reply in standing if reply.turn == session.turn or reply.step == session.step - 1)
    last_word = next((reply for reply in current if any(_report(reply))), None)

    older = (fact for reply in newest_first if reply is not last_word for fact in _overtaken(reply, session))
    yield from islice(older, _MOST_OLD_MESSAGES)
    if last_word:
        yield from _report(last_word)
    if standing:
        yield from _ending(standing[0], turns[-1] if standing[0].turn < session.turn else None, session)
    yield from islice(_choices(newest_first, session), _MOST_CHOICES)


def checklist_facts(replies: list[Reply]) -> list[Fact]:
    """With no todo tool, an agent keeps its list in its messages. One that ends in a question is only proposed."""
    reply = next((reply for reply in reversed(replies) if re.search(r"(?m)^\W+\[[ xX]\] ", reply.text)), None)
    if reply is None or reply.text.rstrip().endswith(("?", "？")):
        return []
    lines = markdown_lines(reply.text)
    items = [line.text for line in lines if line.is_ticked is False and not suggests(line.under)][:_MOST_TASKS]
    return [Fact("task", folded(text), "agent", reply.line, text, 0.45, order=at) for at, text in enumerate(items)]


def _stands(reply: Reply, turns: list[Turn], session: Session) -> bool:
    """A later edit overtakes a message. So does an answer to the user's next one, or their turning to other work."""
    since = [turn for turn in turns if turn.number >= reply.turn]
    if session.step - reply.step > _FRESH or sum(turn.utterance.edits for turn in since) > reply.edits:
        return False
    if reply.turn == session.turn:
        return True
    if not (reply.is_final and since and session.turn == reply.turn + 1):
        return False
    latest = since[-1]
    moves_on = is_new_request(latest) and share_of(topic_words(latest.typed), topic_words(reply.text)) < 0.4
    return not (latest.utterance.is_answered or moves_on or signs_off(latest.typed))


def _report(reply: Reply) -> Iterator[Fact]:
    """How the message opens, which is where an agent puts its result."""
    room = _LONGEST
    for passage in _passages(reply.text):
        if heads_open_work(passage.heading) or heads_a_proposal(passage.heading):
            continue
        text, aside = _listed(passage, room) if passage.items else (_findings(passage.sentences, room), "")
        if len(topic_words(text)) >= (2 if reply.is_final else 6):
            yield _fact("note", text, reply, 0.45 * room / _LONGEST, aside=aside)
            room -= len(text)
        if room < _LONGEST / 3 or (passage.items and (aside or not text)):
            return


def _ending(reply: Reply, answer: Turn | None, session: Session) -> Iterator[Fact]:
    """What the very last message was in the middle of, or what it leaves undone, proposes or asks."""
    if not reply.is_final or goes_on(reply.text):
        said = " ".join(prose(reply.text.strip().rpartition("\n")[2]))
        if len(topic_words(said)) > 3 and len(said) <= _LONGEST and session.step - reply.step <= 3:
            yield _fact("note", said, reply, 0.4, label="Last said, while working")
        return
    if answer and answer.offer:
        return  # the goal shows what was taken up
    passages = _passages(reply.text)
    yield from islice(_proposals(passages, reply), 1)
    if answer:
        return
    for text in _undone(passages)[:_MOST_TASKS]:
        yield _fact("task", text, reply, 0.45)
    if question := closing_question(reply.text):
        yield _fact("note", question, reply, 0.5, label="Put to the user")


def _proposals(passages: list[Passage], reply: Reply) -> Iterator[Fact]:
    for passage in reversed(passages):
        is_proposed = heads_a_proposal(passage.heading) and not heads_open_work(passage.heading)
        if is_proposed or any(map(looks_ahead, passage.sentences[:1])):
            text, aside = _listed(passage, _LONGEST) if passage.items else (_fitting(passage.sentences, _LONGEST), "")
            if text:
                yield _fact("note", text, reply, 0.4, label="Proposed", aside=aside)


def _undone(passages: list[Passage]) -> list[str]:
    found = []
    for passage in passages:
        is_open = heads_open_work(passage.heading)
        found += [sentence for sentence in passage.sentences if claim_of(sentence) == "left open"]
        items = [] if suggests(passage.heading) and not is_open else passage.items
        found += [item.text for item in items if item.is_ticked is False or (is_open and not item.is_ticked)]
    return found


def _choices(newest_first: list[Reply], session: Session) -> Iterator[Fact]:
    """Of two on one subject, the later holds."""
    later: list[frozenset[str]] = []
    for reply in newest_first:
        for sentence in reversed(prose(reply.text)) if gives_a_reason(reply.text) else ():
            if len(sentence) > _LONGEST or not gives_a_reason(sentence) or claim_of(sentence) != "choice":
                continue
            if sentence.endswith(":"):
                continue  # it only explains the next tool call
            words, age = topic_words(sentence), session.turn - reply.turn
            if not any(share_of(words, other) > 0.4 for other in later):
                yield _fact("decision", sentence, reply, 0.4 * fade(age, 20), label="The agent", aside=_ago(age))
            later.append(words)


def _overtaken(reply: Reply, session: Session) -> Iterator[Fact]:
    age = session.turn - reply.turn
    text = _findings(prose(reply.text), _LONGEST)
    if len(topic_words(text)) >= (2 if reply.is_final else 4):
        fact = _fact("note", text, reply, 0.25 * fade(age, 20), aside=_ago(age))
        fact.minor = "later work may have overtaken it"
        yield fact


def _passages(markdown: str) -> list[Passage]:
    found: list[Passage] = []
    lead_in = ""
    for line in markdown_lines(markdown):
        if line.is_heading:
            lead_in = line.text
        elif not line.marker:
            found.append(Passage(list(sentences(line.text)), [], line.under))
            lead_in = found[-1].sentences[-1] if line.text.endswith(":") else ""
        elif not line.is_nested:
            if lead_in or not (found and found[-1].items):
                found.append(Passage([], [], lead_in))
            found[-1].items.append(line)
            lead_in = ""
    return found


def _listed(passage: Passage, room: int) -> tuple[str, str]:
    """As many whole items as fit, and a note if there are more."""
    text, count = passage.heading, 0
    for item in passage.items:
        if item.marker == "|" or item.text.endswith(":") or len(text) + len(item.text) > room:
            break
        text, count = f"{text} {item.marker} {item.text}".lstrip(), count + 1
    left = len(passage.items) - count
    return text if count else "", f"{counted(left, 'more item')} not shown" if left else ""


def _findings(said: list[str], room: int) -> str:
    """The first that stand together."""
    runs = groupby(said, key=lambda sentence: claim_of(sentence) == "finding")
    return _fitting(next((run for is_finding, run in runs if is_finding), ()), room)


def _fitting(said: Iterable[str], room: int) -> str:
    """Whole sentences from the start. One that introduces something is not whole without it."""
    text = ""
    for sentence in said:
        if sentence.endswith(":") or is_an_offer(sentence) or len(text) + len(sentence) > room:
            break
        is_unended = text and not re.search(r"[.!?。！？]\W*$", text)  # as a list's item or a title is
        text = f"{text}{SKIP if is_unended else ' '}{sentence}".lstrip()
    return text


def _ago(turns: int) -> str:
    return f"{counted(turns, 'turn')} ago" if turns else ""


def _fact(kind: str, text: str, reply: Reply, worth: float, label: str = "", aside: str = "") -> Fact:
    place = reply.text.replace("**", "").find(text[-20:])
    order = reply.turn + 0.5 + (reply.step + place / 10_000) / 1e7
    return Fact(
        kind, folded(text), "agent", reply.line, text, worth, label=label, aside=aside, quoted=True, order=order
    )
