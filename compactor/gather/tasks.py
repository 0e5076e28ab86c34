"""Open and finished work, from todo tools and the approved plan, and that plan's decisions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from compactor.events import Plan, Todos, TodoStatus
from compactor.facts import Fact
from compactor.gather.context import Context, fade, keep_latest
from compactor.gather.prose.markdown import Line, markdown_lines
from compactor.gather.prose.sentences import shorten

_MOST = 100
_TODOS_LAST = 12  # turns; a list that the agent has left untouched for so long is in doubt
_PLAN_LASTS = 4
_STEP_HEADING = re.compile(r"(?i)(?:(?:step|phase|task|part) )?\d+[.):]? ")
_DECIDED = re.compile(r"(?i)decision|approach|design|assumption|trade-?off|out of scope|non-goal")


@dataclass(slots=True)
class Task:
    text: str
    status: TodoStatus
    line: int
    turn: int


@dataclass
class Tasks:
    KINDS: ClassVar[tuple[str, ...]] = ("task", "done", "decision")
    SEES: ClassVar[tuple[type, ...]] = (Todos, Plan)

    todos: dict[str, Task] = field(default_factory=dict)
    todos_turn: int = 0
    steps: list[Task] = field(default_factory=list)  # the plan's, until a todo list takes over
    choices: list[Task] = field(default_factory=list)

    def see(self, event: Todos | Plan, context: Context) -> None:
        if isinstance(event, Plan):
            self._see_plan(event, context)
            return
        turn = self.todos_turn = context.session.turn
        self.steps = []
        known, self.todos = self.todos, {} if event.whole_list else self.todos
        for item in event.items[:_MOST]:
            text = context.redact.keep(item.text, 300)
            key = context.redact.keep(item.id, 80) or text
            old = known.get(key)
            if old and old.status == item.status and text in ("", old.text):
                self.todos[key] = old
            elif text or old:
                self.todos[key] = Task(text or old.text if old else text, item.status, event.line, turn)
        if len(self.todos) > _MOST:
            self.todos = {key: task for key, task in self.todos.items() if task.status not in ("done", "cancelled")}
            keep_latest(self.todos, _MOST)

    def _see_plan(self, plan: Plan, context: Context) -> None:
        lines = list(markdown_lines(context.redact(plan.markdown)[:40_000]))

        def tasks(chosen: list[Line]) -> list[Task]:
            turn = context.session.turn
            return [
                Task(shorten(line.text, 200)[:600], "done" if line.is_ticked else "pending", plan.line, turn)
                for line in chosen
            ]

        items = [line for line in lines if line.marker and not line.is_nested]
        choices = [line for line in items if _DECIDED.search(line.under) and not line.marker[0].isdigit()]
        self.steps = tasks(_steps(lines, [item for item in items if item not in choices])[:20])
        self.choices = tasks(choices[:8])

    def facts(self, context: Context) -> Iterator[Fact]:
        turn = context.session.turn
        open_so_far = 0
        for place, task in enumerate(self.todos.values()):
            if task.status == "done":
                yield _fact("done", task, place, 0.08 * fade(turn - task.turn, 3))
                continue
            fact = _fact("task", task, place, (0.75 if task.status == "in_progress" else 0.6) * fade(open_so_far, 10))
            fact.aside = "" if task.status == "pending" else task.status.replace("_", " ")
            if task.status == "cancelled":
                fact.retired = "cancelled"
            elif turn - self.todos_turn > 3 * _TODOS_LAST:
                fact.retired = "its list was abandoned"
            elif turn - self.todos_turn > _TODOS_LAST:
                fact.worth, fact.aside = 0.1, "from an old list; may be done"
            open_so_far += 1
            yield fact
        for place, step in enumerate(self.steps):
            fact = _fact("task" if step.status == "pending" else "done", step, place, 0.4 * fade(place, 10))
            fact.aside = "approved plan"
            fact.worth *= fade(turn - step.turn, _PLAN_LASTS / 2)
            fact.retired = "the work has moved on from the plan" if turn - step.turn > _PLAN_LASTS else ""
            yield fact
        for choice in self.choices:
            fact = _fact("decision", choice, choice.turn, 0.45 * fade(turn - choice.turn, 20))
            fact.aside = "approved plan"
            yield fact


def _steps(lines: list[Line], items: list[Line]) -> list[Line]:
    """A plan's steps are its numbered headings, else its checkboxes, else its numbered items, else its bullets."""
    return (
        [line for line in lines if line.is_heading and _STEP_HEADING.match(line.text)]
        or [item for item in items if item.is_ticked is not None]
        or [item for item in items if item.marker[0].isdigit()]
        or [item for item in items if item.marker != "|"]
    )


def _fact(kind: str, task: Task, order: float, worth: float) -> Fact:
    return Fact(kind, task.text, "agent", task.line, task.text, worth, shorten(task.text, 120), order=order)
