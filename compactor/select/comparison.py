"""Whether a later sentence repeats, lifts or replaces a rule.

Wrongly retiring a rule is far worse than showing two in order, so every test here asks for a close match.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from compactor.text.cues import Cue, any_cue, plain
from compactor.text.negation import LEAVING_OUT, negation_pattern
from compactor.text.sentences import share_of, topic_words

Relation = Literal["repeated", "lifted", "replaced", "qualified", ""]

_ON_PURPOSE = (
    r"(?:(?:just|let'?s|(?:you|we) (?:can|may)(?: now)?|feel free to|(?:i|we)(?:'m|'re|'ve| am| are| have)) )?"
)
_A_RULE = "(?:rule|instruction|restriction|ban)s?"
_REVOKES = Cue(
    r"""changed my mind, i take back
    no longer appl\w+, not apply any ?more, (?:rule|restriction|ban) is (?:lifted|gone|off|dropped)""",
    # "You always forget the rule" is a complaint, and "forget about the docs" only changes the subject.
    clause=rf"""{_ON_PURPOSE}(?:forget|ignore|disregard|never ?mind|nvm) (?:about )?(?:what i said|.{{3,40}}{_A_RULE})
    {_ON_PURPOSE}(?:drop|lift|scrap|scratch|remov)\w* (?:the|that|my) .{{0,40}}{_A_RULE}""",
)
_PERMITS = Cue(
    r"""(?:you|u) (?:can|may)(?! not)
    (?:it'?s|is|are|'re) (?:now )?(?:(?:ok|okay|fine|free) (?:to|if)|allowed|fair game)
    (?:ok|okay|fine) to, feel free
    no longer (?:off[- ]limits|frozen|forbidden)"""
)
_EXCUSES = Cue("no need to, (?:do not|no longer) (?:need|have) to, you can (?:stop|skip), do not bother")
_FOR_GOOD = Cue("any ?more, no longer, from now on, going forward, stop, never")
_WITHDRAWS_THE_LAST = Cue(
    sentence=r"(?:(?:scratch|forget|ignore|disregard|never ?mind) that(?: rule)?|i take that back)(?=[.,!;]|\s*$| [—-])"
)
_LIMITED = Cue(
    "this (?:time|once|one), just once, for (?:now|today), only, except, but ¶?(?:not|never|do not), still, either"
)
_CONDITION = re.compile(r"\b(?:if|when|once|while|until|unless|after|before|provided|as (?:long|soon) as)\b")
_REVISES = Cue(
    r"actually, instead, from now on, going forward, after all, make (?:it|that), change of plan, i meant, "
    r"switch(?! (?:back )?to (?:the )?(?:main|master|\S+ branch))"
)
# Too little to retire a rule, but enough to show the two together.
_UNSETTLES = Cue(
    r"""\w+ now, any ?more, no longer, back to, allow\w*, fine, (?:is|are) ok\w*, too strict, dropped, scratch that
    go ahead, ignore my, forget about, never ?mind, nvm, unlocked
    ahora, puedes, jetzt, darfst, maintenant, peux, agora, теперь, можно""",
    unspaced="现在, 可以, いいです, 이제",
)
may_revise = any_cue(_REVOKES, _PERMITS, _EXCUSES, _REVISES, _WITHDRAWS_THE_LAST, _UNSETTLES)  # takes `plain` text
_ADDS = Cue("also, too, as well, either, another, additionally, in addition, plus, same (?:for|goes|with)")
# "You used spaces instead" says that a rule was broken.
_REPORTS = Cue(
    sentence=r"(?:you|it|they|this|that|these|those|there)(?! (?:\w+ly )?(?:should|must|can|may|need|have to|will))"
)
_CORRECTS_A_BAN = Cue("instead, i meant, make (?:it|that)")
_SWAPS = re.compile(r"\binstead\b|¶switch\b")
_CORRECTS = re.compile(r"\W*(?:\w+\W+)?actually\b")
_BANS = ("stop", "instead of", "rather than", "off[- ]limits", "alone")
_NEGATION = "(?!no (?:need|longer))" + negation_pattern(*LEAVING_OUT, *_BANS)
_NAME = r"[\w./-]*(?:\d|\w[_/.]\w)[\w./-]*"
_ASIDE = r"[,;—(] .*| (?:because|since|as|so|before|after|when|whenever|without) .*"
_WORDING = topic_words(
    "rule restriction instruction ban earlier allowed apply switch forward stop skip avoid file folder fair game "
    "limits scratch ignore disregard drop lift scrap told nvm bother"
)
_SMALL_WORDS = frozenset("a am an as at be by do i if in is it me my no of ok on or so to u up us we".split())
_EMPHASIS = frozenset("again please pls i said told you remember really just also and do not never always the".split())
_CHANGING = topic_words("edit touch change modify alter leave alone")


class _Reading(NamedTuple):
    text: str  # plain
    words: frozenset[str]
    core: frozenset[str]  # less any reason or aside
    refused: frozenset[str]  # those in the scope of a negation
    negations: int
    names: frozenset[str]  # numbers, paths and identifiers, which tell one thing from the next


@lru_cache(maxsize=1024)
def _read(sentence: str) -> _Reading:
    text = plain(sentence.replace("`", "").replace('"', ""))
    scopes = re.findall(rf"{_NEGATION}([^,;—]*)", text)
    core = re.sub(_ASIDE, "", text.partition("¶")[2])
    names = frozenset(name.strip("./") for name in re.findall(_NAME, text))
    return _Reading(text, _words(text), _words(core), _words(" ".join(scopes)), len(re.findall(_NEGATION, text)), names)


def _words(text: str) -> frozenset[str]:
    """Short names count here: `src/a.py` is not `src/b.py`, and Go is not C."""
    names = re.findall(r"\b\w+\.\w+|(?<!['\w])[a-z]{1,2}\d?\b(?!')", text)
    words = topic_words(text).union(names) - _WORDING - _SMALL_WORDS
    return words - _CHANGING | {"change"} if words & _CHANGING else words


def _spelling(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text) if word not in _EMPHASIS]


def closeness(rule: str, later: str) -> int:
    """How many words they share, links and absolute paths aside."""
    return len(_read(rule).words & _words(re.sub(r"(?<!\S)(?:https?:)?/\S*", "", later)))


def withdraws_the_last(sentence: str) -> bool:
    return _WITHDRAWS_THE_LAST(plain(sentence))


def sets_a_limit(rule: str, later: str) -> bool:
    """It holds for one occasion, or on a condition that is not the rule's own."""
    text = _read(later).text
    return _LIMITED(text) or not set(_CONDITION.findall(text)) <= set(_CONDITION.findall(_read(rule).text))


def corrects_a_number(rule: str, later: str) -> bool:
    """It gives a new number, and names nothing else that the rule does not."""
    old, new = _read(rule), _read(later)
    come = new.words - old.words
    return any(map(str.isdigit, old.words)) and bool(come) and all(map(str.isdigit, come)) and _REVISES(new.text)


def relation(rule: str, later: str, later_lasts: bool) -> Relation:
    old, new = _read(rule), _read(later)
    if not (old.words & new.words) - {"change"}:
        return ""
    if later_lasts and old.refused == new.refused and _spelling(old.text) == _spelling(new.text):
        return "repeated"
    if not (sets_a_limit(rule, later) or _ADDS(new.text)):
        if new.names <= old.names and _lifts(old, new):
            return "lifted"
        if (later_lasts or _REVISES(new.text)) and not _REPORTS(new.text) and _replaces(old, new, later_lasts):
            return "replaced"
    is_about_it = share_of(_subject(old), new.words) >= 0.5 and (
        not old.names or not new.names or old.names & new.names
    )
    return "qualified" if (is_about_it and may_revise(plain(later))) or corrects_a_number(rule, later) else ""


def _subject(rule: _Reading) -> frozenset[str]:
    return rule.core - {"change"} or rule.core


def _lifts(old: _Reading, new: _Reading) -> bool:
    if _REVOKES(new.text) and share_of((new.core or new.words) - {"change"}, old.words) > 0.6:
        return True
    if _EXCUSES(new.text):
        relaxes = _FOR_GOOD(new.text) and (not old.negations or "without" in old.text)
    else:
        relaxes = bool(old.negations) and _PERMITS(new.text) and not new.negations
    return relaxes and share_of(_subject(old), new.words) == 1 and new.core <= old.words


def _replaces(old: _Reading, new: _Reading, new_lasts: bool) -> bool:
    gone, come = old.core - new.words, new.core - old.words
    if gone and come and all(map(str.isdigit, gone)):
        # Another number may be a new limit, or a second customer. Only a word of correction tells which.
        is_corrected = _CORRECTS_A_BAN(new.text) if old.negations else _REVISES(new.text)
        return is_corrected and len(come) == len(gone) and any(map(str.isdigit, come))
    if old.negations:
        return not (new.negations or gone or come) and bool(old.refused) and _REVISES(new.text)
    if new.negations:
        # A bare "don't run the tests" may be meant for the moment.
        return _refuses_just_that(old, new) and len(gone) <= 1 and (_FOR_GOOD(new.text) or _REVISES(new.text))
    # "Actually, run the linter" may be just the next order.
    return len(gone) == len(come) == 1 and bool(_SWAPS.search(new.text) or (new_lasts and _CORRECTS.match(new.text)))


def _refuses_just_that(old: _Reading, new: _Reading) -> bool:
    return new.negations == 1 and bool(new.refused) and new.refused <= old.words
