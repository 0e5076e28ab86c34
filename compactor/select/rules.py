"""The user's standing rules: repeating, lifting and replacing them, and the summariser's nominations."""

from compactor.core.facts import Fact
from compactor.select.dialogue import Aside, Sentence, worded
from compactor.select.revisions import closeness, may_revise, verdict, withdraws_the_last
from compactor.select.rule_cues import FIRM_RULE, PLAIN_RULE, RULE
from compactor.text.sentences import SKIP, folded, shorten
from compactor.text.strings import cut

_MOST_DOUBTFUL = 20  # beyond so many, the least firmly worded rules are shown as remarks
_A_HINT_LASTS = 12  # turns
_MOST_COMPARED = 800  # the newest rules; few enough that their readings stay cached


def reconcile(new: Sentence, earlier: list[Sentence]) -> None:
    """Later wins: retire the rules that `new` lifts or replaces, and count it if it repeats one."""
    for old in earlier[-5:]:
        if old.turn == new.turn - 1 and len(old.text) > 40 and new.text.startswith(old.text) and new.text != old.text:
            old.retired = "sent again, with more"
    is_question = new.role == "question" or new.text.endswith("?")
    if new.role != "rule" and (is_question or not may_revise(new.text)):
        return
    rules = [old for old in earlier if old.role == "rule" and not old.retired][-_MOST_COMPARED:]
    if rules and rules[-1].turn >= new.turn - 1 and withdraws_the_last(new.text):
        rules.pop().retired, new.revises = f'withdrawn: "{cut(new.text, 80)}"', True
    is_rule, unsettled = new.role == "rule", []
    for old in rules:
        outcome = verdict(old.text, new.text, is_rule)
        if outcome == "repeated":
            old.repeats += 1
            new.role, new.retired = "filler", "repeats an earlier rule"
        elif outcome == "qualified" and old.turn < new.turn and not is_rule:
            unsettled.append(old)
        elif outcome in ("lifted", "replaced") and old.turn < new.turn:
            old.retired, new.revises = f'{outcome}: "{cut(new.text, 80)}"', True
            # The host's summary may still hold the old rule, so what undid it is well worth showing.
            new.role, new.score = ("rule", old.score) if outcome == "replaced" else ("statement", RULE)
    nearest = max(unsettled, key=lambda old: closeness(old.text, new.text), default=None)
    if nearest and new.role != "rule" and closeness(nearest.text, new.text):
        nearest.aside, new.retired = Aside("later", shorten(new.text, 120)), "shown beside the rule that it bears on"
        new.revises = True


def nominate(quote: str, said: list[Sentence]) -> None:
    """The summariser nominates, the transcript proves: only the user's own sentence becomes a rule."""
    quote = folded(quote)
    for sentence in said if len(quote) >= 8 and (" " in quote or not quote.isascii()) else ():
        text = folded(sentence.text)
        is_found = quote in text or (len(text) >= 12 and text in quote and _all_said(quote, sentence, said))
        if is_found and not sentence.retired:
            sentence.role, sentence.score = "rule", max(sentence.score, FIRM_RULE)


def _all_said(quote: str, sentence: Sentence, said: list[Sentence]) -> bool:
    """A quote may run over several sentences of one message."""
    return quote in folded(
        "".join(other.gap.replace(SKIP, " ") + other.text for other in said if other.turn == sentence.turn)
    )


def demote_doubtful(said: list[Sentence], turn: int) -> set[int]:
    """The `id()` of each rule that is shown as a remark instead. A mere hint was mostly about the job then in hand."""
    doubtful = [s for s in said if s.role == "rule" and not s.retired and s.score < FIRM_RULE and not s.repeats]
    spent = {id(s) for s in doubtful if s.score < PLAIN_RULE and turn - s.turn > _A_HINT_LASTS}
    ranked = sorted((s for s in doubtful if id(s) not in spent), key=lambda s: (-s.score, s.turn))
    return spent | {id(sentence) for sentence in ranked[_MOST_DOUBTFUL:]}


def rule_fact(rule: Sentence) -> Fact:
    # The host's summary keeps the newer rules, so when room is short the older go first into ours.
    worth = 0.6 + 0.1 * min(rule.score, FIRM_RULE) + 0.07 * min(rule.repeats, 2) + 0.1 / (1 + rule.turn / 50)
    order = rule.turn + rule.place / 1000
    return Fact(
        "constraint", folded(rule.text), "user", rule.source.line, rule.text, worth,
        aside=worded(rule.aside), quoted=True, order=order, retired=rule.retired, message=rule.source.text,
    )  # fmt: skip
