"""The checks that still fail, the latest outcome of the rest, and the last command if it failed."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import ClassVar

from msgspec import Struct, field
from msgspec.structs import replace

from compactor.core.bounded import keep_latest
from compactor.core.events import FileTouch, HookReport, ToolResult
from compactor.core.facts import Evidence, Fact
from compactor.gather.calls import ToolUse
from compactor.gather.checks.commands import does_work
from compactor.gather.checks.failures import Failures, failure_of
from compactor.gather.checks.other_errors import command_error, hook_verdict
from compactor.gather.checks.outcome import Verdict
from compactor.gather.checks.run import redacted
from compactor.gather.checks.verdicts import later_verdict, stashed_after, verdicts_of
from compactor.gather.checks.wording import MOST_EDITED, check_facts, failure_facts, last_error_fact
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context
from compactor.gather.files.display import is_scratch, roots_of
from compactor.gather.records import Check, Failure, Run
from compactor.shell.command import Command
from compactor.shell.wrappers import operands
from compactor.text.paths import base_name, is_documentation, join, relative

_MOST_CHECKS = 8
_MOST_LOGS = 8
_CHECKING_TOOL = re.compile(r"run[_-](?:tests?|pytest|lint|build|checks?|typecheck)")
_STASHED = "Saved working directory"
_VIEWERS = frozenset("cat tail head grep egrep rg sed get-content".split())


class Checks(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("failure", "check")
    SEES: ClassVar[tuple[type, ...]] = (ToolUse, FileTouch, HookReport)

    failures: Failures = field(default_factory=Failures)
    others: dict[str, Check] = {}  # by the run's key, the latest last
    logs: dict[str, Run] = {}  # runs whose output is in a file, by its name or their job
    last_error: Failure | None = None  # of a command that is no failing check, until other work succeeds
    is_stashed: bool = False  # the work was put aside, and nothing has been done since

    def see(self, event: ToolUse | FileTouch | HookReport, context: Context) -> None:
        if isinstance(event, FileTouch):
            self._note_edit(event, context)
        elif isinstance(event, HookReport):
            self._note_hook(event, context)
        elif result := event.result:
            event = _as_command(event)
            if self.logs and event.has_ended:
                self._read_logs(event, result, context)
            if not event.call.command:
                return
            if event.steps and (event.has_ended or result.outcome == "interrupted"):
                self._follow(event, result, context)
            elif result.outcome == "running" and result.job:
                for _, verdict in verdicts_of(event.steps, replace(result, text="")):
                    self._note_log(verdict.run, [result.job], context)

    def _follow(self, use: ToolUse, result: ToolResult, context: Context) -> None:
        verdicts = list(verdicts_of(use.steps, result, self.is_stashed))
        for at, step in enumerate(use.steps):
            for touch in step.touches:
                self._note_edit(touch, context)
            if step.command.program == "git" and (self.is_stashed or _STASHED in result.text):
                self.is_stashed = stashed_after(step.command, self.is_stashed) and not does_work(step.command)
            for place, verdict in verdicts:
                if place != at:
                    continue
                verdict.run = redacted(verdict.run, context.redact)
                self._record(verdict, use, result, context)
                if verdict.outcome in ("failed", "unknown"):
                    self._note_log(verdict.run, [*_logs_of(step.command), result.job], context)
        if self.last_error or result.outcome == "error":
            self._follow_last_error(use, result, any(verdict.outcome == "failed" for _, verdict in verdicts), context)

    def _follow_last_error(self, use: ToolUse, result: ToolResult, has_failed_check: bool, context: Context) -> None:
        if any(does_work(step.command) and step.status != "doubtful" for step in use.steps):
            self.last_error = None
        if result.outcome == "error" and not has_failed_check and (verdict := command_error(use.steps, result)):
            verdict.run = redacted(verdict.run, context.redact)
            self.last_error = failure_of(verdict, SessionTime.now(result.line, context.session), context.redact)

    def _note_hook(self, report: HookReport, context: Context) -> None:
        verdict = hook_verdict(report.text, context.session.start_folder)
        if verdict.outcome == "failed":
            self.failures.add(verdict, SessionTime.now(report.line, context.session), context.redact, is_reread=False)
        elif verdict.outcome == "passed":
            self.failures.clear(verdict)

    def _note_log(self, run: Run, names: list[str], context: Context) -> None:
        for name in names:
            if len(name) > 3 and not run.is_of_repository:
                self.logs[context.redact.keep(name, 100)] = redacted(run, context.redact)
        keep_latest(self.logs, _MOST_LOGS)

    def _read_logs(self, use: ToolUse, result: ToolResult, context: Context) -> None:
        looks = [(name, viewers) for name, viewers in _files_shown(use) if name in self.logs]
        for name, viewers in looks[:1]:
            verdict = later_verdict(self.logs[name], result.text, viewers)
            if not any(name in _logs_of(step.command) for step in use.steps):
                self._record(verdict, use, result, context, is_reread=True)

    def _note_edit(self, touch: FileTouch, context: Context) -> None:
        self.is_stashed &= touch.how == "read"
        if touch.how == "read" or not (self.failures.live or self.others or self.last_error):
            return
        path = join(context.session.cwd, touch.path)
        if touch.how == "deleted":
            self.failures.note_deleted(path)
        path = relative(path, *roots_of(context))
        if is_documentation(path) or is_scratch(path):
            return
        name = context.redact.keep(base_name(path), 60)
        checks: list[Failure | Check] = [*self.failures.live.values(), *self.others.values()]
        for check in [*checks, self.last_error] if self.last_error else checks:
            if name not in check.edited and len(check.edited) < MOST_EDITED:
                check.edited.append(name)

    def _record(
        self, verdict: Verdict, use: ToolUse, result: ToolResult, context: Context, is_reread: bool = False
    ) -> None:
        run, now = verdict.run, SessionTime.now(result.line, context.session)
        if verdict.outcome == "failed":
            self.failures.add(verdict, now, context.redact, is_reread)
            self.others = {key: check for key, check in self.others.items() if not _contains(check.run, run)}
        elif verdict.outcome in ("passed", "quiet", "formatted"):
            self.failures.clear(verdict)
        if verdict.outcome in ("passed", "interrupted") and not run.is_of_git:
            evidence = Evidence(use.call.name[:60], run.text, "done" if verdict.outcome == "passed" else "unknown")
            evidence.digest, evidence.time, evidence.tool_call_id = use.digest, use.time[:40], use.call.id[:100]
            self.others = {key: check for key, check in self.others.items() if not _contains(run, check.run)}
            self.others[run.key] = Check(run, now, verdict.outcome, evidence)
            keep_latest(self.others, _MOST_CHECKS)
        if verdict.outcome == "passed":  # an older log of it must not bring the failure back
            self.logs = {name: logged for name, logged in self.logs.items() if not _contains(run, logged)}

    def facts(self, context: Context) -> Iterable[Fact]:
        yield from failure_facts([*self.failures.fixed.values(), *self.failures.live.values()], context)
        if self.last_error:
            yield last_error_fact(self.last_error, context)
        yield from check_facts(list(self.others.values()), context)


def _as_command(use: ToolUse) -> ToolUse:
    """A tool such as `run_tests` is treated like a script of that name."""
    name = use.call.name.rpartition("__")[2]
    if use.call.command or not _CHECKING_TOOL.fullmatch(name):
        return use
    words = [value for value in use.call.arguments.values() if isinstance(value, str) and value]
    return replace(use, call=replace(use.call, command=shlex.join([name, *words[:3]])))


def _contains(wide: Run, narrow: Run) -> bool:
    """Whether the first run checks all that the second does."""
    is_test_behind_script = wide.sort == narrow.sort == "test" and wide.is_script != narrow.is_script
    is_same_check = (wide.name, wide.runner) == (narrow.name, narrow.runner) or is_test_behind_script
    return is_same_check and (wide.key == narrow.key or (not wide.filters and all(map(wide.reaches, narrow.places))))


def _logs_of(command: Command) -> list[str]:
    """The names of the files that take a command's output."""
    teed = [path for part in command.filters if part.program == "tee" for path in operands(part.arguments)]
    paths = [*teed, *(path for part in (command, *command.filters) for path in part.outputs)]
    return [base_name(path) for path in paths if path != "/dev/null" and "$(" not in path]


def _files_shown(use: ToolUse) -> Iterator[tuple[str, list[Command]]]:
    """The files and jobs whose content a call shows, each with the commands that it is seen through."""
    looks: list[tuple[str, list[Command]]] = [(use.call.polls, [])]
    looks += [(e.path, []) for e in use.call.effects if isinstance(e, FileTouch) and e.how == "read"]
    for command in (step.command for step in use.steps if step.command.program in _VIEWERS):
        looks += [(word, [command, *command.filters]) for word in command.arguments[-2:]]
    for path, viewers in looks:
        yield base_name(path).removesuffix(".output"), viewers
