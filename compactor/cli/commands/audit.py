import shutil
from typing import Annotated

import typer

from compactor.cli.inputs import chosen_policy, open_transcript
from compactor.cli.options import FormatOption, PolicyOption, TranscriptArgument
from compactor.cli.output import emit_coloured, emit_json, tell, warn
from compactor.cli.progress import showing_progress
from compactor.reports.audit import audit
from compactor.reports.audit_text import audit_lines


def run(
    transcript: TranscriptArgument = None,
    policy: PolicyOption = None,
    every_fact: Annotated[bool, typer.Option("--all", help="Every fact, not only those that must survive.")] = False,
    lists_kept: Annotated[bool, typer.Option("--kept", help="List what was kept too, not only count it.")] = False,
    format: FormatOption = "text",
) -> None:
    """Show which rules, choices and other facts the host's summaries lost. Nothing need be installed."""
    chosen = chosen_policy(policy)
    source = open_transcript(transcript)
    with showing_progress(source):
        compactions = audit(source, chosen, every_fact)
    warn(source.warnings)
    if format == "json":
        emit_json({"format": 1, "policy": chosen.name, "compactions": [c.model_dump(mode="json") for c in compactions]})
    elif compactions:
        emit_coloured(audit_lines(compactions, lists_kept, shutil.get_terminal_size().columns))
        tell("Matching is by words: an uncertain fact may be reworded, or missing.")
    if not compactions:
        tell(f"{source.name}: no compaction yet. `compactor snapshot` shows what would be kept at one.")
    if any(compaction.count("lost") for compaction in compactions):
        raise typer.Exit(1)
