"""The hook's child, which asks the judge after the hook has gone. The next compaction uses its answers."""

import subprocess
import sys
import tempfile
from pathlib import Path

from msgspec import Struct, json

from compactor.core.faults import tolerating
from compactor.gather.carried import load_state
from compactor.hook.answers import load_answers, save_answers
from compactor.hook.log import log, log_fault
from compactor.judge.answers import with_answers
from compactor.judge.asking import ask_judge
from compactor.judge.running import CommandJudge
from compactor.policy.load import load_policy
from compactor.policy.patterns import redactor_for
from compactor.session import state_after_summary
from compactor.store.protocol import SessionKey
from compactor.system import launcher
from compactor.system.folders import state_folder
from compactor.system.locks import lock_file
from compactor.transcript.protocol import Readers

_LONGEST_WAIT = 20 * 60  # seconds, for the children before this one


class Job(Struct):
    key: SessionKey
    judge: CommandJudge
    policy: str  # its name or path
    compaction: int
    state: str  # as it is carried, and so redacted
    transcript: str = ""  # its path, if the summary has yet to be written to it


def start_child(job: Job) -> None:
    """It shares no pipe and no process group with the hook, so neither the hook nor the host waits for it."""
    with tempfile.TemporaryFile() as stdin:
        stdin.write(json.encode(job))
        stdin.seek(0)
        command = [*launcher.PYTHON_COMMAND, "hook-child"]
        nowhere = subprocess.DEVNULL
        subprocess.Popen(command, stdin=stdin, stdout=nowhere, stderr=nowhere, start_new_session=True)


def run_child(readers: Readers) -> None:
    job = json.decode(sys.stdin.buffer.read(), type=Job)
    # One child at a time, so that each sees what the last has judged.
    with (
        tolerating(report=lambda fault: log(job.key.host, f"not judged: {log_fault(job.key.host, fault)}")),
        lock_file(state_folder() / "locks" / "judge", _LONGEST_WAIT),
    ):
        _judge_session(job, readers)


def _judge_session(job: Job, readers: Readers) -> None:
    policy, earlier = load_policy(job.policy), load_answers(job.key).answers
    if job.transcript:
        state = state_after_summary(Path(job.transcript), readers, policy, job.compaction, earlier)
    else:
        state = load_state(job.state)
    answers, warning = ask_judge(job.judge, with_answers(state.dialogue, earlier), redactor_for(policy))
    save_answers(job.key, [*earlier, *answers], warning, policy.retention.days)
    if warning:
        log(job.key.host, f"session {job.key.session_id}: {warning}")
