"""Which check stopped `lint && test`. The status does not say, but the output shows how far the chain got."""

import re

from compactor.gather.checks.output import Output
from compactor.gather.checks.tools import tool_table
from compactor.gather.records import Run
from compactor.shell.steps import Status, Step


def statuses_of(runs: list[tuple[int, Run]], steps: list[Step], output: Output) -> dict[int, Status]:
    """By the index of each run's step."""
    statuses = {at: steps[at].status for at, _ in runs}
    for index, (at, run) in enumerate(runs):
        if statuses[at] == "doubtful" and _has_started(run, [earlier for _, earlier in runs[:index]], output):
            statuses[at] = "ran"
            for before in chain_before(at, steps):
                if before in statuses and not steps[before].command.filters:
                    statuses[before] = "ok"
    return statuses


def chain_before(at: int, steps: list[Step]) -> list[int]:
    """The steps that had to succeed for this one to run, in order."""
    start = at
    while start and (steps[start - 1].command.then == "&&" or steps[start].command.piped):
        start -= 1
    return list(range(start, at))


def _has_started(run: Run, earlier: list[Run], output: Output) -> bool:
    if any(other.name == run.name for other in earlier):
        return False
    name = re.escape(run.name)
    # As npm and pnpm, mise, and make name a script.
    if run.is_script and re.search(
        rf"(?m)^(?:> \S+ {name}(?: /.*)?$|\[{name}\] |make: \*\*\* \[\S+ {name}\])", output.text
    ):
        return True
    if run.sort != "test" or any(other.sort in ("test", "all") for other in earlier):
        return False
    readings = (output.read(tool) for tool in tool_table().tools if tool.sort == "test")
    return any(reading.summary and reading.count for reading in readings)
