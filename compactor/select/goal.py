"""The goal: the user's latest request, and the earlier one that governs the work in hand."""

from itertools import islice
from math import log1p
from typing import NamedTuple

from compactor.core.dialogue import Assignment, Reply
from compactor.core.facts import Fact
from compactor.gather.context import Session, fade
from compactor.select.roles import is_routine, role_of
from compactor.select.sentences import Sentence, Turn
from compactor.text.sentences import share_of, shorten, topic_words
from compactor.text.strings import cut, one_line

_FULL, _BRIEF = 400, 200
_ON_TOPIC = 0.25  # the share of a request's words that the latest work must still be using
_RECENT = 40  # turns
_FOLLOW_UPS = 5  # turns, not counting nods and rules


class Position(NamedTuple):
    """Where the conversation stands."""

    turn: int
    compactions: int
    origin: int = 0  # the turn that brought up the work in hand


def position_of(turns: list[Turn], replies: list[Reply], session: Session) -> Position:
    """A turn brought up the work in hand if the words that it was first to use are the words in use now."""
    turns = _recent(turns)
    traces = [reply.text for reply in replies[-8:]] + [name for turn in turns[-3:] for name in turn.utterance.files]
    current = topic_words(" ".join([*traces, *map(_subject, turns[-1:])]))
    claims: list[tuple[float, int]] = []
    known: set[str] = set()
    for turn in turns[:-1]:
        words = topic_words(_subject(turn))
        brought = (words - known) & current
        known |= words
        if brought and is_new_request(turn) and share_of(words, current) >= _ON_TOPIC:
            age = fade(session.compactions - turn.utterance.compactions, 3)
            fit = len(brought) ** 0.5 * share_of(words, current)
            claims.append((fit * (0.3 + log1p(_work(turn, turns))) * age, turn.number))
    return Position(session.turn, session.compactions, max(claims, default=(0, 0))[1])


def goal_turns(turns: list[Turn], now: Position) -> list[Turn]:
    """The governing turn, if there is one, and then the latest."""
    turns = _recent(turns)
    latest = next((turn for turn in reversed(turns) if turn.utterance.channel != "answer"), None)
    if latest is None:
        return []
    earlier = [turn for turn in turns if turn.number < latest.number]
    if not is_new_request(latest):  # a nod, a question or a correction: the request before it goes on
        telling = [turn for turn in earlier if not is_routine(_own_words(turn))][-_FOLLOW_UPS:]
        if before := next((turn for turn in reversed(telling) if is_new_request(turn)), None):
            return [before, latest]
    for origin in (turn for turn in earlier if turn.number == now.origin):
        since = [turn for turn in turns if turn.number > origin.number and is_new_request(turn)]
        words = topic_words(_subject(origin))
        if all(words & topic_words(_subject(turn)) for turn in since[-2:]):
            return [origin, latest]
    return [latest]


def _recent(turns: list[Turn]) -> list[Turn]:
    """The last few, and the request before them if they hold none."""
    recent = turns[-_RECENT:]
    if any(map(is_new_request, recent)):
        return recent
    return [*islice(filter(is_new_request, reversed(turns[:-_RECENT])), 1), *recent]


def _subject(turn: Turn) -> str:
    return " ".join(
        [turn.command, *(sentence.text for sentence in turn.sentences[:8]), turn.aside.text if turn.aside else ""]
    )


def _own_words(turn: Turn) -> str:
    return " ".join(
        [turn.command, *(sentence.text for sentence in turn.sentences if sentence.verdict != "rule")]
    ).strip()


def _work(turn: Turn, turns: list[Turn]) -> float:
    """What the agent did for this turn, and for the nods and asides that followed it."""
    work = 0.0
    for later in turns:
        if later.number > turn.number and is_new_request(later):
            break
        if later.number >= turn.number:
            work += later.utterance.edits + later.utterance.calls / 8
    return work


def is_new_request(turn: Turn) -> bool:
    if turn.utterance.channel == "command":
        return True
    if turn.utterance.channel != "prompt" or turn.offer:
        return False
    roles = {role_of(sentence.text) for sentence in turn.sentences if sentence.verdict != "rule"}
    if "request" in roles or "errand" in roles:
        least_words = 2
    elif turn.number == 1:
        least_words = 0
    elif "complaint" in roles or turn.utterance.edits:
        least_words = 4
    else:
        return False
    text = _own_words(turn)
    return not is_routine(text) and len(topic_words(text)) >= least_words


def goal_sentences(turn: Turn) -> list[Sentence]:
    """Without its rules and choices, unless it is nothing else. A long message gives its start and its asks."""
    own = [
        s
        for s in turn.sentences
        if not _has_its_own_section(s) and not s.retired and s.verdict != "pasted" and not s.text.startswith("#")
    ]
    if all(role_of(sentence.text) == "filler" for sentence in own):
        own = turn.sentences
    chosen: list[Sentence] = []
    for sentence in sorted(
        own, key=lambda s: s is not own[0] and role_of(s.text) not in ("request", "errand", "question")
    ):
        if not chosen or sum(len(s.text) for s in chosen) + len(sentence.text) <= _FULL:
            chosen.append(sentence)
    return chosen


def _has_its_own_section(sentence: Sentence) -> bool:
    return sentence.lasts


def goal_label(turn: Turn, turns: list[Turn], is_latest: bool, is_answered: bool) -> str:
    """An earlier request is still open while the user only nods it on, or answers the agent's questions."""
    if is_latest:
        return "Latest, answered, user to speak" if is_answered else "Latest, open"
    following = next(later for later in turns if later.number > turn.number)
    goes_on = (
        following.offer or (following.utterance.about and not following.command) or is_routine(_own_words(following))
    )
    return "Earlier, answered" if turn.utterance.is_answered and not goes_on else "Earlier"


def goal_fact(turn: Turn, label: str, is_latest: bool) -> Fact:
    chosen = goal_sentences(turn)
    text = turn.quote(chosen) if chosen else ""
    aside = str(turn.aside or "")
    if turn.command:
        text, aside = (text, f"to {turn.command}") if text else (turn.command, "")
    key = f"{turn.command} {turn.utterance.text} {aside}"
    fact = Fact(
        "goal", key, "user", turn.utterance.line, shorten(text, _FULL + 20), 1 if is_latest else 0.9,
        brief=shorten(text, _BRIEF), label=label, aside=aside, quoted=True, order=turn.number,
    )  # fmt: skip
    if not text:
        fact.owner, fact.text, fact.aside = "tool", cut(one_line(turn.pasted[:1000]), 200), "pasted by the user"
    return fact


def assignment_fact(assignment: Assignment) -> Fact:
    text, owner = assignment.text, assignment.owner
    label = "Set as the goal" if owner == "user" else "Brief from the parent agent"
    return Fact("goal", text, owner, assignment.line, text, 1, shorten(text, 400), label=label, quoted=True)
