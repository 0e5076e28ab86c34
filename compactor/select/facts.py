"""The facts in a dialogue."""

from collections.abc import Iterator

from compactor.core.dialogue import Dialogue
from compactor.core.facts import Fact
from compactor.gather.context import Session
from compactor.policy.models import Policy
from compactor.select.agent_facts import agent_facts, checklist_facts
from compactor.select.endings import is_todo, with_todos_ended
from compactor.select.goal import assignment_fact, goal_facts, goal_sentences, goal_turns, room_for
from compactor.select.passages import passage_fact, passages_of, unshown_fact
from compactor.select.plans import accepted_facts, plan_facts
from compactor.select.sentences import Sentence, Turn
from compactor.select.verdicts import judged_turns
from compactor.text.strings import counted

_MOST_EXPLAINED = 200  # passing sentences


def select(dialogue: Dialogue, evidence: list[Fact], session: Session, policy: Policy) -> Iterator[Fact]:
    """The facts in what was said, and then the evidence, less the todos that words have ended."""
    turns, replies = judged_turns(dialogue), dialogue.replies
    goals = goal_turns(turns, replies) if policy.gathers("goal") else {}
    for turn, label in goals.items():
        yield from goal_facts(turn, label, [*goals][-1])
    if dialogue.assignment:
        yield assignment_fact(dialogue.assignment)

    in_goal = {sentence for turn in goals for sentence in goal_sentences(turn, room_for(turn, [*goals][-1]))}
    yield from _user_facts(turns, in_goal, session, policy)
    if dialogue.rules_dropped:
        text = f"{counted(dialogue.rules_dropped, 'more rule')}, too many to remember, are only in the transcript"
        yield Fact("constraint", "forgotten", "system", 0, text, 1)

    yield from agent_facts(replies, turns, session)
    if dialogue.plan:
        yield from plan_facts(dialogue.plan, turns, replies)
    if not any(map(is_todo, evidence)):
        evidence = [*evidence, *checklist_facts(replies)]
    listed = [fact.line for fact in evidence if is_todo(fact)]
    yield from accepted_facts(turns, replies, max([dialogue.plan.line if dialogue.plan else 0, *listed]))
    yield from with_todos_ended(evidence, turns, replies)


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
            fact = passage_fact(passage, session.turn)
            fact.kind = fact.kind if policy.gathers(fact.kind) else "remark"
            yield fact
