from collections.abc import Iterator
from typing import Annotated

import typer

from compactor.cli.inputs import current_project, open_transcript, warn
from compactor.cli.options import FormatOption, PolicyOption, TranscriptArgument
from compactor.cli.output import emit_coloured, emit_json, tell
from compactor.cli.progress import showing_progress
from compactor.policy.load import find_policy
from compactor.reports.audit import AuditedCompaction, audit
from compactor.text.strings import counted

_COLOURS = {"lost": "red", "uncertain": "yellow", "kept": "green"}


def run(
    transcript: TranscriptArgument = None,
    policy: PolicyOption = None,
    every_fact: Annotated[bool, typer.Option("--all", help="Every fact, not only those that must survive.")] = False,
    format: FormatOption = "text",
) -> None:
    """Show what each of the host's past summaries kept and lost. Nothing need be installed."""
    chosen = find_policy(policy, current_project())
    source = open_transcript(transcript)
    with showing_progress(source):
        compactions = audit(source, chosen, every_fact)
    warn(source.warnings)
    if format == "json":
        emit_json({"format": 1, "policy": chosen.name, "compactions": [c.model_dump(mode="json") for c in compactions]})
    elif compactions:
        emit_coloured(line for compaction in compactions for line in _lines(compaction))
        tell("Matching is by words: an uncertain fact may be there in other words, or not at all.")
    if not compactions:
        tell(f"{source.name}: no compaction yet. `compactor snapshot` shows what would be kept at one.")
    if any(compaction.count("lost") for compaction in compactions):
        raise typer.Exit(1)


def _lines(compaction: AuditedCompaction) -> Iterator[tuple[str, str | None]]:
    where = f"Compaction {compaction.number}, line {compaction.line}"
    if not compaction.measurable:
        yield f"{where}: not measurable, since the summary is encrypted or missing", "cyan"
        return
    counts = ", ".join(f"{compaction.count(status)} {status}" for status in _COLOURS)
    facts = counted(len(compaction.facts), "fact")
    yield f"{where}, a summary of {compaction.summary_bytes:,} bytes. Of {facts}: {counts}", "cyan"
    for status, colour in _COLOURS.items():
        for fact in compaction.facts:
            if fact.status == status:
                yield f"  {status:<9}  {fact.kind:<10}  line {fact.line:<5}  {fact.text}", colour
