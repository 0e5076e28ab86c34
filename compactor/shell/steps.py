"""How each command of a script fared, given that there is one status and one output for them all."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from compactor.core.events import FileTouch, ToolResult
from compactor.shell.command import Command
from compactor.shell.git import announced_commits

# ok, failed: its own status is known. ran: it ran, and its status is lost. doubtful: it may never have started.
Status = Literal["ok", "failed", "ran", "doubtful"]

KILLED = (124, 130, 137, 143, -2, -9, -15)  # by a time limit or a signal

# These say so, under their own name, when they fail.
_REPORT_ERRORS = frozenset(
    ": cd pushd popd set source . echo printf true sleep mkdir touch cp mv rm rmdir ln chmod cat tee sed perl "
    "head tail wc sort pwd date unset".split()
)
_GIT_REPORTS_ERRORS = frozenset("add mv rm status log diff branch checkout switch restore stash fetch".split())


class Step(Struct):
    command: Command
    status: Status
    touches: Sequence[FileTouch] = ()  # the files that it changed or read


def steps_of(commands: list[Command], result: ToolResult) -> list[Step]:
    steps = [Step(command, "ran") for command in commands]
    if result.outcome not in ("ok", "error"):
        for step in steps[1:]:
            step.status = "doubtful"
        return steps
    output = f"\n{result.text[:4000]}\n{result.text[-4000:]}\n"
    chains = _chains(steps)
    for chain, following in pairwise(chains):
        last = chain[-1].command
        ends_well = last.stops_script and result.outcome == "ok"
        _set_statuses(chain, ends_well or _echoed_status(last, following[0].command, output), output)
        if last.then == "||":
            following[0].status = "doubtful"
    if chains:
        succeeded = result.outcome == "ok" and not result.exit_code
        committed = 0 if succeeded else _last_committed(steps, chains[-1], result.text)
        _mark_succeeded(chains[-1][:committed])
        _set_statuses(chains[-1][committed:], succeeded, output)
        if succeeded and steps[-1].command.piped and steps[-1].command.then == ";":
            _mark_succeeded(steps[-1:])  # a pipeline's status is its last command's
    was_killed, before = result.exit_code in KILLED, "ran"
    for step in steps:
        if step.command.piped and before == "doubtful":
            step.status = "doubtful"
        elif was_killed and step.status == "failed":
            step.status = "ran"
        before = step.status
    return steps


def _chains(steps: list[Step]) -> list[list[Step]]:
    """Runs of pipelines that are joined by `&&`."""
    chains: list[list[Step]] = []
    for step in steps:
        if step.command.piped:
            continue
        if chains and chains[-1][-1].command.then == "&&":
            chains[-1].append(step)
        else:
            chains.append([step])
    return chains


def _set_statuses(chain: list[Step], succeeded: bool | None, output: str) -> None:
    if chain[0].status == "doubtful" or chain[-1].command.then == "&":
        for step in chain:
            step.status = chain[0].status
        return
    proven = len(chain) if succeeded else _last_echoed(chain, output)
    _mark_succeeded(chain[:proven])
    if rest := chain[proven:]:
        _find_break(rest, succeeded is False, output)


def _find_break(steps: list[Step], has_failed: bool, output: str) -> None:
    """Mark the step at which a chain may have stopped, and those on either side of it."""
    at = next((at for at, step in enumerate(steps) if _reported_error(step.command, output)), None)
    is_certain = at is not None
    if at is None:
        if not has_failed:
            return
        suspects = [at for at, step in enumerate(steps) if _may_fail_quietly(step.command)] or [len(steps) - 1]
        at = suspects[0]
        is_certain = len(suspects) == 1 and _owns_status(steps[at].command)
    _mark_succeeded(steps[:at])
    steps[at].status = "failed" if is_certain else "ran"
    for step in steps[at + 1 :]:
        step.status = "doubtful"


def _mark_succeeded(steps: list[Step]) -> None:
    for step in steps:
        step.status = "ok" if _owns_status(step.command) else "ran"


def _owns_status(command: Command) -> bool:
    """Whether the status of its pipeline is its own."""
    if command.conditional:
        return False
    return not command.filters or (command.pipefail and all(f.program in ("tail", "tee") for f in command.filters))


def _reports_errors(command: Command) -> bool:
    if command.program == "git":
        return "".join(command.words[1:2]) in _GIT_REPORTS_ERRORS
    return command.program in _REPORT_ERRORS


def _may_fail_quietly(command: Command) -> bool:
    return not _reports_errors(command.filters[-1] if command.filters and not command.pipefail else command)


def _reported_error(command: Command, output: str) -> bool:
    if command.filters or not _reports_errors(command):
        return False
    if command.program == "git":
        lines = re.findall(r"\n(?:fatal|error): [^\n]*", output)
        named = [word for word in command.words[2:6] if len(word) > 2 and not word.startswith("-")]
        overwrites = command.words[1] in ("checkout", "switch") and "would be overwritten by checkout" in output
        return overwrites or any(word in line for line in lines[:5] for word in named)
    if command.program == "cd":
        return ": cd: " in output or "cd:1: " in output
    return command.program.isalpha() and f"\n{command.program}: " in output


def _last_echoed(chain: list[Step], output: str) -> int:
    """An `echo` that shows in the output proves everything before it."""
    for at in range(len(chain) - 1, 0, -1):
        command = chain[at].command
        if command.program == "echo" and (text := " ".join(command.arguments).strip()) and f"\n{text}\n" in output:
            return at
    return 0


def _last_committed(steps: list[Step], chain: list[Step], output: str) -> int:
    """How many steps of a failed chain are proven by git's announcing every commit of the script."""
    commits = [step for step in steps if step.command.git.action == "commit"]
    if not commits or len(announced_commits(output)) != len(commits):
        return 0
    return next((at for at, step in enumerate(chain[:-1], 1) if step is commits[-1]), 0)


def _echoed_status(last: Command, following: Command, output: str) -> bool | None:
    """What `; echo "exit $?"` or `|| echo failed` shows."""
    if following.program != "echo" or following.outputs:
        return None
    text = " ".join(following.arguments)
    before, mark, after = text.replace("$LASTEXITCODE", "$?").partition("$?")
    if (
        mark
        and len(text) < 100
        and (codes := re.findall(rf"\n{re.escape(before)}(\d+){re.escape(after)}(?=\n)", output))
    ):
        verdicts = {code == "0" for code in codes}
        return verdicts.pop() if len(verdicts) == 1 else None
    if last.then == "||" and text and "$" not in text:
        return f"\n{text}\n" not in output
    return None
