"""The checks that still fail, and a few that no longer do."""

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.bounded import keep_latest
from compactor.gather.checks.covering import covers, rerun_tests, would_find
from compactor.gather.checks.names import short_name
from compactor.gather.checks.outcome import Verdict
from compactor.gather.checks.tools import NO_TOOL, tool_table
from compactor.gather.clock import SessionTime
from compactor.gather.records import Failure
from compactor.text.redact import Redactor

_MOST_LIVE = 20
_MOST_FIXED = 10


class Failures(Struct):
    # Each by its run's key, the latest last.
    live: dict[str, Failure] = {}
    fixed: dict[str, Failure] = {}

    def add(self, verdict: Verdict, now: SessionTime, redact: Redactor, is_reread: bool) -> None:
        new = _failure_of(verdict, now, redact)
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
            if (verdict.outcome != "quiet" or _was_searched_for(failure, verdict)) and covers(verdict, failure):
                passing.update(failure.tests)
                self._retire(key, verdict)
        if verdict.outcome != "passed":
            return
        for key, failure in list(self.live.items()):
            if failure.run.sort in ("test", "all") and would_find(verdict, failure):
                self._remove_passing(key, passing.union(rerun_tests(verdict.run, failure)), verdict)

    def _remove_passing(self, key: str, passing: set[str], verdict: Verdict) -> None:
        """Take the tests that have passed out of a wider run's failure."""
        failure = self.live[key]
        left = [test for test in failure.tests if test not in passing]
        if not left and failure.names_all_tests:
            self._retire(key, verdict)
        elif len(left) < len(failure.tests):
            failure.count = max(0, failure.count - len(failure.tests) + len(left))
            failure.error = failure.error if failure.tests[0] in left else ""
            failure.tests = left

    def _retire(self, key: str, verdict: Verdict) -> None:
        outcome = {"formatted": "ran", "quiet": "no longer showed it"}.get(verdict.outcome, "passed")
        self.fixed[key] = replace(self.live.pop(key), retired=f"a later `{verdict.run.text}` {outcome}")
        keep_latest(self.fixed, _MOST_FIXED)


def _failure_of(verdict: Verdict, now: SessionTime, redact: Redactor) -> Failure:
    run, reading, tool = verdict.run, verdict.reading, verdict.reading.tool
    tests = [redact.keep(test, 200) for test in reading.tests]
    error = redact.keep(reading.error or ("" if tests else reading.summary), 200)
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


def _was_searched_for(failure: Failure, verdict: Verdict) -> bool:
    said = " ".join([failure.error, *failure.tests]).lower()
    return any(word in said for word in verdict.searched)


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
