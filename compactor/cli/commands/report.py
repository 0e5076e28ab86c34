from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import chosen_policy, open_transcript
from compactor.cli.options import BudgetOption, FormatOption, PolicyOption, TranscriptArgument
from compactor.cli.output import emit, emit_result, warn
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.reports.session_page.page import session_page
from compactor.system.files import write_atomically


def run(
    out: Annotated[str, typer.Option(metavar="FILE.html", help="Where to write it, or - for stdout.")],
    transcript: TranscriptArgument = None,
    policy: PolicyOption = None,
    budget: BudgetOption = None,
    format: FormatOption = "text",
) -> None:
    """Write a page that shows what each compaction kept and lost. It is one file, and needs no network."""
    if out != "-" and not out.lower().endswith((".html", ".htm")):  # or a slip could overwrite the transcript
        raise CompactorError(f"report: --out {out}: expected a name that ends in .html, or -")
    chosen = chosen_policy(policy, budget)
    source = open_transcript(transcript)
    with showing_progress(source):
        page = session_page(source, chosen)
    warn(source.warnings)
    if out == "-":
        emit(page)
        return
    write_atomically(Path(out), page.encode(errors="replace"))
    emit_result(format, {"path": str(Path(out).absolute())}, f"Wrote {out}.")
