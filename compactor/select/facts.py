"""The facts in a dialogue."""

from collections.abc import Iterator

from compactor.core.dialogue import Dialogue
from compactor.core.facts import Fact
from compactor.gather.context import Session
from compactor.policy.models import Policy
from compactor.select.agent_cues import goes_on
from compactor.select.agent_facts import agent_facts
from compactor.select.goal import assignment_fact, goal_fact, goal_label, goal_sentences, goal_turns, position_of
from compactor.select.passages import passage_fact, passages_of, unshown_fact
from compactor.select.plans import plan_facts
from compactor.select.sentences import Sentence, Turn
from compactor.select.verdicts import judged_turns
from compactor.text.strings import counted

_MOST_EXPLAINED = 200  # passing sentences


def select(dialogue: Dialogue, session: Session, policy: Policy) -> Iterator[Fact]:
    turns = judged_turns(dialogue)
    now = position_of(turns, dialogue.replies, session)
    goals = goal_turns(turns, now) if policy.gathers("goal") else []
    is_answered = bool(goals) and turns[-1].utterance.is_answered and not goes_on(dialogue.replies[-1].text)
    for turn in goals:
        is_latest = turn is goals[-1]
        yield goal_fact(turn, goal_label(turn, turns, is_latest, is_answered), is_latest)
    if dialogue.assignment:
        yield assignment_fact(dialogue.assignment)

    in_goal = {sentence for turn in goals for sentence in goal_sentences(turn)}
    yield from _user_facts(turns, in_goal, session, policy)
    if dialogue.rules_dropped:
        text = f"{counted(dialogue.rules_dropped, 'more rule')}, too many to remember, are only in the transcript"
        yield Fact("constraint", "forgotten", "system", 0, text, 1)

    yield from agent_facts(dialogue.replies, turns, session)
    if dialogue.plan:
        yield from plan_facts(dialogue.plan, session.turn)


def _user_facts(turns: list[Turn], in_goal: set[Sentence], session: Session, policy: Policy) -> Iterator[Fact]:
    """What is shown comes last, since of two facts with the same words the later stays."""
    passages = [passage for turn in turns for passage in passages_of(turn)]
    placed = in_goal.union(*(passage.sentences for passage in passages))
    rest = [(s, turn) for turn in turns for s in turn.sentences if s not in placed and s.verdict != "pasted"]
    for at, (sentence, turn) in enumerate(rest):
        if (sentence.retired and not sentence.repeats) or at >= len(rest) - _MOST_EXPLAINED:
            yield unshown_fact(sentence, turn, session.turn - turn.number, policy.detail == "full")
    for passage in sorted(passages, key=lambda passage: passage.main.lasts):
        if passage.main.lasts or not in_goal.issuperset(passage.sentences):
            fact = passage_fact(passage)
            fact.kind = fact.kind if policy.gathers(fact.kind) else "remark"
            yield fact
