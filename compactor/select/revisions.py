"""Later words win: they repeat, relax, lift or replace what the user said before."""

import re

from compactor.select.comparison import (
    closeness,
    corrects_a_number,
    may_revise,
    relation,
    sets_a_limit,
    withdraws_the_last,
)
from compactor.select.roles import role_of
from compactor.select.sentences import Sentence, Turn
from compactor.select.wording import is_hold, is_question, limiting_headings, releases, says_little_alone
from compactor.text.cues import Cue
from compactor.text.sentences import shorten
from compactor.text.strings import cut

_MOST_COMPARED = 800  # the newest; few enough that their readings stay cached
_UNDOES = Cue(sentence="(?:revert|undo) (?:that|it|this), never ?mind")
_THINKS_AGAIN = re.compile(r"(?i)\W*(?:\w+\W+)?(?:actually|wait,|hold on|hang on|on second thought)")
_GOES_ON = re.compile(r"(?i)\W*(?:or|except|unless) [^,]*$")  # after a comma comes an order of its own


class Reviser:
    """It is given the turns in order, and holds the earlier sentences that still bind."""

    def __init__(self) -> None:
        self._previous: Turn | None = None
        self._lasting: list[Sentence] = []
        self._holds: list[Sentence] = []

    def add(self, turn: Turn) -> None:
        before = self._previous.sentences if self._previous and self._previous.number == turn.number - 1 else []
        for new in (sentence for sentence in turn.sentences if sentence.verdict != "pasted" and not sentence.lead_in):
            shown = [old for old in before if old.verdict != "passing" and not old.retired]
            _replace_resent(shown, new)
            if shown and new.start == 0:
                _take_back(shown, before[-1], new)
            self._revise(new, turn)
            if shown and new.start == 0 and not (new.retired or new.revises or new.is_plain_rule or is_question(new)):
                _amend(shown, before[-1], new)
            self._remember(new)
        self._previous = turn

    def _revise(self, new: Sentence, turn: Turn) -> None:
        for hold in self._holds:
            if hold.turn < new.turn and releases(hold, new):
                _retire(hold, "released", new)
        if new.lasts or (may_revise(new.plain) and not is_question(new)):
            _compare(new, turn, [old for old in self._lasting[-_MOST_COMPARED:] if not old.retired])

    def _remember(self, new: Sentence) -> None:
        self._holds = [hold for hold in self._holds if not hold.retired]
        if new.verdict != "passing" and not new.retired and is_hold(new):
            self._holds.append(new)
        if new.lasts and not new.retired:
            self._lasting.append(new)


def _replace_resent(shown: list[Sentence], new: Sentence) -> None:
    for old in shown[-5:]:
        if len(old.text) > 40 and new.text.startswith(old.text) and new.text != old.text:
            _retire(old, "sent again, with more", new)
            new.verdict = new.verdict if new.lasts else old.verdict


def _take_back(shown: list[Sentence], last: Sentence, new: Sentence) -> None:
    """A message that opens with "scratch that" or "undo that" is about the end of the one just before it."""
    if withdraws_the_last(new.text) and last in shown:
        _retire(last, "withdrawn", new)
    elif (undoes := _UNDOES(new.plain)) or _THINKS_AGAIN.match(new.text):
        for old in shown:
            if old.verdict == "remark" and (undoes or role_of(old.text) in ("request", "errand")):
                _retire(old, "undone", new)


def _amend(shown: list[Sentence], last: Sentence, new: Sentence) -> None:
    """An afterthought, such as "except in tests" or "actually, 100", means nothing apart from what it follows."""
    lasting = [old for old in shown if old.lasts]
    amended = [old for old in lasting if corrects_a_number(old.text, new.text)]
    if amended or (last in lasting and _GOES_ON.match(new.text)):
        _show_beside(amended[-1] if amended else last, new)


def _compare(new: Sentence, turn: Turn, lasting: list[Sentence]) -> None:
    related = [(old, relation(old.text, new.text, new.lasts)) for old in lasting if _same_scope(old, new)]
    for old, how in related:
        if how == "repeated":
            _note_repeat(old, new)
            return
    related = [(old, how) for old, how in related if how and old.turn < new.turn]
    limit = _limit_after(new, turn) if related else []
    is_partial = limit or turn.command  # a command's arguments are for that one run
    ended = [] if is_partial else [(old, how) for old, how in related if how in ("lifted", "replaced")]
    for old, how in ended:
        _retire(old, how, new)
        new.verdict = old.verdict if how == "replaced" else "remark"
    nearest = max((old for old, _ in related), key=lambda old: closeness(old.text, new.text), default=None)
    if nearest and not (ended or new.lasts) and closeness(nearest.text, new.text):
        _show_beside(nearest, new, *limit)


def _limit_after(new: Sentence, turn: Turn) -> list[Sentence]:
    """The next sentence, if it is a scrap such as "Just this once." """
    following = turn.sentences[turn.sentences.index(new) + 1 :][:1]
    return [other for other in following if says_little_alone(other) and sets_a_limit("", other.text)]


def _show_beside(old: Sentence, *later: Sentence) -> None:
    old.later = " ".join(shorten(new.text, 120) for new in later)
    for new in later:
        new.revises, new.retired = True, "shown beside the words that it bears on"


def _same_scope(old: Sentence, new: Sentence) -> bool:
    """A rule under "On staging:" leaves alone one under "On production:", or under no heading."""
    if not (old.heading or new.heading):
        return True
    old_scope, new_scope = ([heading.text for heading in limiting_headings(sentence)] for sentence in (old, new))
    return old_scope == new_scope or not (new_scope or new.is_plain_rule)


def _note_repeat(old: Sentence, new: Sentence) -> None:
    old.repeated_in.append(new.turn)
    old.later = ""
    if new.verdict == "rule" and old.verdict != "rule":
        old.verdict, old.judged_by = new.verdict, new.judged_by
    new.repeats, new.retired = old, "repeats earlier words"


def _retire(old: Sentence, how: str, new: Sentence) -> None:
    old.retired, new.revises = f'{how}: "{cut(new.text, 80)}"', True
