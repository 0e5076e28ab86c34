"""The keys of a policy's own `[[test]]` cases."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from compactor.core.errors import CompactorError, nearest
from compactor.policy.files import named_file
from compactor.policy.models import Budget, Policy
from compactor.policy.tables import Line, Name, Table
from compactor.system.checked_files import file_error, validated

Phrases = list[Annotated[str, Field(min_length=1)]]

# Each kind of step, and the keys that may go with it.
_STEPS = {
    "user": (),
    "agent": (),
    "tool": ("arguments", "result", "error"),
    "shell": ("output", "exit_code"),
    "edit": (),
    "compaction": (),
}


class CaseStep(Table):
    """One step of a test's conversation."""

    user: str = Field(default="", description="What the user typed.")
    agent: str = Field(default="", description="What the agent wrote.")
    tool: str = Field(default="", description="The name of a tool that the agent called.")
    arguments: dict[str, Any] = Field(default={}, description="The tool's arguments.")
    result: Any = Field(default=None, description="The tool's result: text, or a table. Without it, none ever arrives.")
    error: bool = Field(default=False, description="The host marked the result as an error.")
    shell: str = Field(default="", description="A command that the agent ran.")
    output: str = Field(default="", description="What the command printed.")
    exit_code: int = Field(default=0, description="The command's exit status.")
    edit: str = Field(default="", description="The path of a file that the agent changed.")
    compaction: str = Field(default="", description="The host compacted here, and wrote this summary.")

    @model_validator(mode="after")
    def _check_step(self) -> Self:
        steps = [step for step in _STEPS if getattr(self, step)]
        if len(steps) != 1:
            raise ValueError(f"expected exactly one of: {', '.join(_STEPS)}")
        if stray := self.model_fields_set - {steps[0], *_STEPS[steps[0]]}:
            raise ValueError(f"{min(stray)} does not go with {steps[0]}")
        return self


class Case(Table):
    """A conversation, and what its snapshot must show. Tests are not inherited."""

    name: Line = Field(description="What the test proves.")
    budget: Any = Field(default=None, description='Tokens (600) or bytes ("2kb"). Default: the policy\'s budget.')
    messages: list[CaseStep] = Field(default=[], description="The conversation.")
    transcript: Line = Field(default="", description="The relative path of a transcript, in place of `messages`.")
    shows: Phrases = Field(default=[], description="Text that the snapshot must hold.")
    hides: Phrases = Field(default=[], description="Text that it must not hold.")
    breaks: list[Name] = Field(
        default=[], description="Invariants that must break. Any other of severity `error` must hold."
    )

    @model_validator(mode="after")
    def _check_case(self) -> Self:
        if bool(self.messages) == bool(self.transcript):
            raise ValueError("expected either messages or transcript")
        if not (self.shows or self.hides or self.breaks):
            raise ValueError("it checks nothing; add shows, hides or breaks")
        try:
            Budget.parse(1 if self.budget is None else self.budget)
        except CompactorError as error:
            raise ValueError(str(error)) from error
        return self


class PolicyFile(Policy):
    """A compactor policy: what must survive a compaction, in what form, in how much room."""

    test: list[Case] = Field(default=[])


def cases_of(policy: Policy) -> list[Case]:
    path, project = policy.origin.path, policy.origin.project
    cases = validated(PolicyFile, {"test": policy.test}, path).test
    ids = [invariant.id for invariant in policy.invariant]
    for place, case in enumerate(cases, 1):
        if unknown := next((id for id in case.breaks if id not in ids), None):
            raise file_error(path, f"test[{place}].breaks", f"unknown invariant {unknown!r}; {nearest(unknown, ids)}")
        if case.transcript:
            named_file(path, f"test[{place}].transcript", case.transcript, project)
    return cases
