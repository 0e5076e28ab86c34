"""A judge's answers as they are kept outside a dialogue, and how they find their messages again."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec.structs import replace

from compactor.core.dialogue import Dialogue, Lists, Utterance
from compactor.core.snapshot import JudgeAnswer


def answers_in(dialogue: Dialogue) -> list[JudgeAnswer]:
    return [as_answer(lists, dialogue) for lists in dialogue.lists if lists.source == "judge"]


def as_answer(lists: Lists, dialogue: Dialogue) -> JudgeAnswer:
    read = (utterance for utterance in dialogue.utterances if lists.first_turn <= utterance.turn <= lists.last_turn)
    return JudgeAnswer(
        first_turn=lists.first_turn,
        last_turn=lists.last_turn,
        messages={str(utterance.turn): _digest(utterance) for utterance in read},
        rules=lists.rules,
        settled=lists.settled,
        lifted=lists.lifted,
        are_complete=lists.are_complete,
    )


def with_answers(dialogue: Dialogue, answers: Iterable[JudgeAnswer] | None) -> Dialogue:
    """With these in place of any answers that it holds. None leaves it as it is."""
    if answers is None:
        return dialogue
    digests = {utterance.turn: _digest(utterance) for utterance in dialogue.utterances}
    judged = filter(None, (_as_lists(answer, digests) for answer in answers))
    every = [*(lists for lists in dialogue.lists if lists.source != "judge"), *judged]
    return replace(dialogue, lists=sorted(every, key=lambda lists: lists.last_turn))


def _as_lists(answer: JudgeAnswer, digests: dict[int, str]) -> Lists | None:
    """After a rewind, other messages have the same turns. An answer holds only up to the first of those."""
    read = [turn for turn in digests if answer.first_turn <= turn <= answer.last_turn]
    differing = (turn for turn in read if answer.messages.get(str(turn), digests[turn]) != digests[turn])
    last_turn = min(answer.last_turn, max(digests, default=0), *(turn - 1 for turn in differing))
    if last_turn < answer.first_turn:
        return None
    lifted = answer.lifted if last_turn == answer.last_turn else []  # the words that lifted them may be undone
    return Lists("judge", answer.first_turn, last_turn, answer.rules, answer.settled, lifted, answer.are_complete)


def _digest(utterance: Utterance) -> str:
    return sha256(utterance.text.encode(errors="replace")).hexdigest()[:8]
