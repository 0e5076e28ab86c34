"""Judging one run by its status and its output together, since either can mislead alone."""

from typing import Literal

from msgspec import Struct, field

from compactor.gather.checks.commands import runs_announced, tool_named
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.pipes import View
from compactor.gather.checks.run import Run
from compactor.gather.checks.tool import Tool
from compactor.gather.checks.tools import TOOLS
from compactor.shell.steps import Status

# quiet: a search of the output found nothing, which proves only that what was searched for is not there.
# mended: a formatter has put right what its own check finds.
Outcome = Literal["passed", "failed", "quiet", "mended", "interrupted", "unknown"]


class Verdict(Struct):
    run: Run
    outcome: Outcome
    reading: Reading = field(default_factory=Reading)
    searched: tuple[str, ...] = ()
    ran: list[str] = []  # the tools and scripts that it was seen to run


class Trial(Struct):
    """A run, and everything that bears on its outcome."""

    run: Run
    status: Status
    output: Output
    view: View
    others: list[Run] = []  # the other checks that print to the same output
    is_alone: bool = True  # nothing else that prints there is unforeseeable
    is_silence_telling: bool = False  # it has ended, and whatever it printed went to this output


def judge(trial: Trial) -> Verdict:
    run, status, output = trial.run, trial.status, trial.output
    readings = [output.read(tool) for tool in _tools_for(run, trial.others) if output.may_be_of(tool)]
    passes = [reading.tool for reading in readings if reading.passed and reading.tool]
    failures = [reading for reading in readings if _is_failure(reading, trial)]
    failure = max(failures, key=lambda reading: _strength(reading, run), default=None)
    if failure and _is_a_twins(failure, trial):
        return Verdict(run, "passed" if status == "ok" else "unknown")
    if failure and not _is_overruled(failure, passes, trial):
        return Verdict(run, "failed", failure)
    if not passes and output.ran_nothing(has_failed=status != "ok"):
        return Verdict(run, "unknown")
    is_sole = not trial.others and status != "doubtful"
    if status == "failed" or (is_sole and run.is_script and output.runner_failed):
        return _failed_somehow(trial)
    if status == "ok" or any(_proves_pass(tool, trial) for tool in passes):
        return Verdict(run, "passed", ran=[tool.name for tool in passes] + _announced(trial))
    if is_sole and trial.is_alone and not passes and output.looks_failed:
        return _failed_somehow(trial)
    return _of_silence(trial) if trial.is_silence_telling and status != "doubtful" else Verdict(run, "unknown")


def _tools_for(run: Run, others: list[Run]) -> list[Tool]:
    """The tools whose output may be this run's, and no other's in the same script."""
    if not run.is_script:
        return [tool for tool in TOOLS if tool.name == run.name]
    taken = {other.name for other in others} | ({other.sort for other in others} - {run.sort})
    return [
        tool
        for tool in TOOLS
        if taken.isdisjoint((tool.name, tool.sort))
        and (run.language in ("", tool.language) or (run.language == "javascript" and tool.sort == "test"))
    ]


def _is_failure(reading: Reading, trial: Trial) -> bool:
    """An item of a numbered list is a failing test only beside a summary, or where that runner is known to run."""
    is_loose = trial.run.is_script and reading.tool and reading.tool.test.startswith(r"\d+\) ")
    return reading.failed and bool(reading.summary or not is_loose)


def _strength(reading: Reading, run: Run) -> tuple[bool, ...]:
    is_expected = reading.tool is not None and reading.tool.sort == run.sort
    return bool(reading.summary), bool(reading.tests), is_expected, reading.is_fault


def _is_a_twins(failure: Reading, trial: Trial) -> bool:
    """Whether another run of the same tool in this script names the culprit, and this one does not."""
    said = " ".join([*failure.tests, failure.error])

    def names_it(run: Run) -> bool:
        return any(word.rpartition("/")[2] in said for word in run.targets + run.filters)

    twins = [other for other in trial.others if other.name == trial.run.name]
    return bool(twins) and (trial.status == "ok" or (any(map(names_it, twins)) and not names_it(trial.run)))


def _is_overruled(failure: Reading, passes: list[Tool], trial: Trial) -> bool:
    """Passing tests print errors too. A status of 0 is not enough, though: some transcripts never record another."""
    if trial.status == "ok":
        return bool(passes or trial.others or (trial.run.is_script and not trial.is_alone))
    if trial.status == "doubtful" and trial.others and trial.run.is_script:
        return True
    is_weak = not (failure.summary or failure.tests or trial.status == "failed" or trial.output.runner_failed)
    return is_weak and trial.run.sort == "test" and any(tool.sort == "test" for tool in passes)


def _proves_pass(tool: Tool, trial: Trial) -> bool:
    run, view = trial.run, trial.view
    if run.sort == "test" and tool.sort != "test":
        return False
    if run.is_script and trial.others and (trial.status == "doubtful" or trial.output.runner_failed):
        return False
    if tool.piecemeal or (run.is_script and tool.sort != "test") or (run.is_script and view.is_cut):
        return view.is_whole or (not view.is_cut and view.seeks_failures(run.sort == "test"))
    return True


def _announced(trial: Trial) -> list[str]:
    return runs_announced(trial.output.text) if trial.run.is_script and not trial.others else []


def _failed_somehow(trial: Trial) -> Verdict:
    tool = None if trial.run.is_script else tool_named(trial.run.name)
    error = trial.output.error(tool.error if tool else ())
    if not error and trial.is_alone and not trial.others:
        error = trial.output.last_words
    return Verdict(trial.run, "failed", Reading(tool, failed=True, error=error))


def _of_silence(trial: Trial) -> Verdict:
    run, view, output = trial.run, trial.view, trial.output
    if view.searches:
        said = [line for line in output.lines if line != "0"]
        is_general = view.seeks_failures(run.sort == "test")
        if len(said) == 1 and said[0].isdecimal() and len(said[0]) < 7 and is_general and run.sort != "test":
            return Verdict(run, "failed", Reading(tool_named(run.name), failed=True, count=int(said[0])))
        if any(line.isdecimal() or any(word in line.lower() for word in view.words) for line in said):
            return Verdict(run, "unknown")
        if is_general and (not said or not trial.is_alone):
            return Verdict(run, "passed")
        return Verdict(run, "quiet", searched=view.words)
    is_clean = not (output.looks_failed or output.runner_failed or output.error())
    if run.sort != "test" and view.is_whole and is_clean:
        return Verdict(run, "passed", ran=_announced(trial))
    return Verdict(run, "unknown")
