"""A plan's ledger file. Steps are only ever added to its end."""

import os
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from compactor.core.errors import CompactorError, nearest
from compactor.project.paths import ProjectPath
from compactor.project.toml_files import Table, editing, parse, read_in, write
from compactor.system.folders import PROJECT_FOLDER, inside

LEDGERS = f"{PROJECT_FOLDER}/ledgers"
_PLAN_NAME = r"\w[\w.-]{0,79}"

Progress = Literal["in-progress", "edited", "done"]
StopReason = Literal["passed", "max-iterations", "no-progress", "flaky", "protected", "timeout"]


class _Step(Table):
    time: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))


class Init(_Step):
    action: Literal["init"]
    items: list[str] = Field(default_factory=list)
    inputs: list[ProjectPath] = Field(default_factory=list)


class _ItemStep(_Step):
    item: str
    artifacts: dict[ProjectPath, str] = Field(default_factory=dict)  # each with its hash at the time
    inputs: dict[ProjectPath, str] = Field(default_factory=dict)


class Mark(_ItemStep):
    action: Progress
    evidence: str = ""
    values: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _done_needs_evidence(self) -> Self:
        if self.action == "done" and not self.evidence:
            raise ValueError("done needs evidence")
        return self


class Receipt(_ItemStep):
    action: Literal["check"]
    command: str  # to be read, never to be run again
    exit_status: int
    output_sha256: str
    revision: str = ""

    @property
    def passed(self) -> bool:
        return self.exit_status == 0


class Ran(Table):
    command: str  # to be read, never to be run again
    exit_status: int | None = None  # none if time ran out
    output_sha256: str


class Round(_ItemStep):
    """The receipt of one round of `ledger run`."""

    action: Literal["round"]
    number: int
    exec: Ran
    checks: list[Ran] = Field(default_factory=list)  # a pass is repeated
    revision: str = ""
    model: str = ""
    stop_reason: StopReason | None = None  # none if the loop went on
    detail: str = ""

    @property
    def passed(self) -> bool:
        return self.stop_reason == "passed"

    @model_validator(mode="after")
    def _passed_needs_checks(self) -> Self:
        if self.passed and {check.exit_status for check in self.checks} != {0}:
            raise ValueError("passed needs checks that exited 0")
        return self


ItemStep = Mark | Receipt | Round
Step = Annotated[Init | ItemStep, Field(discriminator="action")]


class Ledger(Table):
    format: Literal[1]
    plan: str
    step: list[Step] = Field(default_factory=list)

    @property
    def items(self) -> list[str]:
        return list(dict.fromkeys(item for step in self.step if isinstance(step, Init) for item in step.items))

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(path for step in self.step if isinstance(step, Init) for path in step.inputs))

    def steps_by_item(self) -> dict[str, list[ItemStep]]:
        steps: dict[str, list[ItemStep]] = {item: [] for item in self.items}
        for step in self.step:
            if not isinstance(step, Init):
                steps[step.item].append(step)
        return steps

    def artifacts_of(self, item: str) -> list[str]:
        """Every artifact that was ever named for it."""
        return list(dict.fromkeys(path for step in self.steps_by_item()[item] for path in step.artifacts))

    @model_validator(mode="after")
    def _steps_name_items(self) -> Self:
        if unknown := {step.item for step in self.step if not isinstance(step, Init)}.difference(self.items):
            raise ValueError(f"a step is about {min(unknown)!r}, which is no item of the plan")
        return self


def ledger_name(plan: str) -> str:
    if not re.fullmatch(_PLAN_NAME, plan):
        raise CompactorError(f"plan {plan!r}: a name has up to 80 letters, digits, dots, dashes and underscores")
    return f"{LEDGERS}/{plan}.toml"


def plans(root: Path) -> list[str]:
    if not os.path.lexists(root / LEDGERS):
        return []
    return sorted(path.stem for path in inside(root, LEDGERS).glob("*.toml") if re.fullmatch(_PLAN_NAME, path.stem))


def read_ledger(root: Path, plan: str) -> Ledger:
    text = read_in(root, ledger_name(plan))
    if text is None:
        hint = nearest(plan, known) if (known := plans(root)) else "`compactor ledger init` starts one"
        raise CompactorError(f"plan {plan!r}: no such ledger in {root / LEDGERS}; {hint}")
    return _parse(text, root, plan)


def append(root: Path, plan: str, next_step: Callable[[Ledger], Step | None]) -> Ledger:
    """Add the step that follows from the ledger as it is under the lock, starting the file if there is none."""
    import tomlkit

    with editing(root, ledger_name(plan)) as path:
        text = read_in(root, ledger_name(plan))
        if text is None:
            text = tomlkit.dumps({"format": 1, "plan": plan})
        ledger = _parse(text, root, plan)
        if step := next_step(ledger):
            fields = {"action": step.action, "time": step.time} | step.model_dump(exclude_defaults=True)
            text = text.removesuffix("\n") + "\n\n" + tomlkit.dumps({"step": [fields]})
            ledger = _parse(text, root, plan)
            write(path, text)
    return ledger


def _parse(text: str, root: Path, plan: str) -> Ledger:
    path = root / ledger_name(plan)
    ledger = parse(text, path, Ledger)
    if ledger.plan != plan:
        raise CompactorError(f"{path}: is the ledger of plan {ledger.plan!r}, not of {plan!r}")
    return ledger
