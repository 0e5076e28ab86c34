"""A model nominates, the transcript proves: a quote counts only where the user typed it."""

import re
from functools import lru_cache

from msgspec.structs import replace

from compactor.core.dialogue import Lists
from compactor.select.sentences import Sentence, Turn, Verdict

_SHORTEST_PART = 8  # letters; a shorter quote must be a whole sentence
_ELLIPSIS = re.compile(r"…|\.{3}")


def apply_lists(lists: Lists, turns: list[Turn]) -> None:
    """What they name lasts. Of the messages that the model read, the rest is passing unless it is plainly a rule."""
    named = _named(lists, turns)
    for turn in turns if _covers(lists, named) else ():
        for sentence in turn.sentences if _is_read_for(turn, lists) else ():
            if sentence.judged_by == "classifier" and not sentence.is_plain_rule and sentence.verdict != "pasted":
                sentence.verdict, sentence.judged_by = "passing", lists.source
    for sentence, verdict in named.items():
        if sentence.verdict != "rule" or sentence.judged_by == "classifier":  # once listed as a rule, it stays one
            sentence.verdict, sentence.judged_by = verdict, lists.source


def retire_lifted(lists: Lists, turns: list[Turn]) -> None:
    """Only the user can lift a rule, so they must have said something after they last stated it."""
    confirmed = _named(lists, turns) if lists.lifted else {}
    for quoted in (sentence for quote in lists.lifted for sentence in _quoted(quote, lists, turns)):
        sentence = quoted.repeats or quoted
        if quoted not in confirmed and max([sentence.turn, *sentence.repeated_in]) < lists.last_turn:
            sentence.retired = sentence.retired or f"no longer applies, by the {lists.source}"


def uncovered(turns: list[Turn], every: list[Lists]) -> list[Turn]:
    """The turns that no summariser's lists cover, and that no judge has answered on."""
    covering = [lists for lists in every if lists.source == "judge" or _covers(lists, _named(lists, turns))]
    return [turn for turn in turns if not any(_is_read_for(turn, lists) for lists in covering)]


def still_needed(every: list[Lists], turns: list[Turn]) -> list[Lists]:
    """Without the quotes that these turns do not hold, or that an earlier list has named."""
    seen: set[tuple[str, Sentence]] = set()

    def news(name: str, quotes: list[str], lists: Lists) -> list[str]:
        found = {quote: {(name, sentence) for sentence in _quoted(quote, lists, turns)} - seen for quote in quotes}
        seen.update(*found.values() if name != "lifted" else ())
        return [quote for quote in found if found[quote]]

    needed = []
    for lists in every:
        fields = {name: news(name, getattr(lists, name), lists) for name in ("rules", "settled", "lifted")}
        if any(fields.values()) or lists is every[-1] or any(_is_read_for(turn, lists) for turn in turns):
            needed.append(replace(lists, are_complete=_covers(lists, _named(lists, turns)), **fields))
    return needed


def _named(lists: Lists, turns: list[Turn]) -> dict[Sentence, Verdict]:
    quotes: list[tuple[list[str], Verdict]] = [(lists.settled, "settled"), (lists.rules, "rule")]
    return {s: verdict for listed, verdict in quotes for quote in listed for s in _quoted(quote, lists, turns)}


def _covers(lists: Lists, named: dict[Sentence, Verdict]) -> bool:
    """If no quote is found, the model has paraphrased or translated, and its silence proves nothing."""
    return lists.are_complete and (bool(named) or not (lists.rules or lists.settled))


def _is_read_for(turn: Turn, lists: Lists) -> bool:
    return lists.first_turn <= turn.number <= lists.last_turn


def _quoted(quote: str, lists: Lists, turns: list[Turn]) -> list[Sentence]:
    """The sentences that hold the quote, in the newest message that does. One that it quotes whole goes first."""
    parts = [part for part in map(_letters, _ELLIPSIS.split(quote)) if part]
    in_part: list[Sentence] = []
    for turn in reversed(turns) if parts else ():
        if turn.number > lists.last_turn or parts[0] not in _letters(turn.text):
            continue
        found = _holders(parts, turn)
        if found and "".join(_letters(sentence.text) for sentence in found) == "".join(parts):
            return found
        in_part = in_part or found
    return in_part if sum(map(len, parts)) >= _SHORTEST_PART else []


def _holders(parts: list[str], turn: Turn) -> list[Sentence]:
    """The typed sentences that the parts overlap. They are sought in the whole message, with its list numbers."""
    spans, position, text = [], 0, _letters(turn.text)
    for sentence in turn.sentences:
        start = text.find(_letters(sentence.text), position)
        position = start + len(_letters(sentence.text))
        spans.append((sentence, start, position))
    found: list[Sentence] = []
    end = 0
    for part in parts:
        if (start := text.find(part, end)) < 0:
            return []
        end = start + len(part)
        found += [sentence for sentence, first, last in spans if first < end and start < last and sentence not in found]
    return [sentence for sentence in found if not sentence.scores.is_surely_pasted]


@lru_cache(maxsize=2048)
def _letters(text: str) -> str:
    """Models change case, spacing, quotation marks and emphasis, so only letters and digits are compared."""
    return re.sub(r"[\W_]+", "", text.casefold())
