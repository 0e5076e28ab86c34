"""The checks that still fail, and a few that no longer do."""

import re

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.bounded import keep_latest
from compactor.gather.checks.covering import casts_doubt, covers, files_at_fault, passed_tests, would_find
from compactor.gather.checks.names import short_name
from compactor.gather.checks.outcome import Verdict
from compactor.gather.checks.tools import NO_TOOL, tool_table
from compactor.gather.clock import SessionTime
from compactor.gather.records import Failure
from compactor.text.paths import base_name, is_within
from compactor.text.redact import Redactor
from compactor.text.strings import holds_any

_MOST_LIVE = 20
_MOST_FIXED = 10
_ONLY_A_PLACE = r"\S{1,300}\.\w+[:\d]*"


class Failures(Struct):
    # Each by its run's key, the latest last.
    live: dict[str, Failure] = {}
    fixed: dict[str, Failure] = {}

    def add(self, verdict: Verdict, now: SessionTime, redact: Redactor, is_reread: bool) -> None:
        new = failure_of(verdict, now, redact)
        verdict = replace(verdict, run=new.run, ran=[new.tool])
        for key, old in list(self.live.items()):
            if key == new.run.key or _repeats(new, old) or (_got_as_far(new, old) and covers(verdict, old)):
                new.runs = max(new.runs, old.runs + (not is_reread))
                if key == new.run.key and (is_reread or not old.edited):  # the code is the same
                    _keep_details(new, old, has_own_error=bool(verdict.reading.error))
                del self.live[key]
        self.fixed.pop(new.run.key, None)
        self.live[new.run.key] = new
        keep_latest(self.live, _MOST_LIVE)

    def clear(self, verdict: Verdict) -> None:
        passing: set[str] = set()
        for key, failure in list(self.live.items()):
            failure.is_pushed_over |= failure.run.sort == "ci" and verdict.is_push
            if (verdict.outcome != "quiet" or _would_have_shown(failure, verdict)) and covers(verdict, failure):
                passing.update(failure.tests)
                self._retire(key, _later(verdict))
        if verdict.outcome != "passed":
            return
        for key, failure in list(self.live.items()):
            if reason := _why_doubtful(failure, verdict):
                self._retire(key, reason)
            elif failure.run.sort in ("test", "all", "hook"):
                passed_elsewhere = passing if would_find(verdict, failure) else set()
                self._remove_passing(key, passed_elsewhere.union(passed_tests(verdict, failure)), verdict)

    def note_deleted(self, path: str) -> None:
        for key, failure in list(self.live.items()):
            files = [target.partition("::")[0] for target in failure.run.targets]
            if files and all(is_within(file, path) for file in files):
                self._retire(key, "what it checked was deleted")

    def _remove_passing(self, key: str, passing: set[str], verdict: Verdict) -> None:
        """Take the tests that have passed out of a wider run's failure."""
        failure = self.live[key]
        left = [test for test in failure.tests if test not in passing]
        if not left and failure.names_all_tests:
            self._retire(key, _later(verdict))
        elif len(left) < len(failure.tests):
            failure.count = max(0, failure.count - len(failure.tests) + len(left))
            failure.error = failure.error if failure.tests[0] in left else ""
            failure.tests = left

    def _retire(self, key: str, reason: str) -> None:
        self.fixed[key] = replace(self.live.pop(key), retired=reason)
        keep_latest(self.fixed, _MOST_FIXED)


def _later(verdict: Verdict) -> str:
    outcome = {"formatted": "ran", "quiet": "no longer showed it"}.get(verdict.outcome, "passed")
    return f"a later `{verdict.run.text}` {outcome}"


def _why_doubtful(failure: Failure, verdict: Verdict) -> str:
    """Why a failure that was never run again can no longer be said to hold."""
    if failure.is_pushed_over and failure.edited:
        return "changed code was pushed since"
    if verdict.run.name == "git commit" and not failure.tests and files_at_fault(failure).intersection(failure.edited):
        return "the file at fault was edited and committed since"
    return f"files were edited, and {_later(verdict)}" if casts_doubt(verdict, failure) else ""


def failure_of(verdict: Verdict, now: SessionTime, redact: Redactor) -> Failure:
    run, reading, tool = verdict.run, verdict.reading, verdict.reading.tool
    tests = [redact.keep(test, 200) for test in reading.tests]
    error = reading.error or ("" if tests else reading.summary)
    if re.fullmatch(_ONLY_A_PLACE, error) and not tests and reading.summary not in ("", error):
        error = f"{error}: {reading.summary}"
    error = redact.keep(error, 300)
    if tool is not NO_TOOL and run.sort not in ("ci", "hook"):
        run = replace(run, language=tool.language)
    failure = Failure(run, now, tool.name, tests, reading.count, error)
    if tool.language in tool_table().languages.compiled and not tests:
        failure.is_compile_error = tool.sort == "build" or (tool.sort == "test" and reading.is_fault)
    return failure


def _keep_details(new: Failure, old: Failure, has_own_error: bool) -> None:
    """A second look at the same failure may show less of the output."""
    new.edited = old.edited
    if not new.tests:
        new.tests, new.count = old.tests, new.count or old.count
        new.error = new.error if has_own_error and not old.tests else old.error or new.error


def _would_have_shown(failure: Failure, verdict: Verdict) -> bool:
    """Whether the failure would have got through the filters. Only its first error is known, hence the edit."""
    said = " ".join([failure.error, *failure.tests]).lower()
    if verdict.hidden and (not failure.edited or any(base_name(word.rstrip("/")) in said for word in verdict.hidden)):
        return False
    if verdict.hidden and all(re.match("error|fail", word) for word in verdict.searched):
        return True
    return holds_any(said, verdict.searched)


def _got_as_far(new: Failure, old: Failure) -> bool:
    """A run that broke off at a compiler or a linter says nothing of the tests that failed before."""
    return new.run.sort == old.run.sort and bool(new.tests or not old.tests or new.run.sort != "test")


def _repeats(new: Failure, old: Failure) -> bool:
    """Whether the new one says all that the old one does."""
    if old.run.sort == "merge" or new.run.sort == "merge":
        return False
    if old.tests:
        return old.names_all_tests and set(map(short_name, old.tests)) <= set(map(short_name, new.tests))
    return bool(old.error) and old.error == new.error and old.count <= max(new.count, 1)
