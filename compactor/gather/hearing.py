"""From a user's message to a turn: their own sentences, each with its role and what it answers."""

import re
from collections.abc import Iterator

from compactor.events import UserText
from compactor.gather.context import Context
from compactor.gather.dialogue import Sentence, Turn
from compactor.gather.prose.offers import offer_behind
from compactor.gather.prose.pastes import split_pasted
from compactor.gather.prose.sentences import ITEM, sentences, shorten, topic_words
from compactor.gather.prose.speech import FIRM_RULE, classify, is_routine
from compactor.text import cut, one_line

_MOST_SENTENCES = 120
_LONGEST_SENTENCE = 500
_HEADS_RULES = re.compile(
    r"(?i)\W*(?:[\w' ]{0,30} )?(?:rules|constraints|conventions|guidelines|non-goals|don'?ts|from now on|remember)\b[\w' ]{0,25}\W*"
)
_HEADS_BANS = re.compile(r"(?i).{0,60}\b(?:do not|don'?t|never|avoid|not to do|must not|always)(?: \w+){0,3}\W*:\W*")


def hear(event: UserText, agent_text: str, context: Context) -> Turn:
    """`agent_text` is the message that the user is replying to, if any."""
    session = context.session
    typed, pasted = split_pasted(context.redact(event.text))
    turn = Turn(session.turn, event.line, event.channel, [], compactions=session.compactions)
    turn.pasted = cut(one_line(pasted[:1000]), 200)
    turn.sentences = list(_sentences(typed, turn))[:_MOST_SENTENCES]
    if event.channel == "command":
        turn.command = context.redact.keep(event.about, 60)
    elif turn.sentences:
        _attach_what_it_answers(turn, typed, context.redact.keep(event.about, 160), agent_text)
    if turn.pasted and turn.sentences and not turn.about and len(topic_words(typed)) < 8:
        turn.about = f'pasted: "{turn.pasted}"'
    return turn


def _sentences(typed: str, turn: Turn) -> Iterator[Sentence]:
    place, heading = 0, ""
    for paragraph in typed.split("\n\n"):
        is_list = bool(ITEM.match(paragraph))
        heading = heading if is_list else ""
        items = {one_line(line[item.end() :]) for line in paragraph.split("\n") if (item := ITEM.match(line))}
        place += 1  # a paragraph's first sentence is no neighbour of the one before: a paste may lie between
        for text in sentences(paragraph):
            is_item = any(item.startswith(text[:20]) for item in items)
            place += 1 + is_item
            sentence = Sentence(_capped(text), turn.line, turn.number, place, *classify(text))
            if text.endswith(":") or text.startswith("#"):
                heading = text
            elif is_item:
                _apply_heading(sentence, heading)
            yield sentence


def _capped(text: str) -> str:
    return cut(shorten(text, _LONGEST_SENTENCE), 3 * _LONGEST_SENTENCE)


def _apply_heading(item: Sentence, heading: str) -> None:
    """Under "Rules:" every item is one. Under "Do not:" it is one that must never be shown without those words."""
    is_ban = _HEADS_BANS.fullmatch(heading)
    if is_ban or _HEADS_RULES.fullmatch(heading):
        item.role, item.standing = "rule", max(item.standing, FIRM_RULE)
    if is_ban or (item.role == "rule" and re.search(r"(?i)non-goals|don'?ts|\b(?:if|when|unless)\b", heading)):
        item.text = f"{heading.lstrip('# ')} … {item.text}"


def _attach_what_it_answers(turn: Turn, typed: str, question: str, agent_text: str) -> None:
    first = turn.sentences[0]
    if question:
        turn.about, is_choice = f'asked: "{question}"', first.role in ("statement", "filler", "request")
    else:
        offer = offer_behind(typed, agent_text)
        turn.about = f'offered: "{offer.text}"' if offer.text else ""
        is_choice = offer.is_accepted and offer.is_option and not is_routine(offer.text)
    first.about = turn.about
    if is_choice and first.role != "rule":
        first.role = "choice"
