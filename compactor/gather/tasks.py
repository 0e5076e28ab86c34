"""Open and finished work, from todo tools."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from compactor.core.bounded import keep_latest
from compactor.core.events import Todos
from compactor.core.facts import Fact
from compactor.gather.context import Context, fade
from compactor.gather.records import Task
from compactor.text.sentences import shorten

_MOST = 100


class Tasks(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("task", "done")
    SEES: ClassVar[tuple[type, ...]] = (Todos,)

    todos: dict[str, Task] = {}
    todos_turn: int = 0

    def see(self, event: Todos, context: Context) -> None:
        turn = self.todos_turn = context.session.turn
        known, self.todos = self.todos, {} if event.whole_list else self.todos
        for item in event.items[:_MOST]:
            text = context.redact.keep(item.text, 300)
            key = context.redact.keep(item.id, 80) or text
            old = known.get(key)
            if old and old.status == item.status and text in ("", old.text):
                self.todos[key] = old
            elif text:
                self.todos[key] = Task(text, item.status, event.line, turn)
            elif old:
                self.todos[key] = Task(old.text, item.status, event.line, turn)
        if len(self.todos) > _MOST:
            self.todos = {key: task for key, task in self.todos.items() if task.status not in ("done", "cancelled")}
            keep_latest(self.todos, _MOST)

    def facts(self, context: Context) -> Iterator[Fact]:
        turn = context.session.turn
        open_so_far, listed = 0, list(self.todos.values())
        for place, task in enumerate(listed):
            if task.status == "done":
                fact = _fact("done", task, place, 0.08 * fade(turn - task.turn, 3))
                fact.minor = "finished"
                yield fact
                continue
            fact = _fact("task", task, place, (0.75 if task.status == "in_progress" else 0.6) * fade(open_so_far, 10))
            fact.aside = "" if task.status == "pending" else task.status.replace("_", " ")
            if task.status == "in_progress" and _was_passed(task, listed[place + 1 :]):
                fact.aside, fact.worth = "begun, and may be done: later items are", fact.worth / 2
            if task.status == "cancelled":
                fact.retired = "cancelled"
            open_so_far += 1
            yield fact


def _was_passed(task: Task, rest: list[Task]) -> bool:
    """The agent went on down the list, and perhaps forgot to tick it off."""
    return sum(other.status == "done" and other.line > task.line for other in rest) > 1


def _fact(kind: str, task: Task, order: float, worth: float) -> Fact:
    return Fact(kind, task.text, "agent", task.line, task.text, worth, shorten(task.text, 120), order=order)
