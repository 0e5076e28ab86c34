"""The facts in a dialogue."""

from collections.abc import Iterator

from compactor.core.dialogue import Dialogue
from compactor.core.facts import Fact
from compactor.gather.context import Session
from compactor.policy.models import Policy
from compactor.select.agent_cues import goes_on
from compactor.select.agent_facts import agent_facts
from compactor.select.goal import assignment_fact, goal_fact, goal_label, goal_sentences, goal_turns, position_of
from compactor.select.plans import plan_facts
from compactor.select.remarks import remark_facts
from compactor.select.rules import demote_doubtful, rule_fact
from compactor.select.turns import read_turns
from compactor.text.strings import counted


def select(dialogue: Dialogue, session: Session, policy: Policy) -> Iterator[Fact]:
    turns = read_turns(dialogue)
    said = [sentence for turn in turns for sentence in turn.sentences]
    now = position_of(turns, dialogue.replies, session)
    goals = goal_turns(turns, now) if policy.gathers("goal") else []
    is_answered = bool(goals) and turns[-1].utterance.is_answered and not goes_on(dialogue.replies[-1].text)
    for turn in goals:
        is_latest = turn is goals[-1]
        yield goal_fact(turn, goal_label(turn, turns, is_latest, is_answered), is_latest)
    if dialogue.assignment:
        yield assignment_fact(dialogue.assignment)

    doubtful = demote_doubtful(said, now.turn)
    rules = [s for s in said if s.role == "rule" and id(s) not in doubtful and policy.gathers("constraint")]
    yield from map(rule_fact, rules)
    if dialogue.rules_dropped:
        text = f"{counted(dialogue.rules_dropped, 'more rule')}, too many to remember, are only in the transcript"
        yield Fact("constraint", "forgotten", "system", 0, text, 1)

    taken = {id(sentence) for sentence in rules} | {id(s) for turn in goals for s in goal_sentences(turn)}
    yield from remark_facts([s for s in said if id(s) not in taken and not s.retired], now)
    yield from agent_facts(dialogue.replies, turns, now)
    if dialogue.plan:
        yield from plan_facts(dialogue.plan, session.turn)
