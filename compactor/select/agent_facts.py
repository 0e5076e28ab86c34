"""The agent's own words: its last message while that stands, and the choices that it gave a reason for."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from compactor.core.dialogue import Reply
from compactor.core.facts import Fact
from compactor.gather.context import Session, fade
from compactor.select.agent_cues import Claim, claim_of, gives_a_reason, goes_on, heads_a_proposal, heads_open_work
from compactor.select.sentences import Turn
from compactor.text.markdown import Line, markdown_lines
from compactor.text.sentences import folded, sentences, share_of, topic_words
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
    last_word = next((reply for reply in standing if any(_report(reply))), None)

    older = (fact for reply in newest_first if reply is not last_word for fact in _overtaken(reply, session))
    yield from islice(older, _MOST_OLD_MESSAGES)
    if last_word:
        yield from _report(last_word)
    if standing and standing[0].turn == session.turn:
        yield from _open_ends(standing[0], session)
    yield from islice(_choices(newest_first, session), _MOST_CHOICES)


def _stands(reply: Reply, turns: list[Turn], session: Session) -> bool:
    """Later edits overtake a message. So does any work on the user's next one."""
    since = [turn.utterance for turn in turns if turn.number >= reply.turn]
    if reply.turn < session.turn:
        return reply.is_final and reply.step == session.step - 1
    return session.step - reply.step <= _FRESH and sum(said.edits for said in since) <= reply.edits


def _report(reply: Reply) -> Iterator[Fact]:
    """How the message opens, which is where an agent puts its result."""
    room = _LONGEST
    for passage in _passages(reply.text):
        if heads_open_work(passage.heading) or heads_a_proposal(passage.heading):
            continue
        if passage.items:
            text, aside = _listed(passage, room)
        else:
            text, aside = _run_of(passage.sentences, ("finding", "cause"), room), ""
        if len(topic_words(text)) >= (2 if reply.is_final else 6):
            yield _fact("note", text, reply, 0.45 * room / _LONGEST, aside=aside)
            room -= len(text)
        if room < _LONGEST / 3 or (passage.items and (aside or not text)):
            return


def _open_ends(reply: Reply, session: Session) -> Iterator[Fact]:
    """What the very last message leaves undone, proposes or asks."""
    passages = _passages(reply.text)
    said = [sentence for passage in passages for sentence in passage.sentences]
    if not reply.is_final or goes_on(reply.text):
        steps = [sentence for sentence in said if claim_of(sentence) == "narration" and len(topic_words(sentence)) > 2]
        if steps and session.step - reply.step <= 3:
            yield _fact("note", steps[-1], reply, 0.4, label="Was about to")
        return
    undone = [sentence for sentence in said if claim_of(sentence) == "left open"]
    for passage in passages:
        is_open = heads_open_work(passage.heading)
        undone += [item.text for item in passage.items if item.is_ticked is False or (is_open and not item.is_ticked)]
        if passage.items and not is_open and heads_a_proposal(passage.heading):
            text, aside = _listed(passage, _LONGEST)
            if text:
                yield _fact("note", text, reply, 0.4, label="Proposed, not yet accepted", aside=aside)
    for text in undone[:_MOST_TASKS]:
        yield _fact("task", text, reply, 0.45)
    if question := _run_of(said[-3:], ("question",), _LONGEST):
        yield _fact("note", question, reply, 0.5, label="Asked the user")


def _choices(newest_first: list[Reply], session: Session) -> Iterator[Fact]:
    """Of two on one subject, the later holds."""
    later: list[frozenset[str]] = []
    for reply in newest_first:
        for sentence in reversed(_prose(reply.text)) if gives_a_reason(reply.text) else ():
            if len(sentence) > _LONGEST or not gives_a_reason(sentence) or claim_of(sentence) != "choice":
                continue
            words, age = topic_words(sentence), session.turn - reply.turn
            if not any(share_of(words, other) > 0.4 for other in later):
                yield _fact("decision", sentence, reply, 0.4 * fade(age, 20), label="The agent", aside=_ago(age))
            later.append(words)


def _overtaken(reply: Reply, session: Session) -> Iterator[Fact]:
    age = session.turn - reply.turn
    text = _run_of(_prose(reply.text), ("finding", "cause"), _LONGEST)
    if len(topic_words(text)) >= (2 if reply.is_final else 4):
        fact = _fact("note", text, reply, 0.25 * fade(age, 20), aside=_ago(age))
        fact.minor = "later work may have overtaken it"
        yield fact


def _passages(markdown: str) -> list[Passage]:
    found: list[Passage] = []
    for line in markdown_lines(markdown):
        if line.is_heading or line.is_nested:
            continue
        if not line.marker:
            found.append(Passage(list(sentences(line.text)), [], line.under))
        elif found and found[-1].heading == line.under and found[-1].items:
            found[-1].items.append(line)
        else:
            found.append(Passage([], [line], line.under))
    return found


def _prose(markdown: str) -> list[str]:
    """Its sentences outside code, headings and tables. This is much cheaper than parsing it."""
    rows = "".join(markdown.split("```")[::2]).replace("**", "").split("\n")
    return [sentence for row in rows if not row.startswith(("#", "|")) for sentence in sentences(row)]


def _run_of(said: list[str], claims: tuple[Claim, ...], room: int) -> str:
    """The first sentences of those kinds that stand together and fit. One that introduces something is not whole."""
    run: list[str] = []
    for sentence in said:
        if claim_of(sentence) in claims and not sentence.endswith(":") and len(" ".join([*run, sentence])) <= room:
            run.append(sentence)
        elif run:
            break
    return " ".join(run)


def _listed(passage: Passage, room: int) -> tuple[str, str]:
    """As many whole items as fit, and a note if there are more."""
    text = passage.heading if passage.items[0].marker != "|" else ""
    count = 0
    for item in passage.items:
        if item.marker == "|" or item.text.endswith(":") or len(text) + len(item.text) > room:
            break
        text, count = f"{text} {item.marker} {item.text}".lstrip(), count + 1
    left = len(passage.items) - count
    return text if count else "", f"{counted(left, 'more item')} not shown" if left else ""


def _ago(turns: int) -> str:
    return f"{counted(turns, 'turn')} ago" if turns else ""


def _fact(kind: str, text: str, reply: Reply, worth: float, label: str = "", aside: str = "") -> Fact:
    place = reply.text.replace("**", "").find(text[-20:])
    order = reply.turn + 0.5 + (reply.step + place / 10_000) / 1e7
    return Fact(
        kind, folded(text), "agent", reply.line, text, worth, label=label, aside=aside, quoted=True, order=order
    )
