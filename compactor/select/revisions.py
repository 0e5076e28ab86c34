"""Later words win: they repeat, relax, lift or replace what the user said before."""

from compactor.select.comparison import closeness, may_revise, relation, withdraws_the_last
from compactor.select.sentences import Sentence, Turn
from compactor.select.wording import is_hold, is_question, limiting_headings, releases
from compactor.text.cues import Cue, plain
from compactor.text.sentences import shorten
from compactor.text.strings import cut

_MOST_COMPARED = 800  # the newest; few enough that their readings stay cached
_UNDOES = Cue(sentence="(?:revert|undo) (?:that|it|this), never ?mind")


def revise(turn: Turn, previous: Turn | None, lasting: list[Sentence], holds: list[Sentence]) -> None:
    """`lasting` and `holds` are the earlier sentences that still bind. This turn's are added to them."""
    for new in (sentence for sentence in turn.sentences if sentence.verdict != "pasted"):
        if previous and previous.number == turn.number - 1:
            _take_back(previous, new)
        for hold in holds:
            if hold.turn < new.turn and not hold.retired and releases(hold, new):
                _retire(hold, "released", new)
        if new.lasts or (may_revise(new.text) and not is_question(new)):
            _compare(new, [old for old in lasting[-_MOST_COMPARED:] if not old.retired])
        if new.verdict != "passing" and not new.retired and is_hold(new):
            holds[:] = [*(hold for hold in holds if not hold.retired), new]
        if new.lasts and not new.retired:
            lasting.append(new)


def _take_back(previous: Turn, new: Sentence) -> None:
    """What only the very next message can do: send a sentence again with more, or say "scratch that"."""
    shown = [old for old in previous.sentences if old.verdict != "passing" and not old.retired]
    for old in shown[-5:]:
        if len(old.text) > 40 and new.text.startswith(old.text) and new.text != old.text:
            _retire(old, "sent again, with more", new)
            new.verdict = new.verdict if new.lasts else old.verdict
    if shown and new.start == 0 and withdraws_the_last(new.text):
        _retire(next((old for old in reversed(shown) if old.lasts), shown[-1]), "withdrawn", new)
    elif new.start == 0 and _UNDOES(plain(new.text)):
        for old in (old for old in shown if old.verdict == "remark"):
            _retire(old, "undone", new)


def _compare(new: Sentence, lasting: list[Sentence]) -> None:
    related = [(old, relation(old.text, new.text, new.lasts)) for old in lasting if _same_scope(old, new)]
    for old, how in related:
        if how == "repeated":
            _note_repeat(old, new)
            return
    ended = [(old, how) for old, how in related if how in ("lifted", "replaced") and old.turn < new.turn]
    for old, how in ended:
        _retire(old, how, new)
        new.verdict = old.verdict if how == "replaced" else "remark"
    doubted = [old for old, how in related if how == "qualified" and old.turn < new.turn]
    nearest = max(doubted, key=lambda old: closeness(old.text, new.text), default=None)
    if nearest and not (ended or new.lasts) and closeness(nearest.text, new.text):
        nearest.later, new.revises = shorten(new.text, 120), True
        new.retired = "shown beside the words that it bears on"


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
