"""Failures that no check reports: the last command, whatever it was, and the hooks that run when the agent stops."""

from compactor.core.events import ToolResult
from compactor.gather.checks.commands import command_text, does_work
from compactor.gather.checks.outcome import Verdict
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.repository import inner_failure
from compactor.gather.records import Run
from compactor.gather.writes.effects import effect_of
from compactor.shell.command import Command
from compactor.shell.steps import KILLED, Step

STOP_HOOK = "Stop hook"


def command_error(steps: list[Step], result: ToolResult) -> Verdict | None:
    """What a failed script's last piece of work said, if the failure is surely that work's."""
    suspects = [] if result.exit_code in KILLED else _suspects(steps)
    # A failed write is listed with the writes.
    if not suspects or any(_is_probe(step.command) or effect_of(step.command) for step in suspects):
        return None
    output = Output(result.text, [" ".join(step.command.arguments) for step in steps if step.command.program == "echo"])
    command, text = suspects[-1].command, " && ".join(command_text(step.command) for step in suspects)
    # git also fails when there is nothing to do, and without an exit code the words may be the host's.
    trusts_last_line = command.program != "git" and result.exit_code is not None
    if not (error := output.error() or (output.last_line if trusts_last_line else "")):
        return None
    return Verdict(Run(command.program, "all", "", text, command.folder), "failed", Reading(failed=True, error=error))


def _suspects(steps: list[Step]) -> list[Step]:
    working = [step for step in steps if does_work(step.command)]
    if any(step.status == "failed" for step in steps):
        return [step for step in working if step.status == "failed"]
    return _last_chain(working) if working and working[-1] is steps[-1] else []


def _last_chain(working: list[Step]) -> list[Step]:
    """Any of the commands that `&&` joins may have been the one to fail."""
    start = len(working) - 1
    while start and working[start].status == "doubtful" and working[start - 1].command.then == "&&":
        start -= 1
    return working[start:] if working[start].status == "ran" and start < len(working) - 1 else []


def _is_probe(command: Command) -> bool:
    """Code written into the command, or a question to a tool, is tried once and dropped without a word."""
    words = command.arguments
    return bool(command.stdin) or not {"-c", "-e", "--eval", "--help", "--version"}.isdisjoint(words[:2])


def hook_verdict(text: str, folder: str) -> Verdict:
    """A hook also blocks merely to tell the agent to go on, so only an error counts."""
    run = Run(STOP_HOOK, "hook", "", STOP_HOOK, folder)
    if not text:
        return Verdict(run, "passed")
    output = Output(text)
    if reading := inner_failure(output):
        return Verdict(run, "failed", reading)
    error = output.plain_error or (output.error() if len(output.lines) > 2 else "")
    if not error or output.ran_nothing(has_failed=True):
        return Verdict(run, "unknown")
    return Verdict(run, "failed", Reading(failed=True, error=error))
