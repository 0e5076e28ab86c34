"""A bounded loop: run a step, then its check, until there is a reason to stop."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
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


@dataclass
class _Progress:
    """What one round has run and found so far."""

    step: Ran
    checks: list[Ran] = field(default_factory=list)
    stop_reason: StopReason | None = None
    detail: str = ""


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
        progress = _Progress(self._run(job.step))
        # As with `ledger check`, a verdict rests on the inputs before the check and the artifacts after it.
        ledger = recorder.ledger_with(job.item)
        inputs, revision = recorder.hashes(ledger.inputs), git.head(recorder.root)
        self._check(progress)
        if not progress.stop_reason and number == job.max_iterations:
            progress.stop_reason = "max-iterations"
        receipt = Round(
            action="round",
            item=job.item,
            number=number,
            exec=progress.step,
            checks=progress.checks,
            revision=revision,
            model=recorder.text(job.model),
            stop_reason=progress.stop_reason,
            detail=recorder.text(progress.detail),
            artifacts=recorder.hashes(ledger.artifacts_of(job.item)),
            inputs=inputs,
        )
        append(recorder.root, recorder.plan, lambda _: receipt)
        return receipt

    def _check(self, progress: _Progress) -> None:
        """A check that passes is run again, and must pass again."""
        if self._is_cut_short(progress, progress.step):
            return
        for is_repeat in (False, True):
            check = self._run(self._job.check)
            progress.checks.append(check)
            if self._is_cut_short(progress, check):
                return
            if check.exit_status:
                progress.stop_reason = "flaky" if is_repeat else self._stalled()
                return
        progress.stop_reason = "passed"

    def _is_cut_short(self, progress: _Progress, last: Ran) -> bool:
        """A check runs code that the step wrote, so it is held to the same limits."""
        if changed := self._watch.protected_changes():
            progress.stop_reason, progress.detail = "protected", f"changed {', '.join(changed)}"
        elif last.exit_status is None:
            progress.stop_reason, progress.detail = "timeout", f"{self._job.seconds:g} s ran out at `{last.command}`"
        return progress.stop_reason is not None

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
