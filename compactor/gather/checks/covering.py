"""Whether one run answers for another: a wider one does, and a narrower one or one of another sort does not."""

from dataclasses import dataclass, field

from compactor.gather.checks.runs import Run
from compactor.gather.checks.verdicts import Verdict
from compactor.gather.moments import Moment
from compactor.gather.paths import base_name, is_within, join


@dataclass(slots=True)
class Failure:
    run: Run
    at: Moment
    tool: str  # that printed the failure, if it is known
    tests: list[str]
    count: int
    error: str
    is_compile_error: bool = False
    runs: int = 1
    edited: list[str] = field(default_factory=list)  # the names of the files changed since, the latest last
    retired: str = ""

    @property
    def names_all_tests(self) -> bool:
        return bool(self.tests) and len(self.tests) >= self.count


def covers(verdict: Verdict, failure: Failure) -> bool:
    """Whether everything that failed was checked again."""
    new, old = verdict.run, failure.run
    if old.sort in ("ci", "merge", "hook") or new.sort in ("ci", "merge", "hook"):
        return old.sort == new.sort and (old.name == new.name or not (new.filters or new.targets))
    if new.key == old.key:
        return True
    if not is_alike(verdict, failure):
        return False
    if failure.is_compile_error and not new.targets and is_within(old.folder, new.folder) and new.sort == "test":
        return not new.filters or old.language in ("rust", "swift", "jvm", "dotnet")
    return _is_as_wide(new, old) or _reaches_fault(new, failure)


def is_alike(verdict: Verdict, failure: Failure) -> bool:
    """Whether the new run would find what the old one found, if it looked in the same place."""
    new, old = verdict.run, failure.run
    ran = {new.name, *verdict.passed_tools, *([verdict.reading.tool.name] if verdict.reading.tool else [])}
    if new.language and old.language and new.language != old.language:
        return False
    if new.is_script and old.is_script and new.name != old.name and new.sort == old.sort:
        return old.name.startswith(new.name) and failure.tool in ran  # `test` may run `test:unit`, not the reverse
    if new.name == old.name or failure.tool in ran:
        return True
    if failure.is_compile_error and new.sort in ("test", "all") and new.language and new.language != "javascript":
        return True
    if failure.is_compile_error and old.sort != "test" and new.name in ("clippy", "go vet", "maven", "cargo build"):
        return old.sort == "build"
    if failure.tool == "tsc" and new.is_script and new.sort == "types":
        return True
    if verdict.passed_tools and failure.tool and old.sort == "test":
        return {failure.tool, *verdict.passed_tools} >= {"pytest", "unittest"}
    return (new.is_script or (old.is_script and not failure.tool)) and new.sort in (old.sort, "all")


def _is_as_wide(new: Run, old: Run) -> bool:
    if not all(any(own == word or _picks(own, word) for word in old.filters + old.targets) for own in new.filters):
        return False
    return all(new.reaches(place) for place in old.places)


def _picks(pattern: str, name: str) -> bool:
    """Whether a test filter surely takes in a name."""
    options = pattern.replace(" or ", "|").split("|")
    return "not " not in pattern and any(len(word := option.strip("^$()*")) > 2 and word in name for option in options)


def _reaches_fault(new: Run, failure: Failure) -> bool:
    """A linter that was run on just the file with the only error."""
    file = failure.error.partition(":")[0]
    is_only = failure.count == 1 and not failure.tests and failure.run.sort != "test"
    return is_only and not new.filters and any(base_name(target) == file for target in new.targets)


def rerun_tests(new: Run, failure: Failure) -> list[str]:
    """The failing tests that a narrower run surely took in."""
    if not (new.targets or new.filters):
        return []
    return [test for test in failure.tests if _takes_in(new, test, failure.run)]


def _takes_in(new: Run, test: str, old: Run) -> bool:
    if not all(_picks(pattern, test) for pattern in new.filters):
        return False
    file = test.partition(" ")[0]
    if "." in base_name(file.partition(":")[0]) and ("::" in test or " > " in test or " › " in test or "/" in file):
        return new.reaches(join(old.folder, file))
    # Its file is unknown: only a filter that names it, in a place that was checked, shows that it ran.
    return bool(new.filters) and any(old.reaches(place) or new.reaches(old.places[0]) for place in new.places)
