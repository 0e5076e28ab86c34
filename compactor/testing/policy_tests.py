"""Running a policy's own `[[test]]` cases."""

from collections.abc import Iterator
from dataclasses import dataclass

from compactor.core.snapshot import Snapshot
from compactor.gather.state import context_of
from compactor.hosts import READERS
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.cases import Case, CaseStep, cases_of
from compactor.policy.files import named_file
from compactor.policy.models import Policy
from compactor.testing import Conversation
from compactor.transcript.transcript import Transcript

# Tests that were written for the first release name an approval by its words at that time.
_REWORDED = {
    "approval spent: the latest message": "the user approved this one in their latest message",
    "approval spent": "the user approved this one",
}


@dataclass
class CaseResult:
    name: str
    problems: list[str]
    snapshot: Snapshot
    matched: set[str]  # as `Extracts.matched` names them

    def report(self) -> str:
        if not self.problems:
            return f"ok      {self.name}"
        details = [*self.problems, *(f"| {line}" for line in self.snapshot.text.splitlines())]
        return "\n        ".join([f"FAILED  {self.name}", *details])


def transcript_of(case: Case, policy: Policy) -> Transcript:
    if case.transcript:
        path, project = policy.origin.path, policy.origin.project
        file = named_file(path, "test.transcript", case.transcript, project)
        # Read from its path, a transcript can name other files, and those may lie outside the project.
        return Transcript(file.read_bytes() if project else file, READERS, str(file))
    conversation = Conversation()
    for step in case.messages:
        _add_step(step, conversation)
    return Transcript(conversation.records, READERS, case.name)


def _add_step(step: CaseStep, conversation: Conversation) -> None:
    if step.tool:
        result = "Error" if step.error and step.result is None else step.result
        conversation.tool(step.tool, step.arguments, result, error=step.error)
    elif step.shell:
        conversation.shell(step.shell, step.output, step.exit_code)
    else:
        (kind,) = step.model_fields_set
        getattr(conversation, kind)(getattr(step, kind))


def run_cases(policy: Policy) -> Iterator[CaseResult]:
    for case in cases_of(policy):
        yield run_case(case, transcript_of(case, policy), policy)


def run_case(case: Case, transcript: Transcript, policy: Policy) -> CaseResult:
    snapshot, state = take_snapshot(transcript, policy.with_budget(case.budget), Destination())
    matched = state.extracts.matched(context_of(state, policy))
    return CaseResult(case.name, list(_problems(case, snapshot)), snapshot, matched)


def _in_present_words(phrase: str) -> str:
    for old, new in _REWORDED.items():
        phrase = phrase.replace(old, new)
    return phrase


def _problems(case: Case, snapshot: Snapshot) -> Iterator[str]:
    for phrase in map(_in_present_words, case.shows):
        if phrase not in snapshot.text:
            holder = next((fact for fact in snapshot.facts if phrase in fact.whole_text), None)
            why = f"its {holder.kind} is {holder.state}: {holder.reason}" if holder else "no fact holds it"
            yield f"does not show {phrase!r} ({why})"
    yield from (f"shows {phrase!r}" for phrase in map(_in_present_words, case.hides) if phrase in snapshot.text)
    for invariant in snapshot.invariants:
        if invariant.id in case.breaks:
            if invariant.status == "held":
                yield f"does not break {invariant.id}"
        elif invariant.status == "broken" and invariant.severity == "error":
            yield f"breaks {invariant.id} ({invariant.reason})"
