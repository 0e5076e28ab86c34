from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from compactor.cli.inputs import (
    current_project,
    newest_transcript,
    project_redactor,
    resolve,
    snapshot_of,
    stored_snapshots,
)
from compactor.cli.options import FormatOption
from compactor.cli.output import emit, emit_json
from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.core.snapshot import FactReport, Snapshot
from compactor.project.forgotten import forget, forgotten_ids, remember
from compactor.project.pins import PINS, pinned_facts, remove_pin

_SHORTEST_PREFIX = 4

Found = TypeVar("Found", Fact, FactReport)


def run(
    fact_id: Annotated[str, typer.Argument(metavar="ID", help="A fact's id or its prefix, as `explain` shows it.")],
    ref: Annotated[
        str | None,
        typer.Option("--from", metavar="REF", help="Where the fact is. Default: this project's recent snapshots."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring a forgotten fact back.")] = False,
    format: FormatOption = "text",
) -> None:
    """Remove a pin, or keep a wrongly gathered fact out of later snapshots."""
    root = current_project()
    if len(fact_id) < _SHORTEST_PREFIX:
        raise CompactorError(f"{fact_id!r}: give at least {_SHORTEST_PREFIX} characters of the fact's id")
    action, fact_id, text = _restore(root, fact_id) if undo else _forget(root, fact_id, ref)
    if format == "json":
        emit_json({"id": fact_id, "action": action, "text": text})
    else:
        emit(f"{action.capitalize()} {fact_id}" + (f": {text}" if text else ""))


def _restore(root: Path, prefix: str) -> tuple[str, str, str]:
    fact_id = _only_id(forgotten_ids(root), prefix)
    if fact_id is None:
        raise CompactorError(f"{prefix}: no forgotten fact of this project has that id")
    remember(root, fact_id)
    return "restored", fact_id, ""


def _forget(root: Path, prefix: str, ref: str | None) -> tuple[str, str, str]:
    redact = project_redactor(root)
    if pin := _only(pinned_facts(root, redact), prefix):
        remove_pin(root, pin.id, redact)
        return "unpinned", pin.id, pin.text
    for snapshot in _snapshots(root, ref):
        if fact := _only([fact for fact in snapshot.facts if (fact.owner, fact.path) != ("project", PINS)], prefix):
            forget(root, fact, snapshot.transcript)
            return "forgotten", fact.id, fact.text
    raise CompactorError(f"{prefix}: no pin or recent fact has that id; `compactor explain` lists ids, --from a source")


def _snapshots(root: Path, ref: str | None) -> Iterator[Snapshot]:
    if ref is not None:
        yield resolve(ref, root=root)
        return
    yield from stored_snapshots(root)
    if transcript := newest_transcript(root):
        yield snapshot_of(transcript, root)


def _only(facts: Sequence[Found], prefix: str) -> Found | None:
    fact_id = _only_id([fact.id for fact in facts], prefix)
    return next((fact for fact in facts if fact.id == fact_id), None)


def _only_id(ids: Sequence[str], prefix: str) -> str | None:
    found = {fact_id for fact_id in ids if fact_id.startswith(prefix)}
    if len(found) > 1:
        raise CompactorError(f"{prefix}: matches several facts: {', '.join(sorted(found))}")
    return next(iter(found), None)
