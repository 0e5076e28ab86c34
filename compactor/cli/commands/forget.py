from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import current_project, newest_transcript, project_redactor, snapshot_of
from compactor.cli.options import Format, FormatOption
from compactor.cli.output import emit, emit_json, emit_result, emit_table
from compactor.cli.refs import open_snapshot
from compactor.cli.stored import recent_snapshots
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.project.forgotten import forget, forgotten_kinds, undo_forget
from compactor.project.pins import project_pins, remove_pin, user_pins

_SHORTEST_PREFIX = 4


def run(
    fact_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A fact's id or its prefix, as `explain` shows it.")
    ] = None,
    ref: Annotated[
        str | None,
        typer.Option("--from", metavar="REF", help="Where the fact is. Default: this project's recent snapshots."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring a forgotten fact back.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List this project's forgotten facts.")] = False,
    format: FormatOption = "text",
) -> None:
    """Remove a pin, or keep a wrongly gathered fact out of later snapshots."""
    root = current_project()
    if listing and fact_id is None and not undo:
        _list(root, ref, format)
        return
    if listing or fact_id is None:
        raise CompactorError("give a fact's ID, or --list alone")
    if len(fact_id) < _SHORTEST_PREFIX:
        raise CompactorError(f"{fact_id!r}: give at least {_SHORTEST_PREFIX} characters of the fact's id")
    action, fact_id, text = _restore(root, fact_id) if undo else _forget(root, fact_id, ref)
    message = f"{action.capitalize()} {fact_id}" + (f": {text}" if text else "")
    emit_result(format, {"id": fact_id, "action": action, "text": text}, message)


def _list(root: Path, ref: str | None, format: Format) -> None:
    """Only hashes are stored, so a fact's text is shown only while a snapshot still has it."""
    kinds = forgotten_kinds(root)
    texts: dict[str, str] = {}
    for snapshot in _snapshots(root, ref) if kinds else ():
        texts = {fact.id: fact.text for fact in snapshot.facts if fact.id in kinds} | texts
        if len(texts) == len(kinds):
            break
    facts = [{"id": fact_id, "kind": kind, "text": texts.get(fact_id, "")} for fact_id, kind in kinds.items()]
    if format == "json":
        emit_json({"forgotten": facts})
    elif facts:
        emit_table(["ID", "KIND", "TEXT"], [[one["id"], one["kind"], one["text"] or "(not kept)"] for one in facts])
    else:
        emit("Nothing is forgotten.")


def _restore(root: Path, prefix: str) -> tuple[str, str, str]:
    fact_id = _only_id(forgotten_kinds(root), prefix)
    if fact_id is None:
        raise CompactorError(f"{prefix}: no forgotten fact of this project has that id")
    undo_forget(root, fact_id)
    return "restored", fact_id, ""


def _forget(root: Path, prefix: str, ref: str | None) -> tuple[str, str, str]:
    redact = project_redactor(root)
    files = (project_pins(root), user_pins())
    for file in files:
        pins = {pin.id: pin for pin in file.facts(redact)}
        if found := _only_id(pins, prefix):
            remove_pin(file, found, redact)
            return "unpinned", found, pins[found].text
    pinned = [("project", file.shown) for file in files]
    for snapshot in _snapshots(root, ref):
        facts = {fact.id: fact for fact in snapshot.facts if (fact.owner, fact.path) not in pinned}
        if found := _only_id(facts, prefix):
            forget(root, facts[found], snapshot.transcript)
            return "forgotten", found, facts[found].text
    raise CompactorError(f"{prefix}: no pin or recent fact has that id; `compactor explain` lists ids, --from a source")


def _snapshots(root: Path, ref: str | None) -> Iterator[Snapshot]:
    if ref is not None:
        yield open_snapshot(ref, root)
        return
    yield from recent_snapshots(root)
    if transcript := newest_transcript(root):
        yield snapshot_of(transcript, root)


def _only_id(ids: Iterable[str], prefix: str) -> str | None:
    found = {fact_id for fact_id in ids if fact_id.startswith(prefix)}
    if len(found) > 1:
        raise CompactorError(f"{prefix}: matches several facts: {', '.join(sorted(found))}")
    return next(iter(found), None)
