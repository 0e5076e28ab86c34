"""What a new session is told: the pins, what it inherits, where each ledger stands, and that there is a handoff."""

import os
import shlex
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

from compactor.core.cap import Cap
from compactor.core.facts import Fact
from compactor.core.faults import Report, tolerating
from compactor.core.marker import START_LINE
from compactor.hook.alarm import interrupted_after
from compactor.pack.budget import SizeLimit
from compactor.pack.render import render_all
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.project.handoff_file import HANDOFF, read_handoff
from compactor.project.ledger.history import LEDGERS, ledger_name, plans, read_ledger
from compactor.project.ledger.status import open_tasks, replay
from compactor.project.pins import project_pins, user_pins
from compactor.system import git
from compactor.system.launcher import as_typed
from compactor.text.strings import counted
from compactor.worktree import wording
from compactor.worktree.compare import find_drift
from compactor.worktree.digests import Digests
from compactor.worktree.tree import Tree

_SECONDS_EACH, _SECONDS_IN_ALL = 1.5, 3.0  # for reading the files; the user is waiting
_LONGEST_LINE = 400

Item = TypeVar("Item")


class StartNotice:
    """A file that is damaged or slow is reported, and costs only its own lines."""

    def __init__(self, root: Path, policy: Policy, report: Report) -> None:
        self._root, self._policy, self._report = root, policy, report
        self._redact, self._command = redactor_for(policy), as_typed()
        self._give_up = time.monotonic() + _SECONDS_IN_ALL
        self.contents: list[str] = []  # in a few words each, for the user

    def text(self, inherited: Sequence[Fact], cap: Cap | None) -> str:
        """Empty if there is nothing to say."""
        pins = self._pins()
        self.contents += [counted(len(pins), "pin")] if pins else []
        self.contents += [f"{counted(len(inherited), 'fact')} from before /clear"] if inherited else []
        lines = render_all([*pins, *inherited], self._policy).splitlines()
        for plan in self._read(LEDGERS, partial(plans, self._root)):
            lines += self._read(ledger_name(plan), partial(self._ledger_lines, plan))
        lines += self._read(HANDOFF, self._handoff_lines)
        return self._fitted(lines, SizeLimit(self._policy.budget, cap)) if lines else ""

    def _read(self, name: str, read: Callable[[], list[Item]]) -> list[Item]:
        seconds = min(_SECONDS_EACH, self._give_up - time.monotonic())
        with tolerating("going on without it", self._report), interrupted_after(seconds, f"{name}: too slow to read"):
            return read()
        return []

    def _pins(self) -> list[Fact]:
        by_text: dict[str, Fact] = {}
        for file in (project_pins(self._root), user_pins()):
            for pin in self._read(file.shown, partial(file.facts, self._redact)):
                by_text.setdefault(pin.text, pin)
        return list(by_text.values())

    def _ledger_lines(self, plan: str) -> list[str]:
        status = replay(read_ledger(self._root, plan), Digests(self._root))
        if status.next is None:
            return []
        task = next(open_tasks(status, self._redact))
        # A redacted or cut id would make the command fail, and one that starts with a dash reads as an option.
        is_plain = self._redact.keep(status.next, 100) == status.next and not status.next.startswith("-")
        item = f"{plan} {shlex.quote(status.next) if is_plain else 'ITEM'}"
        self.contents.append(f"the ledger {plan}")
        return [
            f"## Ledger in {ledger_name(plan)}",
            f"- Next: {task.text}" + (f" ({task.aside})" if task.aside else ""),
            f"- Record progress: {self._command} ledger mark {item} in-progress|edited|done --evidence TEXT",
            f"- Verify it: {self._command} ledger check {item} -- COMMAND",
        ]

    def _handoff_lines(self) -> list[str]:
        """None of its words: they are another session's, and the work may be about something else."""
        if not (handoff := read_handoff(self._root)):
            return []
        if drift := find_drift(handoff.tree, Tree(self._root), self._redact):
            verdict = self._redact.keep(wording.summary(drift), _LONGEST_LINE)
        else:
            verdict = "no drift" if handoff.tree.files else "no file to check for drift"
        # In a fresh clone the file's own time is that of the cloning.
        written = os.path.getmtime(self._root / HANDOFF)
        written = min(written, git.time_committed(self._root, HANDOFF, handoff.replay_id) or written)
        age = _age(timedelta(seconds=max(0, time.time() - written)))
        self.contents.append("the handoff")
        return ["## Handoff", f"- {HANDOFF} is {age} old; {verdict}. To take up that work: {self._command} resume"]

    def _fitted(self, lines: list[str], limit: SizeLimit) -> str:
        """No line is cut, since the end of a rule may hold a condition."""

        def without_last(count: int) -> str:
            kept = lines[: len(lines) - count]
            if kept and kept[-1].startswith("## "):
                kept.pop()
            if count:
                left_out = counted(len(lines) - len(kept), "more line")
                kept += ["## No room", f"- {left_out}. See: {self._command} pin --list; {self._command} ledger list"]
            return "\n".join([START_LINE, *kept])

        if limit.fits_ceiling(whole := without_last(0)):
            return whole
        count = bisect_left(range(len(lines)), True, lo=1, key=lambda count: limit.fits_ceiling(without_last(count)))
        self.contents.append(f"but {counted(count, 'line')} did not fit")
        return without_last(count)


def _age(age: timedelta) -> str:
    if age.days:
        return counted(age.days, "day")
    return counted(age.seconds // 3600, "hour") if age.seconds >= 3600 else counted(age.seconds // 60, "minute")
