from pathlib import Path
from typing import Annotated

import typer

from compactor.cli import inputs
from compactor.cli.options import Format, FormatOption
from compactor.cli.output import emit, emit_json
from compactor.core.snapshot import Snapshot
from compactor.project.documents import writable, write
from compactor.project.forgotten import without_forgotten
from compactor.project.handoff import HANDOFF, handoff_of, write_handoff
from compactor.project.small_handoff import SMALL_HANDOFF, small_handoff
from compactor.system.locks import locked
from compactor.text.strings import counted

_REF_HELP = "A stored id, a snapshot file, or a transcript. Default: the newest session, else the latest snapshot."


def run(
    ref: Annotated[str | None, typer.Argument(metavar="REF", help=_REF_HELP)] = None,
    small: Annotated[bool, typer.Option("--small", help="Also write the SMALL Protocol's handoff.")] = False,
    format: FormatOption = Format.text,
) -> None:
    """Write the resume point into the project, fit to commit."""
    root = inputs.current_project()
    redact = inputs.project_redactor(root)
    handoff = handoff_of(without_forgotten(_source(ref, root), root), root, redact)
    also = {writable(root, SMALL_HANDOFF): text} if small and (text := small_handoff(handoff, root, redact)) else {}
    write_handoff(root, handoff)
    for path, text in also.items():
        with locked(path.parent):
            write(path, text)
    written = [HANDOFF, *[SMALL_HANDOFF] * small]
    if format == "json":
        emit_json({"replay_id": handoff.replay_id, "facts": len(handoff.facts), "written": written})
    else:
        emit(
            f"Wrote {' and '.join(written)}: {counted(len(handoff.facts), 'fact')}, replay id {handoff.replay_id[:12]}."
        )


def _source(ref: str | None, root: Path) -> Snapshot:
    transcript = inputs.newest_transcript(root) if ref is None else None
    return inputs.snapshot_of(transcript, root) if transcript else inputs.resolve(ref, root=root)
