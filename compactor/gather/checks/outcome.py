"""The outcome of one run, from its status and its output together, since either can mislead alone."""

from typing import Literal

from msgspec import Struct, field

from compactor.gather.checks.commands import runs_announced
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.pipes import View
from compactor.gather.checks.tools import NO_TOOL, Tool, tool_named, tool_table
from compactor.gather.records import Run
from compactor.shell.steps import Status

# quiet: a search of the output found nothing, which proves only that what was searched for is not there.
#        Or a filter that hides some lines left no error.
# formatted: a formatter has fixed what its own check finds.
Outcome = Literal["passed", "failed", "quiet", "formatted", "interrupted", "unknown"]


class Verdict(Struct):
    run: Run
    outcome: Outcome
    reading: Reading = field(default_factory=Reading)
    searched: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    output: Output | None = None  # of a run that passed
    ran: list[str] = []  # the tools and scripts that it was seen to run
    is_push: bool = False  # a push went through, so CI has newer code


class Observation(Struct):
    """A run, and everything that bears on its outcome."""

    run: Run
    status: Status
    output: Output
    view: View
    others: list[Run] = []  # the other checks that print to the same output
    prints_alone: bool = True  # no other command in the script prints anything that could be taken for its output
    has_all_output: bool = False  # it has ended, and whatever it printed went to this output
    git_action: str = ""  # `commit`, `status` and so on, if the command is git's

    @property
    def is_only_check(self) -> bool:
        """It surely started, and no other check did."""
        return not self.others and self.status != "doubtful"


def verdict_of(seen: Observation) -> Verdict:
    run, output = seen.run, seen.output
    readings = [output.read(tool) for tool in _tools_for(run, seen.others) if output.may_be_of(tool)]
    passes = [reading.tool for reading in readings if reading.passed]
    if failure := _clearest_failure(readings, run):
        if _belongs_to_another_run(failure, seen):
            return Verdict(run, "passed" if seen.status == "ok" else "unknown")
        if not (failure.tests or failure.error or failure.count) and output.ran_nothing(has_failed=True):
            return Verdict(run, "unknown")
        if not _is_overruled(failure, passes, seen):
            return Verdict(run, "failed", failure)
    if not passes and output.ran_nothing(has_failed=seen.status != "ok"):
        return Verdict(run, "unknown")
    return _verdict_without_named_failure(passes, seen)


def _verdict_without_named_failure(passes: list[Tool], seen: Observation) -> Verdict:
    run, status, output = seen.run, seen.status, seen.output
    if status == "failed" or (seen.is_only_check and run.is_script and output.runner_failed):
        return _unrecognised_failure(seen)
    if status == "ok" or any(_proves_pass(tool, seen) for tool in passes):
        return Verdict(run, "passed", ran=[tool.name for tool in passes] + _announced(seen), output=output)
    if seen.is_only_check and seen.prints_alone and not passes and output.looks_failed:
        return _unrecognised_failure(seen)
    return _verdict_from_silence(seen)


def _tools_for(run: Run, others: list[Run]) -> list[Tool]:
    """The tools whose output may be this run's, and no other's in the same script."""
    if not run.is_script:
        return [tool for tool in tool_table().tools if tool.name == run.name]
    taken = {other.name for other in others} | ({other.sort for other in others} - {run.sort})
    return [
        tool
        for tool in tool_table().tools
        if taken.isdisjoint((tool.name, tool.sort))
        and (run.language in ("", tool.language) or (run.language == "javascript" and tool.sort == "test"))
    ]


def _clearest_failure(readings: list[Reading], run: Run) -> Reading | None:
    def counts(reading: Reading) -> bool:
        needs_summary = run.is_script and reading.tool.test_needs_summary
        return reading.failed and bool(reading.summary or not needs_summary)

    def clarity(reading: Reading) -> tuple[bool, ...]:
        return bool(reading.summary), bool(reading.tests), reading.tool.sort == run.sort, reading.is_fault

    return max(filter(counts, readings), key=clarity, default=None)


def _belongs_to_another_run(failure: Reading, seen: Observation) -> bool:
    """Whether another run of the same tool in this script names what failed, and this one does not."""
    said = " ".join([*failure.tests, failure.error])

    def names_it(run: Run) -> bool:
        return any(word.rpartition("/")[2] in said for word in run.targets + run.filters)

    same_tool = [other for other in seen.others if other.name == seen.run.name]
    return bool(same_tool) and (seen.status == "ok" or (any(map(names_it, same_tool)) and not names_it(seen.run)))


def _is_overruled(failure: Reading, passes: list[Tool], seen: Observation) -> bool:
    """Passing tests print errors too. A status of 0 is not enough, though: some transcripts never record another."""
    if seen.status == "ok":
        return bool(passes or seen.others or (seen.run.is_script and not seen.prints_alone))
    if seen.status == "doubtful" and seen.others and seen.run.is_script:
        return True
    is_weak = not (failure.summary or failure.tests or seen.status == "failed" or seen.output.runner_failed)
    return is_weak and seen.run.sort == "test" and any(tool.sort == "test" for tool in passes)


def _proves_pass(tool: Tool, seen: Observation) -> bool:
    """Whether the tool's line of success speaks for the whole run."""
    run, view = seen.run, seen.view
    if run.sort == "test" and tool.sort != "test":
        return False
    if run.is_script and seen.others and (seen.status == "doubtful" or seen.output.runner_failed):
        return False
    more_may_follow = tool.passes_in_parts or (run.is_script and (tool.sort != "test" or view.is_cut))
    if more_may_follow:
        return view.is_whole or (not view.is_cut and view.seeks_failures(run.sort == "test"))
    return True


def _announced(seen: Observation) -> list[str]:
    return runs_announced(seen.output.text) if seen.run.is_script and not seen.others else []


def _unrecognised_failure(seen: Observation) -> Verdict:
    tool = NO_TOOL if seen.run.is_script else tool_named(seen.run.name)
    error = seen.output.error(tool.error)
    if not error and seen.prints_alone and not seen.others:
        error = seen.output.last_line
    return Verdict(seen.run, "failed", Reading(tool, failed=True, error=error))


def _verdict_from_silence(seen: Observation) -> Verdict:
    """The status is lost and there is no summary. Builds and linters often print nothing when they pass."""
    run, output = seen.run, seen.output
    if not seen.has_all_output or seen.status == "doubtful":
        return Verdict(run, "unknown")
    if seen.view.searches:
        return _verdict_from_search(seen)
    is_clean = not (output.looks_failed or output.runner_failed or output.error())
    if run.sort != "test" and seen.view.is_whole and is_clean:
        return Verdict(run, "passed", ran=_announced(seen))
    if seen.view.hidden and is_clean and not (seen.view.is_cut or seen.view.is_mangled):
        return Verdict(run, "quiet", hidden=seen.view.hidden)
    return Verdict(run, "unknown")


def _verdict_from_search(seen: Observation) -> Verdict:
    run, view = seen.run, seen.view
    found = [line for line in seen.output.lines if line != "0"]
    seeks_failures = view.seeks_failures(run.sort == "test")
    is_count = len(found) == 1 and found[0].isdecimal() and len(found[0]) < 7  # as from `grep -c error`
    if is_count and seeks_failures and run.sort != "test":
        return Verdict(run, "failed", Reading(tool_named(run.name), failed=True, count=int(found[0])))
    if (view.is_mangled and view.hidden) or any(map(view.may_have_found, found)):
        return Verdict(run, "unknown")
    if seeks_failures and (not found or not seen.prints_alone):
        return Verdict(run, "passed")
    return Verdict(run, "quiet", searched=view.words, hidden=view.hidden)
