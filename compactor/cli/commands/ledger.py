import sys
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from compactor.cli.inputs import current_project, project_redactor
from compactor.cli.options import Format, FormatOption
from compactor.cli.output import emit, emit_json, emit_result, emit_table, tell, warn
from compactor.core.errors import CompactorError
from compactor.project.facts import errors_as_warnings
from compactor.project.ledger.history import Ledger, Progress, Receipt, plans, read_ledger
from compactor.project.ledger.status import replay, round_outcome
from compactor.project.ledger.steps import Recorder
from compactor.text.strings import counted, one_line
from compactor.worktree.digests import Digests

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Track a plan's progress, with evidence.")

_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}

Plan = Annotated[str, typer.Argument(metavar="PLAN", help="The plan's name.")]
Item = Annotated[str, typer.Argument(metavar="ITEM", help="One of its items.")]
Artifacts = Annotated[
    list[Path] | None, typer.Option("--artifact", metavar="PATH", help="A file or folder that the item produced.")
]


@app.command()
def init(
    plan: Plan,
    items: Annotated[list[str], typer.Option("--item", metavar="ID", help="An item, in order.")],
    inputs: Annotated[
        list[Path] | None, typer.Option("--input", metavar="PATH", help="A file or folder that every item rests on.")
    ] = None,
    format: FormatOption = "text",
) -> None:
    """Start a plan's ledger, or add items and inputs to it."""
    _report(_recorder(plan).init(items, inputs or []), format)


@app.command()
def mark(
    plan: Plan,
    item: Item,
    progress: Annotated[Progress, typer.Argument(metavar="STATUS", help="One of: in-progress, edited, done.")],
    evidence: Annotated[str, typer.Option(metavar="TEXT", help="What shows it. Needed for done.")] = "",
    artifacts: Artifacts = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A value that later steps need.")
    ] = None,
    format: FormatOption = "text",
) -> None:
    """Record a claim about an item. Only `check` and `run` verify one."""
    values = dict(map(_pair, settings or []))
    _report(_recorder(plan).mark(item, progress, evidence, artifacts or [], values), format, item)


@app.command()
def check(
    plan: Plan,
    item: Item,
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="After --. It is run without a shell.")],
    artifacts: Artifacts = None,
    format: FormatOption = "text",
) -> None:
    """Run a command and keep a receipt. Exits 1 if the command fails."""
    ledger = _recorder(plan).check(item, artifacts or [], command, _commands_output(format))
    _report(ledger, format, item)
    if isinstance(receipt := ledger.step[-1], Receipt) and receipt.exit_status:
        raise typer.Exit(1)


@app.command()
def run(
    plan: Plan,
    item: Item,
    step: Annotated[str, typer.Option("--exec", metavar="COMMAND", help="The step: one string, run without a shell.")],
    check: Annotated[str, typer.Option(metavar="COMMAND", help="What must pass after it, twice running.")],
    max_iterations: Annotated[int, typer.Option(metavar="N", min=1, help="The most rounds to run.")] = 5,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for all the rounds together.")] = 3600,
    model: Annotated[str, typer.Option(metavar="NAME", help="The step's model, for the receipts.")] = "",
    format: FormatOption = "text",
) -> None:
    """Run a step and its check in a bounded loop, with a receipt for each round. Exits 1 unless the check passes."""
    from compactor.project.ledger.loop import Job, Loop, command_words

    if not timeout > 0:
        raise CompactorError("--timeout: expected seconds, more than 0")
    job = Job(item, command_words("--exec", step), command_words("--check", check), max_iterations, timeout, model)
    if operators := _SHELL_OPERATORS.intersection([*job.step, *job.check]):
        warn([f"no shell is run, so {min(operators)} is passed on as a word; for a shell use sh -c"])
    rounds = []
    for last in Loop(_recorder(plan), job, _commands_output(format)).rounds():
        rounds.append(last.model_dump(mode="json", exclude={"action", "item"}))
        if not last.stop_reason:
            tell(f"{plan} item {item}: {round_outcome(last)}")
    result = {"plan": plan, "item": item, "stop_reason": last.stop_reason, "verified": last.passed, "rounds": rounds}
    verdict = "verified" if last.passed else "not verified"
    emit_result(format, result, f"{plan} item {item} is {verdict}; {round_outcome(last)}")
    if not last.passed:
        raise typer.Exit(1)


@app.command()
def status(plan: Plan, format: FormatOption = "text") -> None:
    """Say where each item stands on the disk as it is now, and which is next. Runs nothing."""
    _report(read_ledger(current_project(), plan), format)


@app.command("list")
def list_plans(format: FormatOption = "text") -> None:
    """List the project's ledgers, each with its progress and next item. Runs nothing."""
    root = current_project()
    redact, digests = project_redactor(root), Digests(root)
    ledgers: list[dict[str, Any]] = []
    warnings: list[str] = []
    for name in plans(root):
        with errors_as_warnings(warnings, redact):
            plan = replay(read_ledger(root, name), digests)
            statuses = [item.status for item in plan.items]
            counts = {"items": len(statuses), "done": statuses.count("done"), "verified": statuses.count("verified")}
            ledgers.append(redact.values({"plan": name, **counts, "next": plan.next}))
    warn(warnings)
    if format == "json":
        emit_json({"ledgers": ledgers})
    elif ledgers:
        rows = [[one["plan"], one["items"], one["done"], one["verified"], one["next"] or "-"] for one in ledgers]
        emit_table(["PLAN", "ITEMS", "DONE", "VERIFIED", "NEXT"], rows)
    elif not warnings:
        emit("No ledger; `compactor ledger init` starts one.")
    if warnings:
        raise typer.Exit(2)


def _recorder(plan: str) -> Recorder:
    root = current_project()
    return Recorder(root, plan, project_redactor(root))


def _commands_output(format: Format) -> BinaryIO:
    return (sys.stderr if format == "json" else sys.stdout).buffer


def _pair(setting: str) -> tuple[str, str]:
    key, sign, value = setting.partition("=")
    if not (key and sign):
        raise CompactorError("--set: expected KEY=VALUE")
    return key, value


def _report(ledger: Ledger, format: Format, only: str | None = None) -> None:
    root = current_project()
    plan = replay(ledger, Digests(root))
    items = [{"id": one.id, "status": one.status, "reason": one.reason, "values": one.values} for one in plan.items]
    whole = {"plan": plan.plan, "next": plan.next, "items": items, "values": plan.values}
    report = project_redactor(root).values(whole)
    if format == "json":
        emit_json(report)
        return
    items = [item for item in report["items"] if only in (None, item["id"])]
    emit_table(["ITEM", "STATUS", "REASON"], [[item["id"], item["status"], item["reason"]] for item in items])
    for key, value in report["values"].items() if only is None else ():
        emit(one_line(f"{key}={value}"))
    if claimed := [item for item in items if item["status"] == "done"]:
        emit(f"{counted(len(claimed), 'item')} done: claimed, and not verified by a check.")
    emit("Nothing is open." if report["next"] is None else f"Next: {report['next']}")
