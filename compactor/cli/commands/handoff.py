from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import current_project, newest_transcript, project_redactor, snapshot_of
from compactor.cli.options import FormatOption
from compactor.cli.output import emit_result
from compactor.cli.refs import open_snapshot
from compactor.cli.stored import recent_snapshots
from compactor.core.snapshot import Snapshot
from compactor.project.handoff import handoff_of, handoff_of_ledgers
from compactor.project.handoff_file import HANDOFF, write_handoff
from compactor.project.ledger.history import plans
from compactor.project.small.handoff import SMALL_HANDOFF, small_handoff
from compactor.project.toml_files import editing, write
from compactor.text.strings import counted

_REF_HELP = "A stored id, a snapshot file, or a transcript. Default: the newest session, else the latest snapshot."


def run(
    ref: Annotated[str | None, typer.Argument(metavar="REF", help=_REF_HELP)] = None,
    small: Annotated[bool, typer.Option("--small", help="Also write the SMALL Protocol's handoff.")] = False,
    format: FormatOption = "text",
) -> None:
    """Write the resume point into the project, fit to commit."""
    root = current_project()
    redact = project_redactor(root)
    source = _source(ref, root)
    handoff = handoff_of(source, root, redact) if source else handoff_of_ledgers(root, redact)
    small_text = small_handoff(handoff, root, redact) if small else ""  # first, so that if it fails nothing is written
    write_handoff(root, handoff)
    written = [HANDOFF]
    if small:
        with editing(root, SMALL_HANDOFF) as path:
            write(path, small_text)
        written.append(SMALL_HANDOFF)
    facts = len(handoff.facts)
    text = f"Wrote {' and '.join(written)}: {counted(facts, 'fact')}, replay id {handoff.replay_id[:12]}."
    if source is None:
        text += " No session was found, so it rests on the ledgers."
    emit_result(format, {"replay_id": handoff.replay_id, "facts": facts, "written": written}, text)


def _source(ref: str | None, root: Path) -> Snapshot | None:
    """None where the project has only its ledgers to hand over."""
    if ref is None:
        if transcript := newest_transcript(root):
            return snapshot_of(transcript, root)
        if plans(root) and not recent_snapshots(root, limit=1):
            return None
    return open_snapshot(ref, root)
