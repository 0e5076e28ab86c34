"""Which of the user's sentences last. The classifier judges first, a model's lists overrule it, and later words win."""

from collections import deque
from collections.abc import Iterable

from compactor.core.dialogue import Dialogue
from compactor.select.classifier import scores_of
from compactor.select.lists import apply_lists, retire_lifted
from compactor.select.offers import assents
from compactor.select.revisions import Reviser
from compactor.select.roles import is_a_job, is_routine, role_of
from compactor.select.sentences import Scores, Sentence, Turn, Verdict
from compactor.select.wording import (
    hints_at_a_choice,
    hints_at_a_rule,
    is_a_programs_message,
    is_a_quotation,
    is_for_now,
    is_hedged,
    is_plain_rule,
    is_question,
    is_worded_as,
    mark_lead_ins,
    points_elsewhere,
    says_little_alone,
)
from compactor.text.sentences import has_negation, topic_words

# The scores from which the classifier's word is taken, for a sentence of 100 characters. A longer one takes more
# room, so it must be likelier. docs/measurements.md says what they give.
RULE, SETTLED, REMARK = 0.025, 0.7, 0.28
MAYBE_PASTE, PASTE = 0.35, 0.6
DOUBT = 2  # times REMARK, for words that say little or were acted on
SUSPECT = 0.35  # the least chance of lasting for a question, a finished order, or words beside a paste
HINTED = 0.06  # the least score as a rule of a sentence whose words hint at one
_SHARE_WITH_A_CUE = 0.6  # of REMARK; telling words make up the rest
_QUOTABLE = 3  # the agent's last answers
_SHORTEST_ECHO = 25  # characters; anyone might say a shorter sentence


def judged_turns(dialogue: Dialogue) -> list[Turn]:
    turns: list[Turn] = []
    for turn in map(Turn, dialogue.utterances):
        _mark_echoes(turn, turns)
        turns.append(_classified(turn))
    if dialogue.lists and dialogue.lists[-1].are_complete:
        _leave_to_the_next_list(turn for turn in turns if turn.number > dialogue.lists[-1].last_turn)
    for lists in dialogue.lists:
        apply_lists(lists, turns)

    reviser = Reviser()
    waiting = deque(sorted(dialogue.lists, key=lambda lists: lists.last_turn))
    for turn in turns:
        while waiting and waiting[0].last_turn < turn.number:
            retire_lifted(waiting.popleft(), turns)
        reviser.add(turn)
    for lists in waiting:
        retire_lifted(lists, turns)
    return turns


def _mark_echoes(turn: Turn, earlier: list[Turn]) -> None:
    """People paste the agent's words in order to question them. One sentence that is sent alone picks an option."""
    if len(turn.sentences) < 2:
        return
    replies = _bare("\n".join(other.utterance.reply_to for other in [*earlier[1 - _QUOTABLE :], turn]))
    for sentence in turn.sentences:
        if len(text := _bare(sentence.text)) >= _SHORTEST_ECHO and text in replies:
            sentence.is_echo = not any(sentence.text in other.text for other in earlier)


def _bare(markdown: str) -> str:
    """As it is copied from the screen."""
    return markdown.replace("*", "").replace("`", "").strip('"“”')


def _leave_to_the_next_list(turns: Iterable[Turn]) -> None:
    """A better judge will read these, and until then the host's summary has them. So a guess is only a remark."""
    for sentence in (sentence for turn in turns for sentence in turn.sentences):
        if sentence.verdict == "rule" and not (sentence.is_plain_rule or sentence.is_worded_as_rule):
            sentence.verdict = "remark"


def _classified(turn: Turn) -> Turn:
    mark_lead_ins(turn)
    for sentence, scores in zip(turn.sentences, scores_of(turn), strict=True):
        scores = Scores(paste=1) if sentence.is_echo else scores
        sentence.scores = scores._replace(rule=max(scores.rule, HINTED)) if hints_at_a_rule(sentence) else scores
        may_bind = not (turn.command or sentence.lead_in)  # a command's arguments are for that one run
        sentence.is_plain_rule = may_bind and not scores.is_surely_pasted and is_plain_rule(sentence)
        sentence.verdict = "rule" if sentence.is_plain_rule else _by_scores(sentence, turn)
        if sentence.lasts and not may_bind:
            sentence.verdict = "remark"
    if turn.sentences and not (turn.sentences[0].lasts or turn.sentences[0].is_echo) and _chooses(turn):
        turn.sentences[0].verdict = "settled"
    return turn


def _by_scores(sentence: Sentence, turn: Turn) -> Verdict:
    scores = sentence.scores
    if scores.paste >= MAYBE_PASTE or sentence.text.startswith("#"):
        return "pasted" if scores.paste >= PASTE else "passing"
    size = max(len(sentence.text), 40) / 100
    least = REMARK * size**0.5
    if scores.value < _SHARE_WITH_A_CUE * least or is_a_programs_message(sentence) or is_a_quotation(sentence):
        return "passing"
    if _lacks_its_referent(sentence, turn):
        return "passing"
    if not _may_be_spent(sentence, turn) and (verdict := _lasting_verdict(sentence, size)):
        return verdict
    if scores.lasting < SUSPECT and _is_suspect(sentence, turn):
        return "passing"
    return "remark" if scores.value >= least * (DOUBT if _is_doubtful(sentence, turn) else 1) else "passing"


def _lasting_verdict(sentence: Sentence, size: float) -> Verdict | None:
    """Rules and facts are hard to tell apart, so being either counts for more than being a rule."""
    scores = sentence.scores
    if scores.rule * scores.lasting**2 >= RULE * size or sentence.is_worded_as_rule:
        return "rule"
    return "settled" if scores.lasting >= SETTLED or is_worded_as(sentence, "settled") else None


def _may_be_spent(sentence: Sentence, turn: Turn) -> bool:
    """It may still be kept, but not as something that binds."""
    if sentence.is_worded_as_rule or is_worded_as(sentence, "settled"):
        return is_question(sentence) or is_for_now(sentence)
    if is_question(sentence) or is_for_now(sentence) or len(topic_words(sentence.text)) < 2:
        return True
    return (_was_carried_out(sentence, turn) and not hints_at_a_choice(sentence)) or _is_doubtful(sentence, turn)


def _is_suspect(sentence: Sentence, turn: Turn) -> bool:
    """With no telling words few of these last, and a finished order would read as work that is still to do."""
    if hints_at_a_rule(sentence) or hints_at_a_choice(sentence):
        return False
    is_spent = _was_carried_out(sentence, turn) and not has_negation(sentence.text)
    return is_spent or is_question(sentence) or bool(turn.pasted)


def _is_doubtful(sentence: Sentence, turn: Turn) -> bool:
    """With no telling words, it says little alone, or the agent has acted on it and the work now shows it."""
    if hints_at_a_rule(sentence) or hints_at_a_choice(sentence):
        return is_question(sentence)
    was_acted_on = turn.utterance.edits or _was_carried_out(sentence, turn)
    return bool(is_question(sentence) or was_acted_on or says_little_alone(sentence))


def _was_carried_out(sentence: Sentence, turn: Turn) -> bool:
    """It orders or suggests some work, and the agent then worked."""
    return turn.utterance.calls > 0 and (is_hedged(sentence) or role_of(sentence.text) not in ("statement", "question"))


def _lacks_its_referent(sentence: Sentence, turn: Turn) -> bool:
    """It has no words, answers a numbered question, or opens with an "it" that not even the agent's question names."""
    if sentence.is_item and assents(sentence.text) and len(topic_words(sentence.text)) < 4:
        return True
    if sentence is turn.sentences[0] and points_elsewhere(sentence) and not sentence.is_worded_as_rule:
        return len(topic_words(f"{sentence.text} {turn.aside.text if turn.aside else ''}")) < 3
    return not any(map(str.isalnum, sentence.text))


def _chooses(turn: Turn) -> bool:
    """It answers a question tool, or picks an option that is a way of doing things and not the next job."""
    if turn.command or is_question(turn.sentences[0]) or is_for_now(turn.sentences[0]):
        return False
    if question := turn.utterance.about:
        says_something = assents(turn.typed) or not is_routine(turn.typed) or len(turn.typed.split()) < 3
        return len(turn.typed) < 120 and says_something and not is_routine(question)
    return bool(turn.option) and not is_a_job(turn.option.lstrip("0123456789.) ")) and not is_routine(turn.option)
