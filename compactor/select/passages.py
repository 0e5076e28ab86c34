"""The user's lasting words as facts. A sentence is shown with all that limits it or that it needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from compactor.core.facts import Fact
from compactor.gather.context import fade
from compactor.select.roles import role_of
from compactor.select.sentences import Aside, Sentence, Turn
from compactor.select.wording import limiting_headings, points_elsewhere
from compactor.text.cues import Cue
from compactor.text.sentences import SKIP, folded, shorten, topic_words
from compactor.text.strings import cut, one_line

_KINDS = {"rule": "constraint", "settled": "decision"}
_LONGEST_MERGED = 400
_LONGEST_SHOWN = 800
_MOST_INTRODUCED = 8  # items
_OLD = 8  # turns; no list watches over a choice that the classifier found, so it says how old it is
_PASSING_LASTS = 20  # turns, where a policy asks for full detail

_EXCEPTS = Cue(
    sentence=r"""unless, except, excepting, apart from, other than, with the exception
    (?:the )?(?:only |one )?exceptions?
    only (?:if|when|for|on|in|after|those|the ones?), (?:\w+ ){1,3}only(?=[.,!)]|$)
    (?:skip|ignore) (?:this|that|it) (?:if|when|for|on|in), [^¶]{1,80} (?:is|are) (?:fine|ok|okay),? ¶?though
    (?:not|never) (?:on|in|for|if|when|with|to|at|during|the|before), just not
    otherwise, however, though, (?:this|that|it) (?:only|does not) (?:applies|apply|holds?|counts?)
    salvo, excepto, exceto, sauf, außer, кроме"""
)
_CONTRASTS = re.compile(r"(?i)\W*(?:but|pero|mais|aber|mas)\b|.*\b(?:is|are) (?:exempt|an exception|the exception)\b")
_LEANS_BACK = Cue(
    r"(?:do|doing|touch|use|change|keep|leave|edit|run|delete) (?:that|it|them|those|this|these)"
    r"(?! (?:\w+s|file|folder)\b), its, their",
    sentence="if so, if not, otherwise, because, (?:in )?(?:that|this) case, there",
)
# A short block of code, or one indented or prompted line.
_COMMAND = re.compile(r"\s*(?:(`{3,}|~{3,})[^\n`]*\n(?P<block>.{1,300}?)\n\s*\1|(?P<line>\$ [^\n]{1,200}))", re.S)


@dataclass
class Passage:
    turn: Turn
    main: Sentence
    sentences: list[Sentence]


def passages_of(turn: Turn) -> list[Passage]:
    """Each sentence that is shown is in one of them. The firmest go first, and take in what they need."""
    passages: list[Passage] = []
    taken: dict[Sentence, Passage] = {}
    for verdict in ("rule", "settled", "remark"):
        for at, sentence in enumerate(turn.sentences):
            if sentence.verdict != verdict or sentence in taken or sentence.retired:
                continue
            antecedent = _antecedent(turn, at)
            above = [sentence.lead_in] if sentence.lead_in else limiting_headings(sentence)
            needed = list(dict.fromkeys([*above, *antecedent, sentence, *_following(turn, at)]))
            if antecedent and antecedent[0] in taken and verdict == "remark":
                passage = taken[antecedent[0]]
            elif passages and _continues(passages[-1], sentence, needed):
                passage = passages[-1]
            else:
                passages.append(passage := Passage(turn, sentence, []))
            passage.sentences += [other for other in needed if other not in passage.sentences]
            taken |= dict.fromkeys(needed, passage)
    return passages


def _antecedent(turn: Turn, at: int) -> list[Sentence]:
    """A rule such as "Never do that again" needs the sentence before it, and so does a scrap of a remark."""
    sentence, before = turn.sentences[at], turn.sentences[at - 1]
    if at == 0 or sentence.is_item or before.paragraph != sentence.paragraph or not _stands(before):
        return []
    words = len(topic_words(sentence.text))
    is_a_scrap = sentence.verdict == "remark" and (words < 2 or points_elsewhere(sentence))
    leans_back = _is_exception(sentence) or (_LEANS_BACK(sentence.plain) and words < 4)
    return [before] if is_a_scrap or leans_back else []


def _following(turn: Turn, at: int) -> Iterator[Sentence]:
    """Its exceptions, and the list that it introduces."""
    sentence, rest = turn.sentences[at], turn.sentences[at + 1 :]
    listed = [other for other in rest if other.heading is sentence] if sentence.introduces else []
    yield from (other for other in listed[:_MOST_INTRODUCED] if _stands(other))
    for other in rest[len(listed) :]:
        if not _is_exception(other) or other.paragraph > sentence.paragraph + 1 or not _stands(other):
            return
        yield other


def _stands(sentence: Sentence) -> bool:
    return not (sentence.retired or sentence.is_echo)


def _is_exception(sentence: Sentence) -> bool:
    return _EXCEPTS(sentence.plain) or bool(_CONTRASTS.match(sentence.text[:200]))


def _continues(passage: Passage, sentence: Sentence, needed: list[Sentence]) -> bool:
    """Items share one copy of their heading, and a paragraph's remarks are read together."""
    last = passage.sentences[-1]
    if passage.main.verdict != sentence.verdict or passage.main.later or sentence.later:
        return False
    is_adjacent_remark = sentence.verdict == "remark" and sentence.start - last.end <= 1
    has_room = sum(len(other.text) for other in {*passage.sentences, *needed}) <= _LONGEST_MERGED
    return has_room and (is_adjacent_remark or any(other in passage.sentences for other in needed))


def passage_fact(passage: Passage, now: int) -> Fact:
    turn, main = passage.turn, passage.main
    text = turn.quote(passage.sentences) + _command_after(passage.sentences[-1], turn)
    fact = _fact(main, turn, cut(shorten(text, _LONGEST_SHOWN), 2 * _LONGEST_SHOWN))
    fact.worth = max(_worth(sentence) for sentence in passage.sentences)
    if main.later:
        fact.aside = str(Aside("later", main.later))
    elif turn.command:
        fact.aside = f"to {turn.command}"
    elif main is turn.sentences[0] and not main.is_plain_rule and turn.aside and turn.aside.relation != "pasted":
        fact.aside = str(turn.aside)
        fact.key += f" {turn.aside}"  # one "yes" is not another
    if main.verdict == "settled" and main.judged_by == "classifier" and now - turn.number >= _OLD:
        fact.aside = "; ".join(filter(None, [fact.aside, f"{now - turn.number} turns ago"]))
    return fact


def unshown_fact(sentence: Sentence, turn: Turn, age: int, is_full_detail: bool) -> Fact:
    """A retired or passing sentence, for `explain`. With full detail, a recent passing one may fill spare room."""
    fact = _fact(sentence, turn, cut(shorten(sentence.text, _LONGEST_SHOWN), 2 * _LONGEST_SHOWN))
    if is_full_detail and age <= _PASSING_LASTS and role_of(sentence.text) in ("request", "statement"):
        fact.worth = (0.1 + sentence.scores.lasting) * fade(age, _PASSING_LASTS / 2)
    return fact


def _fact(sentence: Sentence, turn: Turn, text: str) -> Fact:
    return Fact(
        _KINDS.get(sentence.verdict, "remark"), folded(sentence.text), "user", turn.utterance.line, text, 0,
        quoted=True, order=turn.number + sentence.start / 1e6, retired=sentence.retired, judged_by=sentence.judged_by,
        message=turn.utterance.text,
    )  # fmt: skip


def _command_after(sentence: Sentence, turn: Turn) -> str:
    """The lines of code that it introduces. They count as pasted, so no sentence holds them."""
    lead = re.search(r"\s+".join(map(re.escape, sentence.text.split()[-5:])), turn.utterance.text)
    code = _COMMAND.match(turn.utterance.text, lead.end()) if lead and sentence.lasts else None
    if not code or not (sentence.introduces or sentence.text[-1].isalnum()):
        return ""
    return "".join(SKIP + one_line(line) for line in (code["block"] or code["line"]).splitlines() if line.strip())


def _worth(sentence: Sentence) -> float:
    """The host's summary keeps the newer words, so when room is short the older go first into ours."""
    if sentence.lasts:
        is_sure = sentence.is_plain_rule or sentence.judged_by != "classifier"
        sureness = 0.15 if is_sure else 0.1 * sentence.scores.lasting
        return 0.6 + sureness + 0.07 * min(len(sentence.repeated_in), 2) + 0.1 / (1 + sentence.turn / 50)
    # The host's summary may still hold a rule that was lifted, so what lifted it is well worth showing.
    return 0.5 if sentence.revises else min(0.5 * sentence.scores.value, 0.55)
