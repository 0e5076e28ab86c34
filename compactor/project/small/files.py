"""The files of `.small/`, as far as they are read."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field

from compactor.core.errors import CompactorError
from compactor.project.toml_files import read_in
from compactor.system.checked_files import validated

VERSION = "1.0.0"


class _Part(BaseModel):
    """Lenient, as the protocol asks of a reader: its own examples break its schemas."""

    model_config = ConfigDict(defer_build=True)


class _Scope(_Part):
    include: list[str] = []
    exclude: list[str] = []


class Intent(_Part):
    intent: str
    scope: _Scope = Field(default_factory=_Scope)
    success_criteria: list[str] = []


class _Constraint(_Part):
    id: str = ""
    rule: str
    severity: str = "error"


class Constraints(_Part):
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
