from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import tomli_w
import typer

from compactor.cli.inputs import chosen_policy, current_project
from compactor.cli.options import Format, FormatOption
from compactor.cli.output import emit, emit_json, emit_result, emit_table, tell, warn
from compactor.core.errors import CompactorError
from compactor.policy.authoring import check_policy, json_schema, merged, write_starter
from compactor.policy.files import built_in
from compactor.policy.load import DEFAULT, PROJECT_POLICY, default_choice, load_policy, user_policy
from compactor.testing.policy_tests import run_cases
from compactor.testing.untested import untested
from compactor.text.redact import redact
from compactor.text.strings import counted

app = typer.Typer(help="Write, check and test policies.", no_args_is_help=True, rich_markup_mode=None)

PolicyArgument = Annotated[
    str | None,
    typer.Argument(metavar="POLICY", help="A built-in name or a path. Default: the project's, yours, or coding."),
]


@app.command("list")
def list_policies(format: FormatOption = "text") -> None:
    """List the policies at hand, and mark the one in use."""
    project = current_project()
    own = {"project": project / PROJECT_POLICY, "user": user_policy()}
    choices = [(source, str(path)) for source, path in own.items() if path.exists()]
    choices += [("built-in", name) for name in built_in()]
    in_use = default_choice(project)
    found = [
        {"name": choice, "source": source, "in_use": choice == in_use, "description": _description(choice)}
        for source, choice in choices
    ]
    if format == "json":
        emit_json(found)
    else:
        rows = [[row["name"], row["source"], "yes" if row["in_use"] else "", row["description"]] for row in found]
        emit_table(["POLICY", "SOURCE", "IN USE", "DESCRIPTION"], rows)


def _description(choice: str) -> str:
    try:
        return load_policy(choice).description
    except CompactorError as error:
        return redact(f"Cannot be used: {error}")


@app.command()
def show(policy: PolicyArgument = None, format: FormatOption = "text") -> None:
    """Print a policy merged with those that it extends, as TOML."""
    data = merged(chosen_policy(policy))
    emit_result(format, data, tomli_w.dumps(data, multiline_strings=True, indent=2))


@app.command()
def init(
    path: Annotated[
        Path | None, typer.Argument(metavar="PATH", help=f"Where to write. Default: the project's {PROJECT_POLICY}.")
    ] = None,
    extends: Annotated[str, typer.Option(metavar="NAME", help="The built-in policy to start from.")] = DEFAULT,
    format: FormatOption = "text",
) -> None:
    """Write a short commented policy with a test. Never overwrites a file."""
    target = path or current_project() / PROJECT_POLICY
    write_starter(target, extends)
    text = f"Wrote {path or PROJECT_POLICY}. Edit it, then run: compactor policy test {path or ''}".rstrip()
    emit_result(format, {"path": str(target), "extends": extends}, text)


@app.command()
def check(policy: PolicyArgument = None, format: FormatOption = "text") -> None:
    """Check a policy's keys, kinds, patterns, template and tests, without running the tests."""
    checked = check_policy(chosen_policy(policy))
    passed = bool(checked.invariants or checked.tests)
    counts = f"{counted(checked.invariants, 'invariant')}, {counted(checked.extracts, 'extract')}"
    text = f"{checked.policy}: checked {counts} and {counted(checked.tests, 'test')}"
    emit_result(format, {"passed": passed} | asdict(checked), text)
    warn(checked.warnings)
    if not passed:
        tell(f"compactor: {checked.policy}: nothing was evaluated; add an [[invariant]] or a [[test]]")
        raise typer.Exit(1)


@app.command()
def test(policy: PolicyArgument = None, format: FormatOption = "text") -> None:
    """Run a policy's own tests, and its invariants on each."""
    chosen = chosen_policy(policy)
    invariants = check_policy(chosen).invariants
    verdicts = list(run_cases(chosen))
    failed = sum(bool(verdict.problems) for verdict in verdicts)
    gaps = dict(untested(chosen, verdicts)) if verdicts else {}
    if format == "json":
        tests = [
            {"name": v.name, "passed": not v.problems, "problems": v.problems, "text": v.snapshot.text}
            for v in verdicts
        ]
        passed, evaluated = bool(verdicts) and not failed, invariants if verdicts else 0
        emit_json({"passed": passed, "policy": chosen.name, "invariants": evaluated, "tests": tests, "untested": gaps})
    elif verdicts:
        for verdict in verdicts:
            emit(verdict.report())
        for entry, cause in gaps.items():
            emit(f"untested {entry}: {cause}")
        counts = f"{counted(len(verdicts), 'test')}, {failed} failed; {counted(invariants, 'invariant')}"
        emit(f"{chosen.name}: {counts} evaluated on each")
    if not verdicts:
        tell(f"compactor: {chosen.name}: 0 tests, so nothing was evaluated; add a [[test]] (tests are not inherited)")
    if failed or not verdicts:
        raise typer.Exit(1)


@app.command()
def schema(format: Annotated[Format, typer.Option("--format", help="Either way it is JSON.")] = "json") -> None:
    """Print the JSON Schema of a policy file, for completion in editors."""
    emit_json(json_schema())
