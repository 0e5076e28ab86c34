"""The user's standing rules: repeating, lifting and replacing them, and the summariser's nominations."""

import re
from collections.abc import Iterator
from functools import lru_cache

from compactor.facts import Fact
from compactor.gather.dialogue import Sentence
from compactor.gather.prose.sentences import ITEM, share_of, topic_words
from compactor.gather.prose.speech import FIRM_RULE, RULE
from compactor.text import cut, one_line

NOMINATIONS_TITLE = "Standing instructions"
_MOST_DOUBTFUL = 10  # beyond so many, the older of the less firmly worded rules are shown as remarks

_LIFTS = (
    r"\b(?:you (?:can|may)(?!'?t| not|not)|(?:it'?s|it is|is|are) (?:now )?(?:ok(?:ay)?|fine|allowed|fair game)|feel free|"
    r"go ahead and|no longer|any ?more|no need to|(?:don'?t|do not) (?:need|have) to|(?<!n't )(?<!not )(?<!never )(?:forget|ignore|disregard)|"
    r"(?:drop|lift|scrap|remove)\w* (?:the|that|my) (?:[\w/.-]+ ){0,3}(?:rule|restriction|ban|requirement)|"
    r"scratch|never ?mind|changed my mind|i take (?:that|it) back)\b"
)
_LIFTS_THE_LAST = r"^\W*(?:(?:ok|actually|wait|no|sorry)\W+)*(?:(?:scratch|forget|ignore|disregard|never ?mind) that|i take that back)(?: rule)?\s*(?:[.,!;—-]|$)"
_ONE_TIME = r"\b(?:this (?:time|once|one)|just once|for now|only|except|but (?:not|never|don'?t)|still)\b"
_CHANGES = r"\b(?:actually|instead|from now on|going forward|now|switch|change|after all|rather|make (?:it|that))\b"
_NEGATION = r"(?:\b(?:not|never|no|dont|avoid|stop|without|instead of|rather than|off[- ]limits)\b|n't\b)"
_WORDING = topic_words(
    "rule restriction earlier edit touch change modify allowed actually switch forward make stop avoid"
)

_words = lru_cache(maxsize=1024)(lambda text: topic_words(text) - _WORDING)


def reconcile(new: Sentence, earlier: list[Sentence]) -> None:
    """Later wins: retire the rules that `new` lifts or replaces, and count it if it repeats one."""
    said = new.text.lower().replace("’", "'")
    if new.role == "question" or said.endswith("?"):
        return
    lifts = bool(re.search(_LIFTS, said)) and not re.search(_ONE_TIME, said)
    if not (lifts or new.role == "rule" or re.search(_CHANGES, said)):
        return
    rules = [old for old in earlier if old.role == "rule" and not old.retired]
    if re.search(_LIFTS_THE_LAST, said) and rules and rules[-1].turn >= new.turn - 1:
        rules[-1].retired = f'withdrawn: "{cut(new.text, 80)}"'
    for old in rules:
        if not _words(old.text) & _words(new.text):
            continue
        if new.role == "rule" and _repeats(old.text, new.text):
            old.repeats += 1
            new.retired = "repeats an earlier rule"
        elif old.turn < new.turn and (verdict := _verdict(old.text, new, said, lifts)):
            old.retired = f'{verdict}: "{cut(new.text, 80)}"'
            new.standing = max(new.standing, RULE)  # the host's summary may still hold the old rule
            if verdict == "replaced":
                new.role = "rule"
            elif new.role != "rule":
                new.role = "statement"


def _repeats(old: str, new: str) -> bool:
    return topic_words(old) == topic_words(new) and _negated(old) == _negated(new) and len(new) < len(old) * 1.5


def _verdict(old: str, new: Sentence, said: str, lifts: bool) -> str:
    """Wrongly retiring a rule is worse than showing two in order, so this asks for most of its words."""
    before, after = _words(old), _words(new.text)
    refused_before, refused_after = _negated(old), _negated(new.text)
    shared = before & after
    agrees = bool(
        shared & refused_before
        and shared & refused_after
        and not re.search(r"forget|ignore|disregard|longer|rule", said)
    )
    if (
        lifts
        and not agrees
        and (share_of(before, after) >= 0.5 or (len(shared) > 1 and share_of(after, before) >= 0.6))
    ):
        return "lifted"
    if not (new.role == "rule" or re.search(_CHANGES, said)) or re.search(_ONE_TIME, said):
        return ""
    if _without_numbers(before) and share_of(_without_numbers(before), after) >= 0.6 and _numbers_differ(before, after):
        return "replaced"
    is_reversed = (refused_before ^ refused_after) & shared
    if is_reversed and share_of(before, after) >= 0.5 and (re.search(_CHANGES, said) or before == after):
        return "replaced"
    swaps_one_word = len(before - after) == 1 and len(after - before) == 1 and len(shared) >= 1
    is_update = swaps_one_word and not refused_before and not refused_after and re.search(_CHANGES, said)
    return "replaced" if is_update and (len(shared) > 1 or re.search("actually|instead", said)) else ""


def _negated(text: str) -> frozenset[str]:
    """The words that stand after a negation in their clause."""
    scopes = re.findall(rf"{_NEGATION}([^,;—]*)", text.lower().replace("’", "'"))
    return topic_words(" ".join(scopes))


def _without_numbers(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if not word.isdigit())


def _numbers_differ(before: frozenset[str], after: frozenset[str]) -> bool:
    added = after - before
    return any(map(str.isdigit, before - after)) and any(map(str.isdigit, added)) and len(added) <= 3


def nominate(summary: str, said: list[Sentence]) -> None:
    """The summariser nominates, the transcript proves: only the user's own sentence becomes a rule."""
    for quote in _nominations(summary):
        for sentence in said:
            text = _folded(sentence.text)
            is_found = quote in text or (len(text) >= 12 and text in quote and _all_said(quote, sentence, said))
            if is_found and not sentence.retired:
                sentence.role, sentence.standing = "rule", max(sentence.standing, FIRM_RULE)


def _all_said(quote: str, sentence: Sentence, said: list[Sentence]) -> bool:
    """A quote may run over several sentences of one message."""
    return quote in _folded(" ".join(other.text for other in said if other.turn == sentence.turn))


def _nominations(summary: str) -> Iterator[str]:
    titles = list(re.finditer(rf"(?im)^\W*(?:\d+\W+)?{NOMINATIONS_TITLE}\W*$", summary))
    listed = summary[titles[-1].end() :].strip().partition("\n\n")[0] if titles else ""
    for line in listed.split("\n")[:100]:
        item = ITEM.match(line)
        quoted = re.search(r'["“](.{8,})["”]', line)
        quote = _folded(quoted[1] if quoted else line[item.end() if item else 0 :])
        if len(quote) >= 8 and (" " in quote or not quote.isascii()):
            yield quote


def _folded(text: str) -> str:
    return one_line(text.casefold().replace("’", "'")).strip(" .!\"'")


def demote_doubtful(said: list[Sentence]) -> set[int]:
    """The `id()` of each rule that is shown as a remark instead."""
    doubtful = [s for s in said if s.role == "rule" and not s.retired and s.standing < FIRM_RULE and not s.repeats]
    return {id(s) for s in sorted(doubtful, key=lambda s: (-s.standing, s.turn))[_MOST_DOUBTFUL:]}


def rule_fact(rule: Sentence) -> Fact:
    # The host's summary keeps the newer rules, so when room is short the older go first into ours.
    worth = 0.6 + 0.1 * min(rule.standing, 2) + 0.05 * min(rule.repeats, 2) + 0.1 / (1 + rule.turn / 50)
    order = rule.turn + rule.place / 1000
    key = _folded(rule.text) + (f" {rule.turn}" if rule.retired.startswith("repeats") else "")
    return Fact(
        "constraint", key, "user", rule.line, rule.text, worth,
        aside=rule.about, quoted=True, order=order, retired=rule.retired,
    )  # fmt: skip
