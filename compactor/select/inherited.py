"""Facts from before the conversation was cleared. The user's later words win over these as over any others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from compactor.core.dialogue import Dialogue, Lists, Utterance
from compactor.core.facts import Fact
from compactor.select.verdicts import judged_turns

_MARK = "from before /clear"
_TURN = -1  # the first is 1, so that a "scratch that" in it takes back none of these


def inherited_facts(inherited: Sequence[Fact], dialogue: Dialogue) -> Iterator[Fact]:
    """As they stand after the dialogue, and ahead of its own facts in their sections."""
    lasting = [fact for fact in inherited if fact.owner == "user" and fact.kind in ("constraint", "decision")]
    revisions = dict(_revisions(lasting, dialogue)) if lasting and dialogue.utterances else {}
    for order, fact in enumerate(inherited, -len(inherited)):
        retired, later = revisions.get(fact.id, ("", ""))
        asides = [fact.aside, "" if _MARK in fact.aside else _MARK, later and f'later: "{later}"']
        yield replace(fact, order=order, aside="; ".join(filter(None, asides)), retired=retired)


def _revisions(lasting: list[Fact], dialogue: Dialogue) -> Iterator[tuple[str, tuple[str, str]]]:
    """By id: why each no longer holds, and any later words that bear on it. They are judged as if said first."""
    utterances = [Utterance(fact.text, 0, _TURN) for fact in lasting]
    lists = Lists("list", _TURN, _TURN, rules=[fact.text for fact in lasting])
    whole = structs.replace(dialogue, utterances=utterances + dialogue.utterances, lists=[lists, *dialogue.lists])
    for fact, turn in zip(lasting, judged_turns(whole), strict=False):
        retired = next(
            (sentence.retired for sentence in turn.sentences if sentence.retired and not sentence.repeats), ""
        )
        yield fact.id, (retired, next((sentence.later for sentence in turn.sentences if sentence.later), ""))
