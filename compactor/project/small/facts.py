"""What `.small/` says, as facts. Intent and constraints are the project's; the plan is an agent's."""

from collections.abc import Iterator
from pathlib import Path

from compactor.core.facts import Fact
from compactor.project.small.files import Constraints, Intent, Plan, read_part, small_name
from compactor.text.redact import Redactor

_MOST_TASKS = 12
_LONGEST_RULE = 2000


def _intent_facts(root: Path, redact: Redactor) -> Iterator[Fact]:
    intent = read_part(root, "intent", Intent)
    if intent is None:
        return
    path, scope = small_name("intent"), intent.scope
    sides = {"include": scope.include, "exclude": scope.exclude}
    bounds = "; ".join(f"{side} {', '.join(paths[:50])}" for side, paths in sides.items() if paths)
    parts = [("intent", intent.intent, 0.9), ("success criteria", "; ".join(intent.success_criteria[:50]), 0.6)]
    for order, (name, words, worth) in enumerate([*parts, ("scope", bounds, 0.5)]):
        if text := redact.keep(words, 600):
            label = f"SMALL {name}"
            brief = redact.keep(words, 200)
            yield Fact("goal", label, "project", 0, text, worth, brief, label, quoted=True, order=order - 3, path=path)


def _constraint_facts(root: Path, redact: Redactor) -> Iterator[Fact]:
    found = read_part(root, "constraints", Constraints)
    for order, constraint in enumerate(sorted(found.constraints if found else [], key=lambda c: c.severity != "error")):
        rule, is_error = redact.keep(constraint.rule, _LONGEST_RULE), constraint.severity == "error"
        worth, aside, path = 1 if is_error else 0.8, "" if is_error else "warn", small_name("constraints")
        yield Fact(
            "constraint", f"small {rule}", "project", 0, rule, worth, aside=aside, quoted=True, order=order, path=path
        )


def _plan_facts(root: Path, redact: Redactor) -> Iterator[Fact]:
    plan = read_part(root, "plan", Plan)
    if plan is None:
        return
    current = plan.current
    waiting = [task for task in plan.tasks if task.status not in ("completed", "cancelled")]
    for rank, task in enumerate(sorted(waiting, key=lambda task: task is not current)[:_MOST_TASKS]):
        yield Fact(
            "task",
            f"small {task.id}",
            "agent",
            0,
            redact.keep(task.title, 200),
            worth=0.85 if task is current else 0.5 * 0.9**rank,
            label=redact.keep(f"SMALL {task.id}", 60),
            aside="current" if task is current else "blocked" if task.status == "blocked" else "",
            quoted=True,
            order=rank - 2 * _MOST_TASKS,
            path=small_name("plan"),
        )


FACT_SOURCES = (_intent_facts, _constraint_facts, _plan_facts)
