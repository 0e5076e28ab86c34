"""A bounded loop: run a step, then its check, until there is a reason to stop."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import BinaryIO

from compactor.core.errors import CompactorError
from compactor.project.ledger.history import Ran, Round, StopReason, append
from compactor.project.ledger.steps import Recorder, pass_on
from compactor.project.ledger.watch import Watch
from compactor.system import git
from compactor.system.processes import run_contained

_COMPARED = 1 << 20  # bytes, from the end of a check's output
# Times, durations and addresses, which differ between two runs that say the same.
_INCIDENTAL = re.compile(
    rb"\d\d?:\d\d(?::\d\d)?(?:\.\d+)?|\b\d[\d.]{0,20} ?(?:[mnu]?s|secs?|seconds?)\b|duration_ms:? [\d.]+|0x[0-9a-f]{6,}"
)
_CANNOT_RUN = 127  # as a shell has it


@dataclass(frozen=True)
class Job:
    item: str
    step: list[str]
    check: list[str]
    max_iterations: int
    seconds: float  # for the whole loop
    model: str


def command_words(option: str, command: str) -> list[str]:
    """A program named by its path is not looked for yet, since the step may build it."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise CompactorError(f"{option}: {str(error).lower()}") from error
    if not words:
        raise CompactorError(f"{option}: the command is empty")
    is_built_later = option == "--check" and os.sep in words[0]
    if not is_built_later and not shutil.which(words[0]):
        raise CompactorError(f"{option}: cannot run {words[0]!r}: no such program; for a shell's syntax use sh -c")
    return words


class Loop:
    def __init__(self, recorder: Recorder, job: Job, output: BinaryIO) -> None:
        if os.name != "posix":
            raise CompactorError("ledger run needs process groups to end what it starts; on Windows, use WSL")
        recorder.ledger_with(job.item)  # before anything is run
        self._recorder, self._job, self._output = recorder, job, output
        self._watch = Watch(recorder.root)
        self._deadline = time.monotonic() + job.seconds
        self._last_output = b""
        self._last_failure: object = None

    def rounds(self) -> Iterator[Round]:
        """Each is in the ledger before it is given. The last has a stop reason."""
        for number in range(1, self._job.max_iterations + 1):
            receipt = self._round(number)
            yield receipt
            if receipt.stop_reason:
                return

    def _round(self, number: int) -> Round:
        job, recorder = self._job, self._recorder
        step, checks = self._run(job.step), list[Ran]()
        # As with `ledger check`, a verdict rests on the inputs before the check and the artifacts after it.
        ledger = recorder.ledger_with(job.item)
        inputs, revision = recorder.hashes(ledger.inputs), git.head(recorder.root)
        stop_reason, detail = self._cut_short(step) or self._check(checks)
        if not stop_reason and number == job.max_iterations:
            stop_reason = "max-iterations"
        receipt = Round(
            action="round",
            item=job.item,
            number=number,
            exec=step,
            checks=checks,
            revision=revision,
            model=recorder.text(job.model),
            stop_reason=stop_reason,
            detail=recorder.text(detail),
            artifacts=recorder.hashes(ledger.artifacts_of(job.item)),
            inputs=inputs,
        )
        append(recorder.root, recorder.plan, lambda _: receipt)
        return receipt

    def _check(self, runs: list[Ran]) -> tuple[StopReason | None, str]:
        """Each run is added to `runs`. A check that passes is run again, and must pass again."""
        for is_repeat in (False, True):
            runs.append(check := self._run(self._job.check))
            if stop := self._cut_short(check):  # it runs code that the step wrote, so the same limits hold
                return stop
            if check.exit_status:
                return "flaky" if is_repeat else self._stalled(), ""
        return "passed", ""

    def _cut_short(self, last: Ran) -> tuple[StopReason, str] | None:
        if changed := self._watch.protected_changes():
            return "protected", f"changed {', '.join(changed)}"
        if last.exit_status is None:
            return "timeout", f"{self._job.seconds:g} s ran out at `{last.command}`"
        return None

    def _stalled(self) -> StopReason | None:
        before = self._last_failure
        self._last_failure = (self._watch.tree(), _INCIDENTAL.sub(b"", self._last_output))
        return "no-progress" if before == self._last_failure else None

    def _run(self, command: list[str]) -> Ran:
        digest, ending = sha256(), bytearray()

        def take(chunk: bytes) -> None:
            digest.update(chunk)
            ending.extend(chunk)
            del ending[:-_COMPARED]
            pass_on(chunk, self._output)

        try:
            status = run_contained(command, self._deadline, take)
        except OSError as error:
            take(os.fsencode(f"{self._recorder.text(command[0])}: cannot run: {error.strerror}\n"))
            status = _CANNOT_RUN
        self._last_output = bytes(ending)
        return Ran(command=self._recorder.command(command), exit_status=status, output_sha256=digest.hexdigest())
