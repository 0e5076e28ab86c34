"""The two kinds of judge, a command and a function, each under a time limit."""

import inspect
import os
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from compactor.core.errors import CompactorError
from compactor.judge import JUDGING
from compactor.judge.asking import Judge

TIME_LIMIT = 120  # seconds for one answer
_MOST_OUTPUT = 4 << 20  # bytes
_POLL_INTERVAL = 0.05


@dataclass(frozen=True)
class CommandJudge:
    """A shell command that reads the prompt and prints the answer."""

    command: str
    environment: dict[str, str] = field(default_factory=dict)  # added to ours
    in_empty_folder: bool = True  # so that no project's files or settings reach it

    def __call__(self, prompt: str) -> str:
        # Files, not pipes: a process that the command leaves behind would hold a pipe open.
        with (
            tempfile.TemporaryDirectory(prefix="compactor-judge-", ignore_cleanup_errors=True) as empty,
            tempfile.TemporaryFile() as stdin,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            stdin.write(prompt.encode(errors="replace"))
            stdin.seek(0)
            folder = Path(empty) if self.in_empty_folder else Path.cwd()
            process = subprocess.Popen(
                self.command,
                shell=True,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=os.environ | self.environment | {JUDGING: "1", "PWD": str(folder)},
                start_new_session=True,
            )
            if status := _wait_within_limits(process, [stdout, stderr]):
                last_words = (_text_of(stderr) or _text_of(stdout)).splitlines()[-1:]
                raise CompactorError(": ".join([f"exit status {status}", *last_words]))
            return _text_of(stdout)


def function_judge(function: Judge | None) -> Judge | None:
    """It runs in a thread, which is abandoned at the time limit."""
    if function is None:
        return None
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise CompactorError("judge: expected a plain function from a prompt to its answer")

    def judge(prompt: str) -> str:
        answer: Future[str] = Future()
        threading.Thread(target=copy_context().run, args=(_call, function, prompt, answer), daemon=True).start()
        if not wait([answer], TIME_LIMIT).done:
            raise CompactorError(f"no answer in {TIME_LIMIT} s")
        return answer.result()

    return judge


def _call(function: Judge, prompt: str, answer: Future[str]) -> None:
    try:
        answer.set_result(function(prompt))
    except Exception as error:
        answer.set_exception(error)


def _wait_within_limits(process: subprocess.Popen[bytes], outputs: list[IO[bytes]]) -> int:
    deadline = time.monotonic() + TIME_LIMIT
    try:
        while process.poll() is None:
            if time.monotonic() > deadline:
                raise CompactorError(f"no answer in {TIME_LIMIT} s")
            if any(os.fstat(output.fileno()).st_size > _MOST_OUTPUT for output in outputs):
                raise CompactorError(f"it printed more than {_MOST_OUTPUT >> 20} MiB")
            time.sleep(_POLL_INTERVAL)
    finally:
        if process.poll() is None:
            with suppress(AttributeError, OSError):  # Windows has no process groups
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    return process.wait()


def _text_of(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_MOST_OUTPUT).decode(errors="replace").strip()
