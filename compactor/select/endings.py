"""What ends a plan, a list or a todo. It takes evidence: the number of turns that went by is none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from compactor.core.dialogue import Reply
from compactor.core.facts import Fact
from compactor.select.agent_cues import OPENING, goes_on, reports_completion
from compactor.select.goal import is_new_request, subject_of
from compactor.select.offers import list_accepted
from compactor.select.roles import called_off, resumes, role_of
from compactor.select.sentences import Turn
from compactor.text.sentences import share_of, topic_words
from compactor.text.strings import counted, cut

CALLED_OFF = "called off"
_VAGUE = topic_words("add plan step task item todo list part whole rest work job idea approach stuff implement")
_OLD = 8  # turns; a list so old says how old it is
_MANY_EDITED = 8  # files
_MOST_REQUESTS = 4  # however close to the work, so many have replaced it; one that led to edits counts twice


@dataclass
class Since:
    """What was said after some work was taken on."""

    turns: list[Turn]
    last_reply: Reply | None

    @classmethod
    def line(cls, line: int, turns: list[Turn], replies: list[Reply]) -> "Since":
        last = replies[-1] if replies and replies[-1].line > line and replies[-1].is_final else None
        last = None if last and goes_on(last.text) else last
        return cls([turn for turn in turns if turn.utterance.line > line], last)

    def end_of(self, subject: str, patience: int = 1) -> str:
        """Why the work as a whole is over, if it is. It outlasts fewer than `patience` requests for other things."""
        words, ended = topic_words(subject), ""
        requests = others = 0
        for turn in self.turns:
            if reports_completion(turn.utterance.reply_to):
                return "the agent reported it done"
            for sentence in turn.sentences:
                named = called_off(sentence.text) if sentence.verdict != "pasted" else None
                if named is not None and not named - _VAGUE and (named or not requests):
                    return f'{CALLED_OFF}: "{cut(sentence.text, 80)}"'
            if resumes(turn.typed):
                ended, requests, others = "", 0, 0
            elif turn.utterance.channel in ("prompt", "command") and is_new_request(turn):
                requests += 2 if turn.utterance.edits else 1
                others += not words & topic_words(subject_of(turn)) - _VAGUE
                if others >= patience or requests >= _MOST_REQUESTS:
                    ended = "the user moved on to other work"
        return "the agent reported it done" if self.last_reply and reports_completion(self.last_reply.text) else ended

    def cancellation_of(self, item: str) -> str:
        """The user's words that called off one item by name, unless they asked for it again."""
        words, ended = topic_words(item) - _VAGUE, ""
        for sentence in (s for turn in self.turns for s in turn.sentences if s.verdict != "pasted"):
            named = called_off(sentence.text)
            if named is None:
                if role_of(sentence.text) == "request" and share_of(words, topic_words(sentence.text)) > 0.5:
                    ended = ""
            elif share_of(named - _VAGUE, words) > 0.5:
                ended = f'{CALLED_OFF}: "{cut(sentence.text, 80)}"'
        return ended


def reply_needed(turn: Turn) -> str:
    """As much of the agent's words as can still take up some work, end it, or show that the user quoted them."""
    reply = turn.utterance.reply_to
    echoes = [sentence.text for sentence in turn.sentences if sentence.is_echo]
    if not (turn.offer or list_accepted(turn.typed, reply)):
        reply = reply[:OPENING] if echoes or reports_completion(reply) else ""
    return "\n".join([reply, *(echo for echo in echoes if echo not in reply)])


def is_todo(fact: Fact) -> bool:
    return fact.kind in ("task", "done") and fact.owner == "agent" and not fact.quoted


def with_todos_ended(evidence: list[Fact], turns: list[Turn], replies: list[Reply]) -> Iterator[Fact]:
    """A todo tool knows only what the agent told it. What was said since may have ended an item, or the list."""
    todos = [fact for fact in evidence if is_todo(fact)]
    listed = max((todo.line for todo in todos), default=0)
    since = Since.line(listed, turns if todos else [], replies)
    ended = since.end_of(" ".join(todo.text for todo in todos), patience=2) if todos else ""
    age = f"listed {counted(len(since.turns), 'turn')} ago" if len(since.turns) > _OLD else ""
    is_open = False
    for fact in evidence:
        if fact.kind == "task" and is_todo(fact) and not fact.retired:
            retired = Since.line(fact.line, turns, replies).cancellation_of(fact.text) or ended
            fact = replace(fact, retired=retired, aside="; ".join(filter(None, [fact.aside, age])))
            is_open |= not retired
        yield fact
    edited = sum(fact.kind == "file" and fact.line > listed for fact in evidence)
    has_committed = any(fact.kind == "workspace" and fact.key == "commit" and fact.line > listed for fact in evidence)
    if is_open and (has_committed or edited >= _MANY_EDITED):
        work = "a commit was made" if has_committed else f"{edited} files were edited"
        text = f"Some may be done: {work} after this list was last updated."
        yield Fact("task", "todo list", "system", listed, text, 0.8, order=-1)
