"""From a user's message to a turn: their own sentences, each with its role and what it answers."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from compactor.core.dialogue import Dialogue, Utterance
from compactor.select.dialogue import Aside, Sentence, Turn
from compactor.select.offers import assents, offer_behind
from compactor.select.roles import classify, is_a_job, is_routine
from compactor.select.rule_cues import FIRM_RULE
from compactor.select.rules import nominate, reconcile
from compactor.text.cues import Cue, plain
from compactor.text.pastes import split_pasted
from compactor.text.sentences import SKIP, has_negation, pieces, shorten, topic_words
from compactor.text.strings import cut, one_line

_MOST_SENTENCES = 1000
_LONGEST_SENTENCE = 500
_FRAGMENT = 28  # bytes; a shorter sentence rarely stands alone

_HEADS_RULES = Cue(r"(?:rules|constraints|conventions|guidelines|from now on|remember)(?: \w+){0,3}\W*$")
_HEADS_BANS = Cue(r"(?:do not|never|avoid|not to do|must not|always|non-goals|don'?ts|off[- ]limits)(?: \w+){0,2}\W*$")
_HEADS_CONDITION = Cue("if, when, unless")
_CONTRADICTS = Cue(
    "not what, i (?:told|said|mean|meant|thought), why (?:do|did|are|would) (?:not )?you, you (?:did|have) not",
    sentence="(?:this|that)(?:'s| is) (?:not|wrong)",
)
_EXCEPTS = Cue(sentence="unless, except, only (?:if|when)")
_LEANS_BACK = Cue(
    r"(?:do|doing|touch|use|change|keep|leave) (?:that|it|them|those)(?! (?:\w+s|file|folder)\b)",
    sentence="if so, if not, otherwise",
)


def read_turns(dialogue: Dialogue) -> list[Turn]:
    """In order, so that a later word can retire a rule, and a list can name only what came before it."""
    turns: list[Turn] = []
    said: list[Sentence] = []
    nominations = deque(dialogue.nominations)
    for utterance in dialogue.utterances:
        while nominations and nominations[0].turn < utterance.turn:
            nominate(nominations.popleft().quote, said)
        turns.append(turn := _read_turn(utterance))
        for sentence in turn.sentences:
            reconcile(sentence, said)
            said.append(sentence)
    for nomination in nominations:
        nominate(nomination.quote, said)
    return turns


def _read_turn(utterance: Utterance) -> Turn:
    typed, pasted = split_pasted(utterance.text)
    sentences = _with_whole_rules(list(islice(_sentences(typed, utterance), _MOST_SENTENCES)))
    turn = Turn(utterance, sentences, cut(one_line(pasted[:1000]), 200))
    corrects = utterance.channel in ("queued", "feedback") or _contradicts(typed)
    complaints = {sentence.paragraph for sentence in turn.sentences if sentence.role == "complaint"}
    for sentence in turn.sentences:
        sentence.corrects = corrects
        if sentence.paragraph in complaints and sentence.role == "statement" and sentence.score < 0.4:
            sentence.role = "complaint"  # its details pass with it
    if turn.command:
        return turn
    if turn.pasted and len(topic_words(typed)) < 8:
        turn.aside = Aside("pasted", turn.pasted)
    elif turn.sentences:
        _attach_what_it_answers(turn, typed)
    return turn


def _contradicts(typed: str) -> bool:
    opens_against = re.match(r"(?i)\W*(?:\w+\W+)?(?:no|nope|actually|but|wait)\b", typed)
    return bool(opens_against) or _CONTRADICTS(plain(typed[:200]))


def _sentences(typed: str, said: Utterance) -> Iterator[Sentence]:
    place, heading = 0, ""
    for number, paragraph in enumerate(typed.split("\n\n")):
        for index, (text, gap, is_item) in enumerate(pieces(paragraph)):
            place += 1
            capped = cut(shorten(text, _LONGEST_SENTENCE), 3 * _LONGEST_SENTENCE)
            sentence = Sentence(capped, said, place, *classify(text), number, gap)
            if text.endswith(":") or text.startswith("#"):
                heading = text.lstrip("# ")
            elif is_item:
                _apply_heading(sentence, heading)
            elif index == 0:
                heading = ""
            yield sentence


def _apply_heading(item: Sentence, heading: str) -> None:
    """Under "Rules:" every item is one. Under "Do not:" it is one that is never shown without those words."""
    text = plain(heading)
    is_ban = _HEADS_BANS(text)
    needs_heading = is_ban and not (item.role == "rule" and has_negation(item.text))
    if is_ban or _HEADS_RULES(text):
        item.role, item.score = "rule", max(item.score, FIRM_RULE)
    if needs_heading or (item.role == "rule" and _HEADS_CONDITION(text)):
        item.text = shorten(heading, 100) + SKIP + item.text


def _with_whole_rules(said: list[Sentence]) -> list[Sentence]:
    """A rule that cannot be understood alone takes in its neighbour, and so does its exception.

    Items that each need their heading share one copy of it.
    """
    whole: list[Sentence] = []
    for sentence in said:
        last = whole[-1] if whole and len(whole[-1].text) + len(sentence.text) < 350 else None
        heading, is_item, item = sentence.text.partition(SKIP)
        if last and is_item and sentence.role == "rule" and last.text.startswith(heading + is_item):
            last.text += is_item + item
        elif last and sentence.gap != SKIP and _belong_together(last, sentence):
            last.text, last.role = last.text + sentence.gap + sentence.text, "rule"
            last.score = max(last.score, sentence.score)
        else:
            sentence.place = whole[-1].place + 1 if whole else 1
            whole.append(sentence)
    return whole


def _belong_together(first: Sentence, second: Sentence) -> bool:
    is_fragment = [len(sentence.text.encode()) < _FRAGMENT for sentence in (first, second)]
    if second.role == "rule" and not _EXCEPTS(plain(second.text)):
        leans_back = _LEANS_BACK(plain(second.text)) and len(topic_words(second.text)) < 4
        return leans_back or (all(is_fragment) and first.role in ("statement", "filler"))
    if first.role != "rule":
        return False
    explains_it = second.role in ("statement", "filler") and (is_fragment[1] or second.score >= 0.7)
    return _EXCEPTS(plain(second.text)) or (is_fragment[0] and explains_it)


def _attach_what_it_answers(turn: Turn, typed: str) -> None:
    first, question = turn.sentences[0], turn.utterance.about
    if question:
        turn.aside, is_choice = Aside("asked", question), first.role != "question" and len(typed) < 120
        is_choice = is_choice and (assents(typed) or not is_routine(typed) or len(typed.split()) < 3)
    else:
        offer = offer_behind(typed, turn.utterance.reply_to)
        turn.picks = offer.is_option
        turn.aside = Aside("offered", offer.text) if offer.text else None
        is_choice = offer.is_accepted and offer.is_option and first.role != "question"
        is_choice = is_choice and not is_a_job(offer.text.lstrip("0123456789.) "))
    first.aside = turn.aside
    if is_choice and first.role != "rule" and turn.aside and not is_routine(turn.aside.text):
        first.role = "choice"
