"""The checks in a shell call, each with its verdict. Runs and verdicts go with the index of their step."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from compactor.core.events import ToolResult
from compactor.gather.checks.chains import chain_before, statuses_of
from compactor.gather.checks.commands import formatter_run, guessed_run, run_of
from compactor.gather.checks.outcome import Observation, Verdict, verdict_of
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.pipes import view_through
from compactor.gather.checks.repository import repository_runs, repository_verdict
from compactor.gather.records import Run
from compactor.shell.command import Command
from compactor.shell.steps import KILLED, Status, Step

_MOST_RUNS = 20
_QUIET = frozenset("cd pushd popd set source . : true sleep mkdir rm mv cp touch chmod unset echo printf".split())


def verdicts_of(steps: list[Step], result: ToolResult, is_stashed: bool = False) -> Iterator[tuple[int, Verdict]]:
    for at, step in enumerate(steps):
        if step.status in ("ok", "ran") and result.outcome != "interrupted" and (run := formatter_run(step.command)):
            yield at, Verdict(run, "formatted")
    if runs := list(_runs_of(steps, is_stashed))[:_MOST_RUNS]:
        yield from _verdicts_for(runs, steps, result)
    elif not is_stashed and len(printing := _printing(steps)) == 1:
        [at] = printing
        if (guess := guessed_run(steps[at].command)) and _ends_like_tests(result.text):
            verdicts = _verdicts_for([(at, guess)], steps, result)
            yield from ((at, verdict) for _, verdict in verdicts if verdict.reading.summary or verdict.ran)


def later_verdict(run: Run, text: str, viewers: list[Command]) -> Verdict:
    """From a look at the file that holds a run's output. It may not have ended, so only what is said there counts."""
    output = Output(text)
    verdict = verdict_of(Observation(run, "ran", output, view_through(viewers, output.length), prints_alone=False))
    is_partial = verdict.outcome == "passed" and output.text.rstrip().rpartition("\n")[2].startswith(("=== ", "test "))
    return Verdict(run, "unknown") if is_partial else verdict


def _verdicts_for(runs: list[tuple[int, Run]], steps: list[Step], result: ToolResult) -> list[tuple[int, Verdict]]:
    output = Output(result.text, [" ".join(step.command.arguments) for step in steps if step.command.program == "echo"])
    statuses, printing = statuses_of(runs, steps, output), _printing(steps)
    verdicts = []
    for at, run in runs:
        command = steps[at].command
        seen = Observation(run, statuses[at], output, view_through(command.filters, output.length))
        seen.others = [other for place, other in runs if place != at and not other.is_of_repository]
        seen.git_action = command.git.action
        seen.prints_alone = printing <= {at}
        seen.has_all_output = not _is_diverted(command) and not (result.job and not output.lines)
        verdicts.append((at, _verdict_unless_stopped(seen, result)))
    if result.outcome == "error" and printing == set(statuses) and _is_unexplained_chain(verdicts, steps, output):
        return _with_blame(verdicts, statuses, output)
    return verdicts


def _verdict_unless_stopped(seen: Observation, result: ToolResult) -> Verdict:
    """A run that was stopped has failed only if it said so first."""
    verdict = repository_verdict(seen) if seen.run.is_of_repository else verdict_of(seen)
    was_stopped = result.outcome == "interrupted" or result.exit_code in KILLED
    if was_stopped and not (verdict.reading.tests or verdict.reading.summary):
        return Verdict(seen.run, "unknown" if seen.status == "doubtful" else "interrupted")
    return verdict


def _is_unexplained_chain(verdicts: list[tuple[int, Verdict]], steps: list[Step], output: Output) -> bool:
    """Whether a failed script is several checks joined by `&&`, none of which is seen to be at fault."""
    last = len(steps) - 1
    if len(verdicts) < 2 or verdicts[-1][0] != last or len(chain_before(last, steps)) != last:
        return False
    if any(verdict.outcome in ("failed", "interrupted") or verdict.run.is_of_repository for _, verdict in verdicts):
        return False
    if any(step.status == "failed" or step.command.filters for step in steps):
        return False
    return not output.ran_nothing(has_failed=True)


def _with_blame(
    verdicts: list[tuple[int, Verdict]], statuses: dict[int, Status], output: Output
) -> list[tuple[int, Verdict]]:
    """The checks that may have broken a chain are reported as one failure."""
    suspects = [(at, verdict.run) for at, verdict in verdicts if statuses[at] != "ok"]
    if not suspects:
        return verdicts
    started = [(at, run) for at, run in suspects if statuses[at] == "ran"]
    if started and started[-1][0] != verdicts[0][0]:  # the output showed how far it got
        suspects = started[-1:]
    at, run = suspects[-1]
    run = replace(run, text=" && ".join(run.text for _, run in suspects))
    blamed = Verdict(run, "failed", Reading(failed=True, error=output.error() or output.last_line))
    return [*((place, verdict) for place, verdict in verdicts if statuses[place] == "ok"), (at, blamed)]


def _runs_of(steps: list[Step], is_stashed: bool) -> Iterator[tuple[int, Run]]:
    """Leaves out what runs between `git stash` and `git stash pop`, which checks the code as it was."""
    for at, step in enumerate(steps):
        if step.command.program in ("git", "gh"):
            is_stashed = stashed_after(step.command, is_stashed)
            yield from ((at, run) for run in repository_runs(step.command))
        elif not is_stashed and (run := run_of(step.command)):
            yield at, run


def stashed_after(command: Command, was_stashed: bool) -> bool:
    action, words, _ = command.git
    if action == "stash" and words[:1] not in (["list"], ["show"], ["drop"]):
        return words[:1] not in (["pop"], ["apply"])
    return was_stashed


def _printing(steps: list[Step]) -> set[int]:
    return {at for at, step in enumerate(steps) if not _is_quiet(step.command)}


def _is_quiet(command: Command) -> bool:
    """It prints nothing that could be taken for a check's output."""
    if command.program in ("sed", "perl", "cat") and (command.outputs or "-i" in command.words):
        return True
    return command.piped or command.program in _QUIET or command.git.action == "add"


def _is_diverted(command: Command) -> bool:
    return command.hides_errors or command.then == "&" or any(part.outputs for part in (command, *command.filters))


def _ends_like_tests(text: str) -> bool:
    return bool(re.search(r"FAIL|\d (?:pass|fail|example|test)", text[-600:]))
