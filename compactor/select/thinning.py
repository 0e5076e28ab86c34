"""Dropping the messages that can no longer yield a fact, so that a dialogue stays small however long it runs."""

from msgspec.structs import replace

from compactor.core.dialogue import Dialogue
from compactor.gather.context import Session
from compactor.select.endings import reply_needed
from compactor.select.goal import goal_turns
from compactor.select.lists import still_needed
from compactor.select.sentences import Sentence, Turn
from compactor.select.verdicts import judged_turns

_RECENT = 40  # turns that are kept whatever they say
_MOST_LASTING, _MOST_REMARKS = 150, 60  # older turns


def thinned(dialogue: Dialogue, session: Session) -> Dialogue:
    """Messages go whole or stay whole, since a sentence is judged by its neighbours."""
    turns = judged_turns(dialogue)
    older = sorted(turns[:-_RECENT], key=_claim, reverse=True)
    lasting = [turn for turn in older if _claim(turn) >= 1]
    remarks = [turn for turn in older if 0 < _claim(turn) < 1]
    goals = goal_turns(turns, dialogue.replies)
    wanted = {*lasting[:_MOST_LASTING], *remarks[:_MOST_REMARKS], *goals, *turns[-_RECENT:]}
    kept = [turn for turn in turns if turn in wanted]
    dropped = [sentence for turn in lasting if turn not in wanted for sentence in turn.sentences]
    return replace(
        dialogue,
        utterances=[replace(turn.utterance, reply_to=reply_needed(turn)) for turn in kept],
        lists=still_needed(dialogue.lists, kept),
        rules_dropped=dialogue.rules_dropped + sum(s.verdict == "rule" and not s.retired for s in dropped),
    )


def _claim(turn: Turn) -> float:
    return max(map(_sentence_claim, turn.sentences), default=0)


def _sentence_claim(sentence: Sentence) -> float:
    if sentence.revises:
        return 4  # without it, a rule that it lifted would come back
    if sentence.retired:
        return 0
    if sentence.lasts:
        return 1 + (sentence.verdict == "rule") + (sentence.is_plain_rule or sentence.judged_by != "classifier")
    return min(sentence.scores.value, 0.9) if sentence.verdict == "remark" else 0
