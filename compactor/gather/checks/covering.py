"""Whether a passing run clears a failure: a wider one does, and a narrower one or one of another sort does not."""

import re

from compactor.gather.checks.names import file_of, short_name
from compactor.gather.checks.outcome import Verdict
from compactor.gather.checks.tools import NO_TOOL, tool_named, tool_table
from compactor.gather.records import Failure, Run
from compactor.text.paths import base_name, is_within, join, relative

_SAME_SCRIPT = r"[:_-](?:run|cov|coverage|verbose|race|once)$"
_WHOLE_SCRIPT = r"(?:^|[:_-])(?:ci|all|full)$"


def covers(verdict: Verdict, failure: Failure) -> bool:
    """Whether everything that failed was checked again."""
    new, old = verdict.run, failure.run
    if verdict.outcome == "formatted":
        takes_all = _reaches_all(new, failure) or 0 < failure.count <= len(new.targets)
        return new.name in ("", failure.tool) and bool(tool_named(failure.tool).fixed_by) and takes_all
    if old.is_of_repository:
        return _repeats_repository_check(new, old) or (old.sort == "hook" and _runs_what_hook_ran(verdict, failure))
    if new.key == old.key:
        return True
    if not would_find(verdict, failure):
        return False
    compiles_all = new.language not in tool_table().languages.by_package and is_within(old.folder, new.folder)
    if failure.is_compile_error and compiles_all:
        return not new.filters or new.name == old.name  # a test filter does not narrow what is compiled
    return (_filters_allow(new, old) and _reaches_all(new, failure)) or _is_same_package(new, old)


def _repeats_repository_check(new: Run, old: Run) -> bool:
    if old.sort == "ci":
        return new.sort == "ci" and (new.filters == old.filters or not (new.filters and old.filters))
    return new.name == old.name and (is_within(old.folder, new.folder) or is_within(new.folder, old.folder))


def _runs_what_hook_ran(verdict: Verdict, failure: Failure) -> bool:
    new = verdict.run
    if new.is_of_repository or new.filters or not _reaches_all(new, failure):
        return False
    if tool_named(failure.tool) is NO_TOOL:
        return bool(failure.edited)
    return _runs_same_checks(verdict, failure)


def casts_doubt(verdict: Verdict, failure: Failure) -> bool:
    """Whether a pass that does not cover a failure makes it likelier fixed than not.

    Agents check a fix in whatever words come to hand, and seldom repeat the command that failed.
    """
    new, old = verdict.run, failure.run
    if not failure.edited or new.is_of_repository or old.sort in ("ci", "merge") or _is_other_language(new, old):
        return False
    if new.filters:
        return False
    files = files_at_fault(failure)
    if new.targets:
        is_all_in_one_file = len(files) == 1 and (not failure.tests or failure.names_all_tests)
        checks_that_file = not files.isdisjoint(map(base_name, new.targets))
        return is_all_in_one_file and checks_that_file and failure.tool in _tools_run(verdict)
    return not files.isdisjoint(failure.edited) and _is_much_the_same(verdict, failure)


def _is_much_the_same(verdict: Verdict, failure: Failure) -> bool:
    new, old = verdict.run, failure.run
    if not all(map(new.reaches, old.places)):
        return False
    if tool_named(failure.tool).sort == "types" and new.sort == "build" and new.language == old.language:
        return True
    is_same_suite = _includes_as_much(new, old) and _is_end_to_end_script(new) == _is_end_to_end_script(old)
    return is_same_suite and failure.tool in _tools_run(verdict)


def files_at_fault(failure: Failure) -> set[str]:
    """The names of the files that its tests are in, or else of the one that its error is in."""
    paths = [*filter(None, map(file_of, failure.tests))] or re.findall(r"^(\S+\.\w+):\d", failure.error)
    return set(map(base_name, paths))


def would_find(verdict: Verdict, failure: Failure) -> bool:
    """Whether the new run would find what the old one found, if it looked in the same place."""
    new, old = verdict.run, failure.run
    if not _includes_as_much(new, old):
        return False
    if _reruns_script(verdict, old):
        return True
    if _is_other_runner(new, old) and failure.tool not in _tools_run(verdict) and not failure.is_compile_error:
        return False
    if _is_other_language(new, old) or _is_other_test_script(new, old):
        return False
    if _is_end_to_end_script(old) and not new.is_script:
        is_aimed = new.includes or new.targets or new.filters or tool_named(failure.tool).is_end_to_end
        return failure.tool in _tools_run(verdict) and bool(is_aimed)
    return _runs_same_checks(verdict, failure)


def _runs_same_checks(verdict: Verdict, failure: Failure) -> bool:
    new, old = verdict.run, failure.run
    if failure.tool in _tools_run(verdict) or (new.name == old.name and not new.is_script):
        return True
    languages = {new.language, *(tool_named(name).language for name in verdict.ran)} - {""}
    if failure.is_compile_error and (old.language in languages or (new.is_script and not languages)):
        compiles = new.sort == "build" or tool_named(new.name).compiles
        return new.sort in ("test", "all") or (old.sort == "build" and compiles)
    if new.is_script:
        return _script_likely_runs(verdict, failure)
    return not failure.tool and old.is_script and new.sort == old.sort


def _script_likely_runs(verdict: Verdict, failure: Failure) -> bool:
    """The script was not seen to run the tool that failed, so its name has to decide."""
    new, old, tool = verdict.run, failure.run, tool_named(failure.tool)
    if failure.tool and any(tool_named(name) is not NO_TOOL for name in verdict.ran):
        return False  # it was seen to run other tools
    if new.sort == old.sort or (tool is not NO_TOOL and new.sort == tool.sort):
        return old.is_script or old.sort != "test" or not _is_end_to_end_script(new)
    # `make check` may be a linter and no more.
    return new.sort == "all" and (old.sort != "test" or new.language == "jvm" or _is_whole_script(new))


def _tools_run(verdict: Verdict) -> set[str]:
    names = {verdict.run.name, *verdict.ran}
    return names.union(*(tool_named(name).same_tests_as for name in names))


def _includes_as_much(new: Run, old: Run) -> bool:
    return _is_whole_script(new) or all(extra in new.includes or extra in new.name for extra in old.includes)


def _reruns_script(verdict: Verdict, old: Run) -> bool:
    new = verdict.run
    is_repeated = (new.name == old.name and not _is_other_runner(new, old)) or old.name in verdict.ran
    return old.is_script and is_repeated and new.language in ("", old.language, old.runner)


def _is_other_runner(new: Run, old: Run) -> bool:
    """`make test` and `npm test` may have nothing in common."""
    return bool(new.runner and old.runner) and new.runner != old.runner


def _is_other_language(new: Run, old: Run) -> bool:
    return bool(new.language and old.language) and new.language != old.language


def _is_other_test_script(new: Run, old: Run) -> bool:
    return new.is_script and old.is_script and old.sort == "test" and not _is_wider_script(new, old)


def _is_end_to_end_script(run: Run) -> bool:
    return run.is_script and bool(re.search("integration|e2e", run.name))


def _is_whole_script(run: Run) -> bool:
    return run.is_script and bool(re.search(_WHOLE_SCRIPT, run.name))


def _is_wider_script(new: Run, old: Run) -> bool:
    """`test:ci` stands for `test`, and `test` for `test:unit`, but never `test:unit` for `test`."""
    wide, narrow = (re.sub(_SAME_SCRIPT, "", run.name) for run in (new, old))
    if new.language == "jvm":
        return new.sort == "all" or narrow.endswith(f":{wide}")
    takes_it_in = (narrow.startswith(wide) or new.sort == "all") and not _is_end_to_end_script(old)
    return wide == narrow or _is_whole_script(new) or takes_it_in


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


def passed_tests(verdict: Verdict, failure: Failure) -> list[str]:
    """The failing tests that a passing run surely took in, to judge by its arguments or its output."""
    is_comparable = would_find(verdict, failure)
    return [
        test
        for test in failure.tests
        if (is_comparable and _takes_in(verdict.run, test, failure.run)) or _is_reported_passed(test, verdict)
    ]


def _is_reported_passed(test: str, verdict: Verdict) -> bool:
    if not verdict.output:
        return False
    file = "" if verdict.run.filters else file_of(test)
    name = test if "::" in test else short_name(test)
    return verdict.output.shows_passed(name) or bool(file and verdict.output.shows_passed(file))


def _takes_in(new: Run, test: str, old: Run) -> bool:
    if not all(_picks(pattern, test) or pattern in old.filters for pattern in new.filters):
        return False
    if file := file_of(test):
        place = join(old.folder, test if "::" in test else file)
        return new.reaches(place) or any(target.endswith(f"/{file}") for target in new.targets)
    # Its file is unknown, so only a filter that names it shows that it ran.
    return any(_picks(pattern, test) for pattern in new.filters)
