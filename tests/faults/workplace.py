"""A project in which sessions compact and people write, and what must hold there after any fault."""

import json
import os
import re
import time
from pathlib import Path

from compactor import open_store
from compactor.project.handoff_file import read_handoff
from compactor.project.ledger.history import read_ledger
from compactor.project.pins import project_pins
from compactor.store.toml_format import read_snapshot
from compactor.system.folders import state_folder
from compactor.text.redact import Redactor
from tests.claude_session import ClaudeSession
from tests.faults.processes import Process

JOBS = ("hook", "ledger", "pin", "handoff")


class Workplace:
    """Every job has a number of its own, which is in what it writes. `root` is the working directory."""

    def __init__(self, root, transcripts, padding=0):
        self.root, self._transcripts, self._padding = root, transcripts, padding
        self._count = 0
        self.acknowledged = {job: set() for job in JOBS}
        (root / ".compactor").mkdir()
        self._warm_up()
        assert Process(["ledger", "init", "plan", "--item", "1"]).wait()[0] == 0

    def _warm_up(self):
        import compactor.hook.handler
        import compactor.hosts.claude_code.hook
        from compactor.cli import build_app

        build_app()
        compactor.snapshot(self._transcript(0), root=self.root)

    def prepare(self, job):
        """A job's number, arguments and stdin."""
        number = self._count = self._count + 1
        if job == "pin":
            return number, ["pin", f"Pinned rule {number}."], ""
        if job == "ledger":
            return number, ["ledger", "mark", "plan", "1", "edited", "--evidence", number], ""
        transcript = self._transcript(number)
        if job == "handoff":
            return number, ["handoff", transcript], ""
        payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": f"s{number}"}
        payload |= {"transcript_path": str(transcript), "cwd": str(self.root)}
        return number, ["hook", "claude-code"], json.dumps(payload)

    def _transcript(self, number):
        session = ClaudeSession(self.root, f"s{number}").user(f"Add coupons. Never touch table_{number}_.")
        session.edit("cart.py").tool("Read", {"file_path": "log"}, "line\n" * (self._padding // 5))
        return session.write(self._transcripts / f"{number}.jsonl")

    def note(self, job, number, status, output):
        """Judge what a job printed, and remember it if it claimed success."""
        assert "Traceback" not in output, output
        if job == "hook" and status >= 0:
            assert (status, _sessions_in(json.loads(output)["hookSpecificOutput"]["additionalContext"])) == (
                0,
                {number},
            )
        if status == 2:
            assert output.count("\n") == 1, output
        if status == 0 and "not stored" not in output:
            self.acknowledged[job].add(number)

    def run(self, job, prepare=lambda: None):
        number, arguments, stdin = self.prepare(job)
        status, output = Process(arguments, stdin, prepare).wait()
        self.note(job, number, status, output)
        return status, output

    def run_together(self, jobs):
        prepared = [(job, *self.prepare(job)) for job in jobs]
        started = [(job, number, Process(arguments, stdin)) for job, number, arguments, stdin in prepared]
        for job, number, process in started:
            self.note(job, number, *process.wait())

    def assert_sound(self):
        """Every file parses and is as private as it should be, and all that was acknowledged is there."""
        for path in state_folder().rglob("*"):
            assert path.stat().st_mode & 0o077 == 0, path
        for path in state_folder().glob("cache/*.json"):
            json.loads(path.read_bytes())
        for stored in map(read_snapshot, state_folder().glob("snapshots/*/*/*.toml")):
            assert _sessions_in(stored.model_dump_json()) == {int(stored.session_id[1:])}
        sessions = {int(stored.session_id[1:]) for stored in open_store().find(str(self.root))}
        pins = {int(fact.text.split()[-1][:-1]) for fact in project_pins(self.root).facts(Redactor())}
        steps = {int(step.evidence) for step in read_ledger(self.root, "plan").step[1:]}
        for job, found in (("hook", sessions), ("pin", pins), ("ledger", steps)):
            assert self.acknowledged[job] <= found, job
        if (handoff := read_handoff(self.root)) or self.acknowledged["handoff"]:
            assert handoff.replay_id == handoff.content_id

    def drafts(self):
        return [path for folder in (self.root, state_folder()) for path in folder.rglob("*.tmp")]

    def let_two_hours_pass(self):
        for path in [*self.drafts(), *Path(open_store().location).glob("pruned")]:
            os.utime(path, (time.time() - 7200,) * 2)


def _sessions_in(text):
    return set(map(int, re.findall(r"table_(\d+)_", text)))
