"""The goal: the user's latest request, and the earlier one that governs the work in hand."""

from collections import Counter
from math import log1p

from compactor.facts import Fact
from compactor.gather.context import fade
from compactor.gather.dialogue import Reply, Sentence, Turn
from compactor.gather.prose.sentences import shorten, topic_words
from compactor.gather.prose.speech import is_routine

_FULL, _BRIEF = 450, 220
_ON_TOPIC = 0.3


def goal_turns(turns: list[Turn], replies: list[Reply]) -> list[Turn]:
    """The governing turn, if the latest does not stand alone, and then the latest."""
    if not turns:
        return []
    latest = turns[-1]
    words = {turn.number: topic_words(_subject(turn)) for turn in turns}
    recent = topic_words(" ".join([*(reply.text for reply in replies[-8:]), *_traces(turns[-3:])]))
    spread = Counter(word for found in words.values() for word in found)

    def relevance(turn: Turn) -> float:
        own = words[turn.number]
        weight = {word: 1 / spread[word] ** 0.5 for word in own}
        return sum(weight[word] for word in own & recent) / (sum(weight.values()) + 0.5)

    def claim(turn: Turn) -> float:
        substance = min(1, len(words[turn.number]) / 8) if not turn.command else 1
        asks = 1 if turn.command or any(s.role in ("request", "complaint") for s in turn.sentences) else 0.6
        opens = 1.5 if turn.number == 1 else 1
        age = fade(latest.number - turn.number, 15) * fade(latest.compactions - turn.compactions, 2)
        return relevance(turn) * substance * asks * opens * age * (0.5 + log1p(_work(turn, turns)))

    earlier = [turn for turn in turns[:-1] if not is_routine(_subject(turn)) and turn.channel != "answer"]
    on_topic = [turn for turn in earlier if relevance(turn) >= _ON_TOPIC or not _has_moved_on(turn, turns)]
    governing = max(on_topic, key=claim, default=None)
    return [governing, latest] if governing else [latest]


def _subject(turn: Turn) -> str:
    return " ".join([turn.command, *(sentence.text for sentence in turn.sentences[:6]), turn.about])


def _traces(turns: list[Turn]) -> list[str]:
    return [trace for turn in turns for trace in turn.files] + [_subject(turns[-1])]


def _work(turn: Turn, turns: list[Turn]) -> float:
    """What the agent did for this turn, and for the nods and asides that followed it."""
    work = 0.0
    for later in turns[turns.index(turn) :]:
        if later is not turn and _is_new_request(later):
            break
        work += later.edits + later.calls / 8
    return work


def _is_new_request(turn: Turn) -> bool:
    own = " ".join(sentence.text for sentence in turn.sentences if sentence.role != "rule")
    return turn.channel in ("prompt", "command") and not is_routine(own) and len(topic_words(own)) >= 3


def _has_moved_on(turn: Turn, turns: list[Turn]) -> bool:
    return any(later.number > turn.number and _is_new_request(later) for later in turns)


def goal_sentences(turn: Turn) -> list[Sentence]:
    """Rules have their own section, unless the request is nothing else. A long message gives its start and its asks."""
    own = [s for s in turn.sentences if s.role != "rule" and not s.text.startswith("#")]
    if all(sentence.role == "filler" for sentence in own):
        own = turn.sentences
    chosen, size = [], 0
    for sentence in sorted(own, key=lambda s: s is not own[0] and s.role not in ("request", "question")):
        if not chosen or size + len(sentence.text) <= _FULL:
            chosen.append(sentence)
            size += len(sentence.text)
    return sorted(chosen, key=lambda sentence: sentence.place)


def goal_fact(turn: Turn, is_latest: bool) -> Fact:
    text = _quote(goal_sentences(turn), turn.sentences)
    state = "answered, user's turn" if turn.is_answered else "open"
    label = f"Latest, {state}" if is_latest else "Earlier"
    aside = turn.about
    if turn.command:
        text, aside = (text, f"to {turn.command}") if text else (turn.command, "")
    fact = Fact(
        "goal", f"{text} {aside}", "user", turn.line, shorten(text, _FULL), 1 if is_latest else 0.9,
        brief=shorten(text, _BRIEF), label=label, aside=aside, quoted=True, order=turn.number,
    )  # fmt: skip
    if not text:
        fact.owner, fact.text, fact.aside = "tool", turn.pasted, "pasted by the user"
    return fact


def _quote(chosen: list[Sentence], whole: list[Sentence]) -> str:
    text = ""
    for before, sentence in zip([None, *chosen], chosen, strict=False):
        gap = "" if before is None else " " if sentence.place == before.place + 1 else " … "
        text += gap + sentence.text
    is_cut = any(s.place > chosen[-1].place and s.role != "rule" for s in whole) if chosen else False
    return f"{text} …" if is_cut else text
