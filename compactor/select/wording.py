"""What a sentence's wording and place settle, where no statistics are needed."""

import re
from typing import Literal

from compactor.select.roles import role_of
from compactor.select.sentences import Sentence, Turn
from compactor.text.assent import GO_AHEAD
from compactor.text.cues import Cue, any_cue, cue_table, plain
from compactor.text.negation import negation_pattern
from compactor.text.sentences import topic_words

has_plain_cue = any_cue(*cue_table("plain").values())

_HINTS_AT_A_RULE = ("forbids", "requires", "prefers", "each_time")
_ASKS_POLITELY = Cue("(?:can|could|would|will) you")
_ENDS_IN_A_QUESTION_MARK = re.compile(r"[?？؟]\W*$")
_TAG_QUESTION = re.compile(r"(?i), (?:ok|okay|alright|understood|got it|tá|vale)\?\W*$")
_ASKS = Cue(sentence="(?:what|why|how|where|which|who)(?:'?s)?, (?:is|are|does|did|has)(?! not), should (?:i|we)")
_HAS_A_SPEAKER = Cue("i, we, you, our, my, please, should", clause="if, when")
_POINTS = Cue(
    r"it, them, (?:this|that|these|those)(?: ones?|(?=\W*$))", sentence="that, that'?s, this, they, these, those, there"
)
_PLAIN_WITHIN = 140  # characters; a "never" deep in a long sentence is mostly part of some reasoning
_WORK = "start|begin|edit|change|touch|modify|implement|write|code|fix|make|do|commit|push|merge|run"
_WRITE = "add|append|put|write|insert|print|display|post|send|draft|create"
_A_TEXT = (
    r"(?:line|sentence|text|note|comment|message|word|warning|paragraph|heading|say|read)s?|this|following|saying"
    r"|readme|docs|\w+\.\w{2,4}"
)
# "Add this line to the README:" is followed by words for somebody else, and "Sam wrote:" by somebody else's.
_LEADS_IN = Cue(
    r"(?:this|message|comment|mail|email|reply|slack|dm) from (?!now|here|me\b)(?:\w+ ){0,2}\w+:",
    sentence=r"(?![^:]*\b(?:i|we|as|like|that|already)\b)[^:]{1,60} (?:said|wrote):",
    clause=rf"""(?:{_WRITE}) [^:]{{0,80}}\b(?:{_A_TEXT})\b[^:]{{0,60}}:, [^:]{{0,80}}(?:should|to) (?:say|read)[^:]*:
    (?:change|set|update) [^:]{{0,80}}\b(?:text|message|label|title|wording) to:, (?:translate|reword)[^:]{{0,40}}:
    (?:commit|reply|respond) [^:]{{0,60}}with (?:this|the) (?:message|text|following)[:.]""",
)
_ENDS_ITS_QUOTE = re.compile(r""": ["“`'].*["”`']\W?$""")
# The word after one of these is what the user asks for.
_ORDERS = re.compile(r"(?:¶|\b(?:you|we|can|may|should|to|let'?s|just|now|then) )(?=(\w+))")
# A ban on the work itself, and not on a way of doing it, waits for the word to go on.
_HOLDS = Cue(
    clause=rf"""do not (?:start|begin)(?: \w+ing| on| work| with), do not (?:proceed|continue), hold off
    do not (?:{_WORK})(?: (?:any\w*|code|changes?|edits?|files?|it|this))*(?=[.!,;]|\s*$| just| only| until| and)"""
)
_OF_ANY_ORDER = topic_words("add create install remove update run write change come later step point stage")
_OF_A_HOLD = topic_words("edit change touch modify implement write code fix apply start begin continue build")
_STEPS = topic_words("commit push merge run")
_SAYS_NOTHING = topic_words(
    "rules constraints conventions guidelines important notes remember ground house few couple things points "
    "requirements context thoughts feedback answers comments following repo project session"
)


def is_plain_rule(sentence: Sentence) -> bool:
    is_rule = has_plain_cue(sentence.plain[:_PLAIN_WITHIN]) or (_is_under_rules(sentence) and not sentence.introduces)
    return is_rule and not is_for_now(sentence) and (not is_question(sentence) or _ASKS_POLITELY(sentence.plain))


def _is_under_rules(sentence: Sentence) -> bool:
    if (heading := sentence.heading) is None:
        return False
    return cue_table("heading")["rules"](plain(heading.text.strip("#*: ") + ":")) or _is_under_rules(heading)


def is_worded_as(sentence: Sentence, cue: Literal["settled", "message"]) -> bool:
    return cue_table("likely")[cue](sentence.plain)


def is_a_programs_message(sentence: Sentence) -> bool:
    return is_worded_as(sentence, "message") and not _HAS_A_SPEAKER(sentence.plain)


def hints_at_a_rule(sentence: Sentence) -> bool:
    return not sentence.hints.isdisjoint(_HINTS_AT_A_RULE) or sentence.is_worded_as_rule


def hints_at_a_choice(sentence: Sentence) -> bool:
    return "chooses" in sentence.hints


def says_little_alone(sentence: Sentence) -> bool:
    return len(topic_words(sentence.text)) < 3 or points_elsewhere(sentence)


def points_elsewhere(sentence: Sentence) -> bool:
    """It is about an "it" that only the moment made clear."""
    return len(topic_words(sentence.text)) < 4 and _POINTS(sentence.plain)


def is_hedged(sentence: Sentence) -> bool:
    return "doubts" in sentence.hints


def is_a_quotation(sentence: Sentence) -> bool:
    """It is all one quotation, or opens one that runs over several sentences."""
    marks = re.findall(r'["“”]', sentence.text)
    return sentence.text.startswith(('"', "“")) and (len(marks) % 2 == 1 or sentence.text.endswith(('"', "”")))


def is_for_now(sentence: Sentence) -> bool:
    return "for_now" in sentence.hints


def is_question(sentence: Sentence) -> bool:
    asks = _ENDS_IN_A_QUESTION_MARK.search(sentence.text) or _ASKS(sentence.plain)
    return bool(asks) and not _TAG_QUESTION.search(sentence.text)


def limiting_headings(sentence: Sentence) -> list[Sentence]:
    """A heading such as "On staging:" limits what stands under it, and "Rules:" does not."""
    if (heading := sentence.heading) is None:
        return []
    text = heading.text.lower()
    limits = topic_words(text) - _SAYS_NOTHING or re.search(negation_pattern("always", "avoid", "donts"), text)
    is_needed = limits and (sentence.lasts or sentence.is_item) and len(text) < 200 and not heading.is_echo
    return [*limiting_headings(heading), heading] if is_needed else limiting_headings(heading)


def mark_lead_ins(turn: Turn) -> None:
    """Words that are dictated or passed on fill the rest of the paragraph, or else the list or paragraph below."""
    lead_in, paragraph = None, None
    for sentence in turn.sentences:
        if (":" in sentence.text or sentence.text.endswith("following.")) and _LEADS_IN(sentence.plain):
            sentence.lead_in = lead_in = sentence
            paragraph = None if _ENDS_ITS_QUOTE.search(sentence.text[:1000]) else sentence.paragraph
        elif lead_in and lead_in.text.endswith("following.") and 0 <= sentence.start - lead_in.end < 3:
            paragraph = sentence.paragraph
        if sentence.paragraph == paragraph:
            sentence.lead_in = lead_in
        elif sentence.heading and not sentence.lead_in:
            sentence.lead_in = sentence.heading.lead_in


def is_hold(sentence: Sentence) -> bool:
    text = sentence.plain
    is_ban_for_now = is_for_now(sentence) and cue_table("plain")["ban"](text)
    return (_HOLDS(text) or is_ban_for_now) and not re.search(
        r"\b(?:never|always|ever|without|unless|any ?more)\b", text
    )


def releases(hold: Sentence, later: Sentence) -> bool:
    """It says to go on, or asks for the very thing that was held."""
    text = later.plain
    if re.search(negation_pattern(), text) or (is_question(later) and not _ASKS_POLITELY(text)):
        return False
    held, asked = topic_words(hold.text), topic_words(" ".join(_ORDERS.findall(text)))
    named = held & topic_words(later.text) - _OF_ANY_ORDER - _STEPS
    if is_for_now(hold) and role_of(later.text) == "request" and named:
        return True
    if held & _OF_A_HOLD:
        return bool(re.search(rf"\b{GO_AHEAD}\b|¶(?:go|let'?s go)\b", text) or asked & _OF_A_HOLD)
    return bool(held & asked & _STEPS)
