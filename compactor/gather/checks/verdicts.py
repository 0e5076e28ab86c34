"""The checks in a shell call, each with its verdict."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from compactor.core.events import ToolResult
from compactor.gather.checks.chains import chain_before, statuses_of
from compactor.gather.checks.commands import guessed_run, mending_run, run_of
from compactor.gather.checks.judge import Trial, Verdict, judge
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.pipes import view_through
from compactor.gather.checks.repository import judge_repository, repository_runs
from compactor.gather.checks.run import Run
from compactor.shell.command import Command
from compactor.shell.git import git_call
from compactor.shell.steps import KILLED, Status, Step

_MOST_RUNS = 20
_ONLY_LOOKS = frozenset("cd echo ls cat sed nl head tail grep rg find wc sort".split())
_OF_THE_REPOSITORY = ("hook", "merge", "ci")
_FORESEEABLE = frozenset("cd pushd popd set source . : true sleep mkdir rm mv cp touch chmod unset echo printf".split())


def verdicts_of(steps: list[Step], result: ToolResult) -> Iterator[tuple[int, Verdict]]:
    """Each with the index of its step."""
    doers = [(at, step) for at, step in enumerate(steps) if step.command.program not in _ONLY_LOOKS]
    if not doers:
        return
    for at, step in doers:
        if step.status in ("ok", "ran") and result.outcome != "interrupted" and (mender := mending_run(step.command)):
            yield at, Verdict(mender, "mended")
    talkers = [at for at, step in enumerate(steps) if not _is_foreseeable(step.command)]
    runs = list(_runs_of(doers))[:_MOST_RUNS]
    is_guess = not runs and len(talkers) == 1 and _ends_like_tests(result.text)
    if is_guess and (guess := guessed_run(steps[talkers[0]].command)):
        runs = [(talkers[0], guess)]
    if not runs:
        return
    output = Output(result.text, [" ".join(step.command.arguments) for step in steps if step.command.program == "echo"])
    statuses = statuses_of(runs, steps, output)
    verdicts = []
    for at, run in runs:
        command = steps[at].command
        trial = Trial(run, statuses[at], output, view_through(command.filters, output.length))
        trial.others = [other for place, other in runs if place != at and not _is_of_repository(other)]
        trial.is_alone = set(talkers) <= {at}
        trial.is_silence_telling = not _is_diverted(command) and not (result.job and not output.lines)
        verdict = judge_repository(trial) if _is_of_repository(run) else judge(trial)
        has_proof = verdict.reading.tests or verdict.reading.summary
        if (result.outcome == "interrupted" or result.exit_code in KILLED) and not has_proof:
            verdict = Verdict(run, "unknown" if statuses[at] == "doubtful" else "interrupted")
        if not is_guess or verdict.reading.summary or verdict.ran:
            verdicts.append((at, verdict))
    if result.outcome == "error" and set(talkers) == set(statuses):
        verdicts = _with_blame(verdicts, steps, statuses, output)
    yield from verdicts


def _with_blame(
    verdicts: list[tuple[int, Verdict]], steps: list[Step], statuses: dict[int, Status], output: Output
) -> list[tuple[int, Verdict]]:
    """A chain of checks has failed. If none is seen to be at fault, those that may be are reported as one."""
    last = len(steps) - 1
    suspects = [(at, verdict.run) for at, verdict in verdicts if statuses[at] != "ok"]
    is_chain = len(verdicts) > 1 and last in statuses and len(chain_before(last, steps)) == last
    is_explained = any(v.outcome in ("failed", "interrupted") or _is_of_repository(v.run) for _, v in verdicts)
    is_sound = not any(step.status == "failed" or step.command.filters for step in steps)
    if not (is_chain and is_sound and suspects) or is_explained or output.ran_nothing(has_failed=True):
        return verdicts
    started = [(at, run) for at, run in suspects if statuses[at] == "ran"]
    if started and started[-1][0] != verdicts[0][0]:  # the output showed how far it got
        suspects = started[-1:]
    at, run = suspects[-1]
    run = replace(run, text=" && ".join(run.text for _, run in suspects))
    blamed = Verdict(run, "failed", Reading(failed=True, error=output.error() or output.last_words))
    return [*((place, verdict) for place, verdict in verdicts if statuses[place] == "ok"), (at, blamed)]


def later_verdict(run: Run, text: str, viewers: list[Command]) -> Verdict:
    """From a look at the file that holds a run's output. It may not have ended, so only what is said there counts."""
    output = Output(text)
    verdict = judge(Trial(run, "ran", output, view_through(viewers, output.length), is_alone=False))
    is_partial = verdict.outcome == "passed" and output.text.rstrip().rpartition("\n")[2].startswith(("=== ", "test "))
    return Verdict(run, "unknown") if is_partial else verdict


def _runs_of(steps: list[tuple[int, Step]]) -> Iterator[tuple[int, Run]]:
    """Leaves out what runs between `git stash` and `git stash pop`, which checks the code as it was."""
    is_stashed = False
    for at, step in steps:
        action, words, _ = git_call(step.command)
        if action == "stash" and words[:1] not in (["list"], ["show"], ["drop"]):
            is_stashed = words[:1] not in (["pop"], ["apply"])
        if step.command.program in ("git", "gh"):
            yield from ((at, run) for run in repository_runs(step.command))
        elif not is_stashed and (run := run_of(step.command)):
            yield at, run


def _is_of_repository(run: Run) -> bool:
    return run.sort in _OF_THE_REPOSITORY and run.text.startswith(("git ", "gh "))


def _is_foreseeable(command: Command) -> bool:
    """It prints nothing that could be taken for a check's output."""
    if command.program in ("sed", "perl", "cat") and (command.outputs or "-i" in command.words):
        return True
    return command.piped or command.program in _FORESEEABLE or git_call(command).action == "add"


def _is_diverted(command: Command) -> bool:
    return command.hides_errors or command.then == "&" or any(part.outputs for part in (command, *command.filters))


def _ends_like_tests(text: str) -> bool:
    return bool("FAIL" in text[-600:] or re.search(r" (?<=\d )(?:pass|fail|example|test)", text[-600:]))
