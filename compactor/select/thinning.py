"""Dropping the messages that can no longer yield a fact, so that a dialogue stays small however long it runs."""

from msgspec.structs import replace

from compactor.core.dialogue import Dialogue
from compactor.gather.context import Session
from compactor.select.dialogue import Turn
from compactor.select.goal import goal_turns, position_of
from compactor.select.remarks import worths_of
from compactor.select.rules import rule_fact
from compactor.select.turns import read_turns

_RECENT = 40  # turns that are kept whatever they say
_MOST_OLDER, _MOST_WITHOUT_A_RULE = 150, 60
_WORTH_KEEPING = 0.1


def thinned(dialogue: Dialogue, session: Session) -> Dialogue:
    """Messages go whole or stay whole, since a sentence is judged by its neighbours."""
    turns = read_turns(dialogue)
    now = position_of(turns, dialogue.replies, session)
    said = [sentence for turn in turns for sentence in turn.sentences]
    claims = dict.fromkeys((turn.number for turn in turns), 0.0)
    for sentence, worth in zip(said, worths_of(said, now), strict=True):
        claim = 0 if sentence.retired else 1 + rule_fact(sentence).worth if sentence.role == "rule" else worth
        # Without the message that lifted it, a rule would come back.
        claims[sentence.turn] = max(claims[sentence.turn], 3 if sentence.revises else claim)
    claims |= {turn.number: 3 for turn in goal_turns(turns, now)}

    older = sorted(turns[:-_RECENT], key=lambda turn: -claims[turn.number])
    needed = [turn for turn in older[:_MOST_OLDER] if claims[turn.number] > 1]
    worthy = [turn for turn in older if _WORTH_KEEPING <= claims[turn.number] <= 1][:_MOST_WITHOUT_A_RULE]
    kept = sorted([*needed, *worthy, *turns[-_RECENT:]], key=lambda turn: turn.number)
    return replace(
        dialogue,
        utterances=[turn.utterance if turn.offer else replace(turn.utterance, reply_to="") for turn in kept],
        nominations=dialogue.nominations[-_MOST_OLDER:],
        rules_dropped=dialogue.rules_dropped + sum(map(_live_rules, older[_MOST_OLDER:])),
    )


def _live_rules(turn: Turn) -> int:
    return sum(sentence.role == "rule" and not sentence.retired for sentence in turn.sentences)
