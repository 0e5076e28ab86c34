"""Failures and other outcomes as facts."""

from dataclasses import dataclass, field, replace

from compactor.facts import Evidence, Fact
from compactor.gather.checks.covering import Failure
from compactor.gather.checks.output import short_name
from compactor.gather.checks.runs import Run
from compactor.gather.context import Context, fade
from compactor.gather.files.naming import roots_of
from compactor.gather.moments import Moment
from compactor.gather.paths import base_name, relative
from compactor.text import counted, cut

MOST_EDITED = 9
_TOO_OLD = 0.06


@dataclass(slots=True)
class Check:
    """The latest outcome of a run that did not fail."""

    run: Run
    at: Moment
    outcome: str
    evidence: Evidence
    edited: list[str] = field(default_factory=list)


def failure_fact(failure: Failure, context: Context) -> Fact:
    run = failure.run
    worth = 0.9 * fade(failure.at.age(context.session), 10) * (0.8 if failure.edited else 1)
    asides = [f"{failure.runs} runs"] * (failure.runs > 1) + _edited(failure.edited)
    fact = Fact("failure", _key(run, context), "tool", failure.at.line, _worded(failure, context, 90, 4, 150), worth)
    fact.brief, fact.aside, fact.repeats = _worded(failure, context, 50, 2, 90), "; ".join(asides), failure.runs
    fact.retired = failure.retired or ("not run again for a long time" if worth < _TOO_OLD else "")
    return fact


def check_fact(check: Check, context: Context) -> Fact:
    worth = (0.12 if check.run.sort in ("test", "all", "ci") else 0.07) * fade(check.at.age(context.session), 4)
    worth *= (0.6 if check.edited else 1) * (0.7 if check.run.filters or check.run.targets else 1)
    fact = Fact("check", _key(check.run, context), "tool", check.at.line, _command(check.run, context, 60), worth)
    fact.label, fact.aside, fact.evidence = check.outcome, "".join(_edited(check.edited)), replace(check.evidence)
    return fact


def _key(run: Run, context: Context) -> str:
    return " ".join([run.name, *(relative(place, *roots_of(context)) for place in run.places), *run.filters])


def _worded(failure: Failure, context: Context, command: int, tests: int, error: int) -> str:
    """The numbers are how much room each part gets."""
    names = list(dict.fromkeys(test if failure.run.sort == "merge" else short_name(test) for test in failure.tests))
    shown = ", ".join(cut(name, 70) for name in names[:tests])
    more = max(failure.count, len(names)) - len(names[:tests])
    if failure.run.sort == "merge":
        shown = f"conflicts in {shown}"
    if names and more > 0:
        shown += f" +{more}"
    elif more > 1:
        shown = f"{more} failing" if failure.run.sort == "test" else counted(more, "error")
    parts = [_command(failure.run, context, command), shown, cut(_local(failure.error, context), error)]
    return ": ".join(filter(None, parts))


def _command(run: Run, context: Context, limit: int) -> str:
    folder = relative(run.folder, *roots_of(context))
    text = f"`{cut(_local(run.text, context), limit)}`"
    return f"{text} in {folder if len(folder) < 25 else '…/' + base_name(folder)}" if folder.strip("$") else text


def _local(text: str, context: Context) -> str:
    for root in roots_of(context):
        text = text.replace(f"{root}/", "") if len(root) > 1 else text
    return text


def _edited(names: list[str]) -> list[str]:
    if len(names) > 2:
        return [f"{len(names)}{'+' * (len(names) == MOST_EDITED)} files edited since"]
    return [f"{', '.join(names)} edited since"] if names else []
