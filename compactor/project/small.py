"""Reading the SMALL Protocol's `.small/` folder. Intent and constraints are the project's; the plan is an agent's."""

from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.project.toml_files import read_in
from compactor.system.checked_files import validated
from compactor.text.redact import Redactor

VERSION = "1.0.0"
_MOST_TASKS = 12
_LONGEST_RULE = 2000


class _Part(BaseModel):
    """Lenient, as the protocol asks of a reader: its own examples break its schemas."""

    model_config = ConfigDict(defer_build=True)


class _Scope(_Part):
    include: list[str] = []
    exclude: list[str] = []


class _Intent(_Part):
    intent: str
    scope: _Scope = Field(default_factory=_Scope)
    success_criteria: list[str] = []


class _Constraint(_Part):
    id: str = ""
    rule: str
    severity: str = "error"


class _Constraints(_Part):
    constraints: list[_Constraint]


class Task(_Part):
    id: str
    title: str
    status: str = "pending"
    dependencies: list[str] = []


class Plan(_Part):
    tasks: list[Task]

    @property
    def current(self) -> Task | None:
        completed = {task.id for task in self.tasks if task.status == "completed"}
        started = (task for task in self.tasks if task.status == "in_progress")
        ready = (task for task in self.tasks if task.status == "pending" and completed.issuperset(task.dependencies))
        return next(started, None) or next(ready, None)


class _Resume(_Part):
    next_steps: list[str] = []


class Handoff(_Part):
    summary: str
    resume: _Resume = Field(default_factory=_Resume)


class _Run(_Part):
    replay_id: str = ""


class Workspace(_Part):
    run: _Run = Field(default_factory=_Run)


Part = TypeVar("Part", bound=_Part)


def small_name(part: str) -> str:
    return f".small/{part}.small.yml"


def read_part(root: Path, part: str, schema: type[Part]) -> Part | None:
    text, path = read_in(root, small_name(part)), root / small_name(part)
    if text is None:
        return None
    try:
        data = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise CompactorError(f"{path}: invalid YAML{f' at line {mark.line + 1}' if mark else ''}") from error
    if not isinstance(data, dict):
        raise CompactorError(f"{path}: not a SMALL file: it holds no keys")
    if str(data.get("small_version", VERSION)).partition(".")[0] != "1":
        raise CompactorError(f"{path}: has small_version {data['small_version']}; compactor reads {VERSION}")
    return validated(schema, data, path)


class _Loader(yaml.BaseLoader):
    """Builds only strings, lists and tables, so `id: 1.10` and `rule: no` stay as written. Empty keys are left out."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        table = super().construct_mapping(node, deep)
        return {key: value for key, value in table.items() if value not in ("", "null", "~")}


def _intent_facts(root: Path, redact: Redactor) -> Iterator[Fact]:
    intent = read_part(root, "intent", _Intent)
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
    found = read_part(root, "constraints", _Constraints)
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


READERS = (_intent_facts, _constraint_facts, _plan_facts)
