"""Judging the checks in a shell call by status and output together, since either can mislead alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from compactor.events import ToolResult
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.runs import Run, run_of, tool_named
from compactor.gather.checks.tool import Tool
from compactor.gather.checks.tools import TOOLS
from compactor.gather.shell.git import git_call
from compactor.gather.shell.script import Command
from compactor.gather.shell.steps import Step
from compactor.gather.shell.wrappers import operands, option_values

# quiet: a search of its output found nothing, which proves only that what was searched for is not there.
Outcome = Literal["passed", "failed", "quiet", "interrupted", "unknown"]

_KILLED = (124, 130, 137, 143, -2, -9, -15)
_SEARCHES = frozenset("grep egrep rg findstr select-string".split())
_SILENT = frozenset("cd pushd popd set source . : true sleep mkdir rm mv cp touch chmod unset echo printf".split())


@dataclass(slots=True)
class Verdict:
    run: Run
    outcome: Outcome
    reading: Reading = field(default_factory=Reading)
    searched: list[str] = field(default_factory=list)  # the words that its output was searched for
    passed_tools: list[str] = field(default_factory=list)  # those that a script was seen to run with success


def verdicts_of(steps: list[Step], result: ToolResult) -> Iterator[tuple[int, Verdict]]:
    """Each with the index of its step."""
    runs = {at: run for at, step in _on_own_code(steps) if (run := run_of(step.command))}
    if not runs:
        return
    output = Output(result.text)
    is_cut_short = result.outcome == "interrupted" or result.exit_code in _KILLED
    verdicts = {
        at: _Judge(run, steps[at], steps, output, result).verdict(list(runs.values())) for at, run in runs.items()
    }
    for at, verdict in verdicts.items():
        if is_cut_short and not (verdict.reading.tests or verdict.reading.summary):
            verdict.outcome = "interrupted"
        yield at, verdict


def _on_own_code(steps: list[Step]) -> Iterator[tuple[int, Step]]:
    """Leaves out what runs between `git stash` and `git stash pop`: that checks the code as it was."""
    stashes = [
        (at, git_call(s.command).words[:1]) for at, s in enumerate(steps) if git_call(s.command).action == "stash"
    ]
    away = next(
        (at for at, words in stashes if words not in (["pop"], ["apply"], ["list"], ["show"], ["drop"])), len(steps)
    )
    back = next((at for at, words in stashes if at > away and words in (["pop"], ["apply"])), len(steps))
    for at, step in enumerate(steps):
        if not away < at < back or step.command.program == "git":
            yield at, step


@dataclass
class _Judge:
    run: Run
    step: Step
    steps: list[Step]
    output: Output
    result: ToolResult

    def verdict(self, runs: list[Run]) -> Verdict:
        run, status = self.run, self.step.status
        if run.name in ("git hook", "git merge", "gh"):
            return self._of_git(is_alone=all(other.sort in ("hook", "merge") for other in runs))
        others = [other for other in runs if other is not run and other.sort not in ("hook", "merge", "ci")]
        readings = [self.output.read(tool) for tool in _tools_for(run, others)]
        failures = [
            reading for reading in readings if reading.failed and (reading.summary or not _is_loose(reading, run))
        ]
        failure = max(
            failures, key=lambda r: (bool(r.summary), bool(r.tests), r.tool and r.tool.sort == run.sort), default=None
        )
        passes = [reading.tool.name for reading in readings if reading.passed and reading.tool]
        twins = [other for other in others if other.name == run.name]
        if failure and twins and not _is_about(failure, run, twins):
            failure, passes = None, []
            if status != "ok":
                return Verdict(run, "unknown")
        if failure and (status != "ok" or (failure.summary and not others and not passes)):
            return Verdict(run, "failed", failure)
        if status == "ok":
            return Verdict(run, "passed", passed_tools=passes)
        if not passes and self.output.did_not_run:
            return Verdict(run, "unknown")
        is_sole = not others and status != "doubtful"
        if status == "failed" or (is_sole and run.is_script and self.output.runner_failed):
            return Verdict(run, "failed", self._general_reading())
        if passes and self._shows_the_end():
            return Verdict(run, "passed", passed_tools=passes)
        if status == "doubtful":
            return Verdict(run, "unknown")
        if is_sole and not passes and self._owns_output() and self.output.looks_failed:
            return Verdict(run, "failed", self._general_reading())
        return self._of_silence()

    def _general_reading(self) -> Reading:
        tool = None if self.run.is_script else tool_named(self.run.name)
        return Reading(tool, failed=True, error=self.output.error(tool.error if tool else ()))

    def _of_git(self, is_alone: bool) -> Verdict:
        """Git and gh fail for many reasons, so only their output can show that a check did."""
        run, output = self.run, self.output
        tool = tool_named(run.name)
        reading = output.read(tool) if tool else Reading()
        if run.name == "gh":
            is_pending = "\tpending\t" in output.text or (
                any(f.program != "cat" for f in self.step.command.filters[:1]) and len(output.lines) >= 5
            )
            return Verdict(
                run,
                "failed" if reading.failed else "passed" if reading.passed and not is_pending else "unknown",
                reading,
            )
        if self.step.status == "ok":
            return Verdict(run, "passed")
        if reading.failed:
            reading.error = "" if run.sort == "merge" else reading.error
            return Verdict(run, "failed", reading)
        if output.matches(
            r"\[\S+ (?:\(root-commit\) )?[0-9a-f]{7,}\] |Successfully rebased|Merge made by|\S+ +\S+ -> \S"
        ):
            return Verdict(run, "passed")
        if run.sort == "hook" and is_alone and self.step.status != "doubtful":
            readings = (output.read(tool) for tool in TOOLS if tool.language)
            if failure := next((found for found in readings if found.summary), None):
                return Verdict(run, "failed", failure)
        return Verdict(run, "unknown")

    def _shows_the_end(self) -> bool:
        """Whether no later failure can have been cut off."""
        for command in self.step.command.filters:
            if command.program == "head" and len(self.result.text.splitlines()) >= _lines_kept(command):
                return self.run.language in ("python", "javascript", "ruby") and not self.run.is_script
        return True

    def _owns_output(self) -> bool:
        """Whether no other command of the script prints anything unforeseen."""
        mains = (step.command for step in self.steps if step is not self.step and not step.command.piped)
        return all(c.program in _SILENT or c.outputs or c.stdin or "-i" in c.words for c in mains)

    def _of_silence(self) -> Verdict:
        run, command = self.run, self.step.command
        is_hidden = (
            command.outputs or command.hides_errors or command.then == "&" or any(f.outputs for f in command.filters)
        )
        if is_hidden or (self.result.job and not self.output.lines) or self.result.outcome not in ("ok", "error"):
            return Verdict(run, "unknown")
        searches = [f for f in command.filters if f.program in _SEARCHES and not _inverts(f)]
        if searches:
            words = [word for search in searches[-1:] for word in _words_of(search)]
            echoes = [
                " ".join(step.command.arguments).partition("$")[0]
                for step in self.steps
                if step.command.program == "echo"
            ]
            rest = [
                line for line in self.output.lines if line != "0" and not any(e and line.startswith(e) for e in echoes)
            ]
            hits = [line for line in rest if any(word in line.lower() for word in words) or line.isdigit()]
            if hits:
                return Verdict(run, "unknown")
            is_general = len(searches) == 1 and any(re.match(r"error(?: ts|\W*$)|fail", word) for word in words)
            sees_failures = run.sort != "test" or any("fail" in word for word in words)
            return Verdict(run, "passed" if is_general and sees_failures and not rest else "quiet", searched=words)
        is_whole = all(f.program in ("tail", "head", "cat", "tee") or _inverts(f) for f in command.filters)
        if run.sort in ("build", "lint", "types") and is_whole and self._shows_the_end():
            if not self.output.lines or not (
                self.output.looks_failed or self.output.error() or self.output.runner_failed
            ):
                return Verdict(run, "passed")
        return Verdict(run, "unknown")


def _tools_for(run: Run, others: list[Run]) -> list[Tool]:
    """The tools whose output may be this run's, and no other's in the same script."""
    if not run.is_script:
        return [tool for tool in TOOLS if tool.name == run.name]
    names, sorts = {other.name for other in others}, {other.sort for other in others} - {run.sort}
    return [
        tool
        for tool in TOOLS
        if tool.sort not in ("ci", "merge", *sorts)
        and tool.name not in (*names, "git hook")
        and (
            not run.language or tool.language == run.language or (run.language == "javascript" and tool.sort == "test")
        )
    ]


def _is_loose(reading: Reading, run: Run) -> bool:
    """A numbered list or a bullet names a failing test only if that test runner is known to have run."""
    return run.is_script and reading.tool is not None and reading.tool.name in ("mocha", "phpunit", "mix test")


def _is_about(failure: Reading, run: Run, twins: list[Run]) -> bool:
    """Which of several runs of one tool failed: the one that names the culprit, else the last."""
    said = " ".join([*failure.tests, failure.error])
    named = [r for r in (run, *twins) if any(word.rpartition("/")[2] in said for word in r.targets + r.filters)]
    return any(r is run for r in named) if named else True


def _inverts(command: Command) -> bool:
    return command.program in _SEARCHES and any(re.fullmatch(r"-\w*v\w*", word) for word in command.arguments)


def _words_of(search: Command) -> list[str]:
    """The plain words in a search's pattern. A transcript's own patterns are never run."""
    patterns = option_values(search.arguments, ("-e",)) or operands(search.arguments, ("-A", "-B", "-C", "-m"))[:1]
    branches = [branch.replace("\\", "") for pattern in patterns for branch in pattern[:300].lower().split("|")]
    return [
        word for branch in branches if (word := max(re.findall(r"[\w ./:-]+", branch), key=len, default="").strip(" ."))
    ]


def _lines_kept(command: Command) -> int:
    numbers = re.findall(r"\d{1,6}", " ".join(command.arguments))
    return int(numbers[0]) if numbers else 10
