"""The gatherer of prose. It remembers the dialogue; a module for each kind turns that into facts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from compactor.core.events import AgentText, Brief, Compaction, FileTouch, ToolCall, UserText
from compactor.core.facts import Fact
from compactor.gather.context import Context
from compactor.gather.keeping import keep
from compactor.select.agent_cues import goes_on
from compactor.select.agent_facts import agent_facts
from compactor.select.dialogue import Reply, Scene, Sentence, Turn
from compactor.select.goal import goal_fact, goal_label, goal_sentences, goal_turns, is_new_request, scene_of
from compactor.select.remarks import remark_facts, worths_of
from compactor.select.rules import demote_doubtful, may_nominate, nominate, reconcile, rule_fact
from compactor.select.turns import hear
from compactor.text.sentences import shorten
from compactor.text.strings import counted, head

_RECENT_TURNS = 40
_OLDER_SENTENCES = 300
_REPLIES = 80
_LONGEST_REPLY = 6000


@dataclass
class Conversation:
    KINDS: ClassVar[tuple[str, ...]] = ("constraint", "goal", "remark", "decision", "task", "note")
    SEES: ClassVar[tuple[type, ...]] = (UserText, AgentText, Brief, ToolCall, FileTouch, Compaction)

    turns: list[Turn] = field(default_factory=list)
    older: list[Sentence] = field(default_factory=list)  # what is worth keeping of the turns before those
    replies: list[Reply] = field(default_factory=list)
    forgotten_rules: int = 0
    assignment: Fact | None = None  # a goal set by command, or a subagent's brief

    def see(self, event: UserText | AgentText | Brief | ToolCall | FileTouch | Compaction, context: Context) -> None:
        match event:
            case ToolCall():
                self._see_call(context)
            case AgentText():
                self._see_reply(event, context)
            case FileTouch(how=how) if how != "read" and self.turns:
                self._see_edit(event, context)
            case Brief() | UserText(channel="goal"):
                self.assignment = _assignment(event, context)
            case UserText():
                self._see_user(event, context)
            case Compaction(summary=str(summary)) if may_nominate(summary):
                nominate(context.redact(summary[-20_000:]), self.said())

    def facts(self, context: Context) -> Iterator[Fact]:
        said, scene = self.said(), scene_of(self.turns, self.replies, context.session)
        goals = goal_turns(self.turns, scene) if context.policy.gathers("goal") else []
        is_answered = bool(goals) and self.turns[-1].is_answered and not goes_on(self.replies[-1].text)
        for turn in goals:
            is_latest = turn is goals[-1]
            yield goal_fact(turn, goal_label(turn, self.turns, is_latest, is_answered), is_latest)
        if self.assignment:
            yield self.assignment
        doubtful = demote_doubtful(said, scene.turn)
        rules = [s for s in said if s.role == "rule" and id(s) not in doubtful and context.policy.gathers("constraint")]
        yield from map(rule_fact, rules)
        if self.forgotten_rules:
            text = f"{counted(self.forgotten_rules, 'more rule')}, too many to remember, are only in the transcript"
            yield Fact("constraint", "forgotten", "system", 0, text, 1)
        taken = {id(sentence) for sentence in rules} | {id(s) for turn in goals for s in goal_sentences(turn)}
        rest = [sentence for sentence in said if id(sentence) not in taken and not sentence.retired]
        yield from remark_facts(rest, scene)
        yield from agent_facts(self.replies, scene)

    def said(self) -> list[Sentence]:
        return self.older + [sentence for turn in self.turns for sentence in turn.sentences]

    def _see_call(self, context: Context) -> None:
        if self.turns:
            self.turns[-1].calls += 1
            self.turns[-1].is_answered = False
        if self.replies and self.replies[-1].turn == context.session.turn:
            self.replies[-1].is_final = False

    def _see_edit(self, event: FileTouch, context: Context) -> None:
        turn = self.turns[-1]
        turn.edits += 1
        turn.files = [*turn.files[-4:], keep(context.redact, event.path, 500)[-60:]]

    def _see_reply(self, event: AgentText, context: Context) -> None:
        session, edits = context.session, self.turns[-1].edits if self.turns else 0
        self.replies.append(Reply(_retained(event.text, context), event.line, session.turn, session.step, edits))
        del self.replies[:-_REPLIES]
        if self.turns:
            self.turns[-1].is_answered = True

    def _see_user(self, event: UserText, context: Context) -> None:
        last = self.replies[-1] if self.replies else None
        answers = last.text if last and last.is_final and last.turn == context.session.turn - 1 else ""
        turn = hear(event, lambda: answers, context)
        if not (turn.sentences or turn.command or turn.pasted):
            return
        if last and answers:
            last.was_picked_from = turn.picks
            last.was_disputed = any(sentence.corrects for sentence in turn.sentences)
        earlier = self.said()
        for sentence in turn.sentences:
            reconcile(sentence, earlier)
            earlier.append(sentence)
        self.turns.append(turn)
        if len(self.turns) > _RECENT_TURNS:
            still_governs = not any(map(is_new_request, reversed(self.turns[1:])))
            self.older += [s for s in self.turns.pop(int(still_governs)).sentences if s.role != "filler"]
        if len(self.older) > _OLDER_SENTENCES * 3 // 2:
            self._forget_least(Scene(turn.number, turn.compactions))

    def _forget_least(self, scene: Scene) -> None:
        claims = [
            0 if sentence.retired else 1 + rule_fact(sentence).worth if sentence.role == "rule" else worth
            for sentence, worth in zip(self.older, worths_of(self.older, scene), strict=True)
        ]
        kept = sorted(range(len(claims)), key=claims.__getitem__)[-_OLDER_SENTENCES:]
        self.forgotten_rules += sum(claim > 1 for claim in claims) - sum(claims[index] > 1 for index in kept)
        self.older = [self.older[index] for index in sorted(kept)]


def _retained(reply: str, context: Context) -> str:
    text = context.redact(head(reply, 10 * _LONGEST_REPLY))
    if len(text) <= _LONGEST_REPLY:
        return text
    return f"{head(text, _LONGEST_REPLY * 2 // 3)} …\n" + text[-_LONGEST_REPLY // 3 :].partition("\n")[2]


def _assignment(event: Brief | UserText, context: Context) -> Fact | None:
    text = context.redact.keep(event.text, 1200)
    fact = Fact("goal", text, "user", event.line, text, 1, shorten(text, 400), label="Set as the goal", quoted=True)
    if isinstance(event, Brief):
        fact.owner, fact.label = "agent", "Brief from the parent agent"
    return fact if text else None
