"""Test, build and lint commands: those that still fail, and the latest outcome of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from compactor.events import FileTouch, ToolResult
from compactor.facts import Evidence, Fact
from compactor.gather.calls import ToolUse
from compactor.gather.checks.covering import Failure, covers, is_alike, rerun_tests
from compactor.gather.checks.output import short_name
from compactor.gather.checks.runs import Run
from compactor.gather.checks.verdicts import Verdict, verdicts_of
from compactor.gather.checks.wording import MOST_EDITED, Check, check_fact, failure_fact
from compactor.gather.context import Context, keep_latest
from compactor.gather.files.naming import is_scratch, roots_of
from compactor.gather.moments import Moment
from compactor.gather.paths import base_name, join, relative

_MOST_FAILURES = 20
_MOST_FIXED = 10
_MOST_CHECKS = 8
_PROSE = (".md", ".txt", ".rst")


@dataclass
class Checks:
    KINDS: ClassVar[tuple[str, ...]] = ("failure", "check")
    SEES: ClassVar[tuple[type, ...]] = (ToolUse, FileTouch)

    # Each by its run's key, the latest last.
    failing: dict[str, Failure] = field(default_factory=dict)
    fixed: dict[str, Failure] = field(default_factory=dict)
    others: dict[str, Check] = field(default_factory=dict)

    def see(self, event: ToolUse | FileTouch, context: Context) -> None:
        if isinstance(event, FileTouch):
            self._note_edit(event, context)
        elif event.steps and event.result and event.result.outcome in ("ok", "error", "interrupted"):
            verdicts = dict(verdicts_of(event.steps, event.result))
            for at, touches in enumerate(event.touches):
                for touch in touches:
                    self._note_edit(touch, context)
                if at in verdicts:
                    self._record(verdicts[at], event, event.result, context)

    def _note_edit(self, touch: FileTouch, context: Context) -> None:
        if touch.how == "read" or not (self.failing or self.others):
            return
        path = relative(join(context.session.cwd, touch.path), *roots_of(context))
        if is_scratch(path) or path.endswith(_PROSE):
            return
        name = context.redact.keep(base_name(path), 60)
        for edited in (*(f.edited for f in self.failing.values()), *(c.edited for c in self.others.values())):
            if name not in edited and len(edited) < MOST_EDITED:
                edited.append(name)

    def _record(self, verdict: Verdict, use: ToolUse, result: ToolResult, context: Context) -> None:
        if verdict.outcome == "unknown":
            return
        verdict = replace(verdict, run=_kept(verdict.run, context))
        run, now = verdict.run, Moment.now(result.line, context.session)
        if verdict.outcome == "failed":
            self._fail(verdict, now, context)
            return
        if verdict.outcome != "interrupted":
            self._clear(verdict)
        if verdict.outcome != "quiet" and run.sort not in ("hook", "merge"):
            status: Literal["done", "unknown"] = "done" if verdict.outcome == "passed" else "unknown"
            evidence = Evidence(use.call.name[:60], run.text, status, use.digest, "", use.time[:40], use.call.id[:100])
            self._forget_checks_within(run)
            self.others[run.key] = Check(run, now, verdict.outcome, evidence)
            keep_latest(self.others, _MOST_CHECKS)

    def _forget_checks_within(self, run: Run) -> None:
        for key, check in list(self.others.items()):
            is_narrower = check.run.name == run.name and not run.filters and all(map(run.reaches, check.run.places))
            if key == run.key or is_narrower:
                del self.others[key]

    def _fail(self, verdict: Verdict, now: Moment, context: Context) -> None:
        run, reading, keep = verdict.run, verdict.reading, context.redact.keep
        tests = [keep(test, 200) for test in reading.tests]
        error = keep(reading.error or ("" if tests else reading.summary), 200)
        new = Failure(run, now, reading.tool.name if reading.tool else "", tests, reading.count, error)
        new.is_compile_error = not tests and (run.sort == "build" or reading.is_fault)
        names = set(map(short_name, tests))
        for key, old in list(self.failing.items()):
            is_repeat = old.names_all_tests and set(map(short_name, old.tests)) <= names
            is_repeat |= bool(error) and error == old.error and not old.tests
            if is_repeat or (covers(verdict, old) and (run.sort == old.run.sort or not old.tests)):
                new.runs = max(new.runs, old.runs + 1)
                if not (tests or reading.error) and not old.edited:  # the same run again, with less of it shown
                    new.tests, new.error = old.tests, old.error
                del self.failing[key]
        self.fixed.pop(run.key, None)
        self.others = {key: check for key, check in self.others.items() if not _is_outdated_by(check.run, run)}
        self.failing[run.key] = new
        keep_latest(self.failing, _MOST_FAILURES)

    def _clear(self, verdict: Verdict) -> None:
        proven: set[str] = set()
        for key, failure in list(self.failing.items()):
            said = " ".join([failure.error, *failure.tests]).lower()
            if verdict.outcome == "quiet" and not any(word in said for word in verdict.searched):
                continue
            if covers(verdict, failure):
                proven.update(failure.tests)
                self._retire(key, verdict.run)
        for key, failure in list(self.failing.items()):
            if verdict.outcome == "passed" and is_alike(verdict, failure):
                passing = proven.union(rerun_tests(verdict.run, failure))
                left = [test for test in failure.tests if test not in passing]
                if not left and failure.names_all_tests:
                    self._retire(key, verdict.run)
                elif len(left) < len(failure.tests):
                    failure.count = max(0, failure.count - len(failure.tests) + len(left))
                    failure.error = failure.error if failure.tests[0] in left else ""
                    failure.tests = left

    def _retire(self, key: str, run: Run) -> None:
        self.fixed[key] = replace(self.failing.pop(key), retired=f"`{run.text}` passed later")
        keep_latest(self.fixed, _MOST_FIXED)

    def facts(self, context: Context) -> Iterable[Fact]:
        failures = (failure_fact(failure, context) for failure in (*self.fixed.values(), *self.failing.values()))
        return [*failures, *(check_fact(check, context) for check in self.others.values())]


def _is_outdated_by(passed: Run, failed: Run) -> bool:
    is_wider = not passed.filters and all(map(passed.reaches, failed.places))
    return passed.key == failed.key or (passed.sort == failed.sort and passed.language == failed.language and is_wider)


def _kept(run: Run, context: Context) -> Run:
    keep = context.redact.keep
    # A word that is a secret only beside its option must not outlive the redaction of the whole command.
    text = keep(run.text, 2000)
    is_masked = "[redacted]" in text
    targets = [keep(target, 300) for target in run.targets if not is_masked or base_name(target) in text]
    filters = [keep(word, 200) if not is_masked or word in text else "…" for word in run.filters[:30]]
    return replace(
        run,
        name=keep(run.name, 100),
        text=keep(text, 200),
        folder=keep(run.folder, 300),
        targets=targets,
        filters=filters,
    )
