"""Failures and other outcomes as facts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from compactor.core.facts import Fact
from compactor.gather.checks.names import file_of, listed, varied
from compactor.gather.checks.other_errors import STOP_HOOK
from compactor.gather.checks.tools import tool_named
from compactor.gather.context import Context, fade
from compactor.gather.files.display import roots_of
from compactor.gather.records import Check, Failure, Run
from compactor.text.paths import base_name, relative
from compactor.text.strings import counted, cut

MOST_EDITED = 9
_TOO_OLD = 0.06
_STEPS_AN_ERROR_LASTS = 25
_STEPS_A_PASS_LASTS = 40
_LONG_FOLDERS = r"(?<![\w:/.@-])/?(?:[\w.@-]+/){3,}(?=[\w-]+\.[a-z])"


def failure_facts(failures: list[Failure], context: Context) -> Iterator[Fact]:
    runners: dict[str, str] = {}
    for failure in failures:
        fact = _failure_fact(failure, context)
        if runners.setdefault(fact.key, failure.run.runner) != failure.run.runner:
            fact.key += f" by {failure.run.runner}"
        yield fact


def last_error_fact(failure: Failure, context: Context) -> Fact:
    fact = _failure_fact(failure, context)
    fact.key, fact.worth, fact.retired = f"last command {fact.text}", 0.6, ""
    at, session = failure.at, context.session
    if session.step - at.step > _STEPS_AN_ERROR_LASTS or at.turn is None or session.turn - at.turn > 2:
        fact.retired = "the work has moved on"
    return fact


def _failure_fact(failure: Failure, context: Context) -> Fact:
    run = failure.run
    worth = 0.9 * fade(failure.at.age(context.session), 10 if failure.edited else 16) * (0.8 if failure.edited else 1)
    asides = [f"{failure.runs} runs"] if failure.runs > 1 else []
    asides += _since(failure, context)
    if failure.is_pushed_over:
        worth, asides = worth * 0.5, [*asides, "pushed since"]
    fact = Fact("failure", _key(run, context), "tool", failure.at.line, _failure_text(failure, context, False), worth)
    fact.brief, fact.aside, fact.repeats = _failure_text(failure, context, True), "; ".join(asides), failure.runs
    fact.brief_share = 0.6
    fact.retired = failure.retired or ("not run again for a long time" if worth < _TOO_OLD else "")
    return fact


def check_facts(checks: list[Check], context: Context) -> Iterator[Fact]:
    """A pass is worth telling only while it spares the agent a run."""
    latest = {check.run.sort: check for check in checks}
    for check in checks:
        fact = _check_fact(check, context)
        if check.edited:
            fact.minor = "files were edited since"
        elif context.session.step - check.at.step > _STEPS_A_PASS_LASTS:
            fact.minor = "it ran long ago"
        elif check is not latest[check.run.sort] and (check.run.targets or check.run.filters):
            fact.minor = "it checked only a part, and a later check ran"
        yield fact


def _check_fact(check: Check, context: Context) -> Fact:
    worth = (0.12 if check.run.sort in ("test", "all", "ci") else 0.07) * fade(check.at.age(context.session), 4)
    worth *= (0.6 if check.edited else 1) * (0.7 if check.run.filters or check.run.targets else 1)
    fact = Fact("check", _key(check.run, context), "tool", check.at.line, _command(check.run, context, 100), worth)
    fact.label, fact.evidence = check.outcome, replace(check.evidence)
    fact.aside = "; ".join(_since(check, context))
    return fact


def _key(run: Run, context: Context) -> str:
    return " ".join([run.name, *(relative(place, *roots_of(context)) for place in run.places), *run.filters])


def _failure_text(failure: Failure, context: Context, is_brief: bool) -> str:
    error = _cut_to_cause(_without_roots(failure.error, context), 90 if is_brief else 150)
    parts = [_command(failure.run, context, 70 if is_brief else 140), _what_failed(failure, is_brief), error]
    return ": ".join(filter(None, parts))


def _cut_to_cause(error: str, limit: int) -> str:
    """A long line that wraps another error is cut at the front, so that the cause survives."""
    if len(error) > limit:
        error = re.sub(_LONG_FOLDERS, "…/", error)
    if len(error) > limit and (cause := re.search(r"(?<=.{40} )\w*(?:Error|Exception): ", error)):
        error = "…" + error[cause.start() :]
    return cut(error, limit)


def _what_failed(failure: Failure, is_brief: bool) -> str:
    tests = varied(failure.tests)[: 2 if is_brief else 5]
    more = max(failure.count, len(failure.tests)) - len(tests)
    if not tests:
        is_of_tests = tool_named(failure.tool).sort == "test" and not failure.is_compile_error
        return "" if more < 2 else f"{more} failing" if is_of_tests else counted(more, "error")
    rest = f" +{more}" if more else ""
    if failure.run.sort == "merge":
        return f"conflicts in {', '.join(tests)}{rest}"
    names = [cut(name, 60 if is_brief else 90) for name in listed(tests)]
    shown = ", ".join(names) + rest
    files = {base_name(file_of(test)) for test in failure.tests}
    if not is_brief and len(files) == 1 and (file := files.pop()) not in failure.run.text + shown + failure.error:
        shown += f" in {file}"
    return shown


def _command(run: Run, context: Context, limit: int) -> str:
    if run.name == STOP_HOOK:
        return run.text
    folder = relative(run.folder, *roots_of(context))
    text = f"`{cut(_without_roots(run.text, context), limit)}`"
    return f"{text} in {folder if len(folder) < 25 else '…/' + base_name(folder)}" if folder.strip("$") else text


def _without_roots(text: str, context: Context) -> str:
    for root in roots_of(context):
        text = text.replace(f"{root}/", "") if len(root) > 1 else text
    return text


def _since(check: Failure | Check, context: Context) -> list[str]:
    return [*filter(None, [check.at.ago(context.session)]), *_edited(check.edited)]


def _edited(names: list[str]) -> list[str]:
    if len(names) > 2:
        return [f"{len(names)}{'+' if len(names) == MOST_EDITED else ''} files edited since"]
    return [f"{', '.join(names)} edited since"] if names else []
