import shlex
from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import current_project, project_redactor
from compactor.cli.options import Format, FormatOption
from compactor.cli.output import emit, emit_json, emit_result, emit_table, tell, warn
from compactor.core.errors import CompactorError
from compactor.policy.load import find_policy
from compactor.project.pins import PinFile, add_pin, project_pins, user_pins
from compactor.text.strings import counted

_MOST_SESSIONS = 100


def run(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help="The rule, as the agent should read it.")
    ] = None,
    user: Annotated[bool, typer.Option("--user", help="Your own pins, which hold in every project.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the pins, with their ids.")] = False,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="List the rules that you stated in past sessions. Writes nothing.")
    ] = False,
    format: FormatOption = "text",
) -> None:
    """Add a rule that every snapshot of this project keeps."""
    if [bool(words), listing, suggest].count(True) != 1:
        raise CompactorError("give one of: the rule's TEXT, --list, --suggest")
    root = current_project()
    if words:
        _add(root, user_pins() if user else project_pins(root), " ".join(words), format)
    elif listing:
        _list(root, [user_pins()] if user else [project_pins(root), user_pins()], format)
    else:
        _suggest(root, user, format)


def _add(root: Path, file: PinFile, rule: str, format: Format) -> None:
    pin, is_new = add_pin(file, rule, project_redactor(root))
    text = f'{"Pinned" if is_new else "Already pinned"} {pin.id} in {file.folder / file.name}: "{pin.text}"'
    emit_result(format, {"id": pin.id, "text": pin.text, "path": pin.path, "new": is_new}, text)


def _list(root: Path, files: list[PinFile], format: Format) -> None:
    redact = project_redactor(root)
    pins = [pin for file in files for pin in file.facts(redact)]
    if format == "json":
        emit_json({"pins": [{"id": pin.id, "text": pin.text, "path": pin.path} for pin in pins]})
    elif pins:
        emit_table(["ID", "FILE", "RULE"], [[pin.id, pin.path, pin.text] for pin in pins])
    else:
        emit("Nothing is pinned; `compactor pin --suggest` lists candidates.")


def _suggest(root: Path, for_user: bool, format: Format) -> None:
    from compactor.hosts.setups import saved_sessions
    from compactor.reports.suggest import suggest_pins

    found = saved_sessions(root, Path.cwd())
    sessions = found[-_MOST_SESSIONS:]
    tell(
        f"Reading {counted(len(sessions), 'session')}" + (f", the newest of {len(found)}" if found != sessions else "")
    )
    warnings: list[str] = []
    suggestions, lines = [], []
    for rule in suggest_pins(sessions, root, find_policy(None, root), warnings):
        command = _command(rule.text, for_user)
        suggestions.append({"text": rule.text, "sessions": len(rule.sessions), "command": command})
        # Its words stand only inside the quoted command, so any part of the output can be pasted into a shell.
        lines += [f"# in {counted(len(rule.sessions), 'session')}", command]
    warn(warnings)
    result = {"sessions": len(sessions), "suggestions": suggestions}
    emit_result(format, result, "\n".join(lines) or "No rule to suggest.")


def _command(rule: str, for_user: bool) -> str:
    words = ["compactor", "pin"]
    if for_user:
        words.append("--user")
    if rule.startswith("-"):
        words.append("--")
    return shlex.join([*words, rule])
