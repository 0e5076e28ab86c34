"""Whether one run answers for another: a wider one does, and a narrower one or one of another sort does not."""

import re

from msgspec import Struct

from compactor.gather.checks.commands import tool_named
from compactor.gather.checks.judge import Verdict
from compactor.gather.checks.names import file_of
from compactor.gather.checks.run import Run
from compactor.gather.clock import Moment
from compactor.text.paths import base_name, is_within, join, relative

_COMPILERS = ("clippy", "go vet", "cargo build", "go build")
_SAME_SCRIPT = r"[:_-](?:run|cov|coverage|verbose|race|once)$"
_WHOLE_SCRIPT = r"(?:^|[:_-])(?:ci|all|full)$"


class Failure(Struct):
    run: Run
    at: Moment
    tool: str  # that printed the failure, if it is known
    tests: list[str]
    count: int
    error: str
    is_compile_error: bool = False
    runs: int = 1
    edited: list[str] = []  # the names of the files changed since
    is_pushed_over: bool = False  # CI has had newer code since
    retired: str = ""

    @property
    def names_all_tests(self) -> bool:
        return bool(self.tests) and len(self.tests) >= self.count


def covers(verdict: Verdict, failure: Failure) -> bool:
    """Whether everything that failed was checked again."""
    new, old = verdict.run, failure.run
    if verdict.outcome == "mended":
        return new.name in ("", failure.tool) and _is_formatting(failure) and _reaches_all(new, failure)
    if old.sort == "ci":
        return new.sort == "ci" and (new.filters == old.filters or not (new.filters and old.filters))
    if old.sort in ("hook", "merge") and old.text.startswith("git "):
        return new.name == old.name and (is_within(old.folder, new.folder) or is_within(new.folder, old.folder))
    if new.key == old.key:
        return True
    if not is_alike(verdict, failure):
        return False
    if failure.is_compile_error and new.language != "go" and is_within(old.folder, new.folder):
        return not new.filters or new.name == old.name  # a test filter does not narrow what is compiled
    return (_filters_allow(new, old) and _reaches_all(new, failure)) or _is_same_package(new, old)


def is_alike(verdict: Verdict, failure: Failure) -> bool:
    """Whether the new run would find what the old one found, if it looked in the same place."""
    new, old = verdict.run, failure.run
    for extra in old.includes:
        if not (extra in new.includes or extra in new.name or _is_whole_script(new)):
            return False
    if old.is_script and (old.name in verdict.ran or new.name == old.name) and new.language in ("", old.language):
        return True
    if new.language and old.language and new.language != old.language:
        return False
    ran = {new.name, *verdict.ran}
    if ran & {"pytest", "unittest"}:
        ran |= {"pytest", "unittest"}
    if new.is_script and old.is_script and old.sort == "test" and not _is_wider_script(new, old):
        return False
    if old.is_script and not new.is_script and re.search("integration|e2e", old.name):
        return failure.tool in ran and bool(new.includes or new.targets or new.filters or failure.tool == "playwright")
    if failure.tool in ran or (new.name == old.name and not new.is_script):
        return True
    if failure.is_compile_error and new.language == old.language:
        return new.sort in ("test", "all") or (old.sort == "build" and (new.sort == "build" or new.name in _COMPILERS))
    if not new.is_script:
        return not failure.tool and old.is_script and new.sort == old.sort
    if failure.tool and any(tool_named(name) for name in verdict.ran):
        return False  # it was seen to run other tools
    tool = tool_named(failure.tool)
    if new.sort in (old.sort, tool and tool.sort):
        return old.is_script or old.sort != "test" or not re.search("integration|e2e", new.name)
    # `make check` may be a linter and no more.
    return new.sort == "all" and (old.sort != "test" or new.language == "jvm" or _is_whole_script(new))


def _is_formatting(failure: Failure) -> bool:
    tool = tool_named(failure.tool)
    return bool(tool and tool.fixed_by)


def _is_whole_script(run: Run) -> bool:
    return run.is_script and bool(re.search(_WHOLE_SCRIPT, run.name))


def _is_wider_script(new: Run, old: Run) -> bool:
    """`test:ci` stands for `test`, and `test` for `test:unit`, but never `test:unit` for `test`."""
    wide, narrow = (re.sub(_SAME_SCRIPT, "", run.name) for run in (new, old))
    if new.language == "jvm":
        return new.sort == "all" or narrow.endswith(f":{wide}")
    is_apart = re.search("integration|e2e", narrow)
    return wide == narrow or _is_whole_script(new) or ((narrow.startswith(wide) or new.sort == "all") and not is_apart)


def _filters_allow(new: Run, old: Run) -> bool:
    names = [*old.filters, *(relative(target, old.folder) for target in old.targets)]
    return all(any(own == name or _picks(own, name) for name in names) for own in new.filters)


def _picks(pattern: str, name: str) -> bool:
    """Whether a test filter surely takes in a name."""
    options = [option.strip("^$()*") for option in pattern.replace(" or ", "|").split("|")]
    return "not " not in pattern and not name.startswith("not ") and any(len(o) > 2 and o in name for o in options)


def _reaches_all(new: Run, failure: Failure) -> bool:
    if all(map(new.reaches, failure.run.places)):
        return True
    is_one_fault = failure.count == 1 and not failure.tests and failure.run.sort != "test"
    return is_one_fault and any(base_name(target) == failure.error.partition(":")[0] for target in new.targets)


def _is_same_package(new: Run, old: Run) -> bool:
    """`pnpm --filter web test` and `cd apps/web && pnpm test`."""
    if new.targets or len(new.filters) > 1 or old.language != "javascript":
        return False
    if new.filters:
        return all(base_name(new.filters[0]) in relative(place, new.folder).split("/") for place in old.places)
    return base_name(new.folder) in map(base_name, old.filters) and is_within(new.folder, old.folder)


def rerun_tests(new: Run, failure: Failure) -> list[str]:
    """The failing tests that a narrower run surely took in."""
    return [test for test in failure.tests if _takes_in(new, test, failure.run)]


def _takes_in(new: Run, test: str, old: Run) -> bool:
    if not all(_picks(pattern, test) or pattern in old.filters for pattern in new.filters):
        return False
    if file := file_of(test):
        place = join(old.folder, test if "::" in test else file)
        return new.reaches(place) or any(target.endswith(f"/{file}") for target in new.targets)
    # Its file is unknown, so only a filter that names it shows that it ran.
    return any(_picks(pattern, test) for pattern in new.filters)
