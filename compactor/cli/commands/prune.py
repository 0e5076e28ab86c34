from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from compactor.cli.inputs import current_project
from compactor.cli.options import FormatOption
from compactor.cli.output import emit_result
from compactor.hook.session_files import delete_session_files
from compactor.hook.sweep import sweep_state
from compactor.store import chosen_scope, open_store
from compactor.text.strings import counted


def run(
    older_than: Annotated[
        int | None,
        typer.Option(min=0, max=36_500, metavar="DAYS", help="Also delete this project's older snapshots; 0 is all."),
    ] = None,
    format: FormatOption = "text",
) -> None:
    """Delete the snapshots whose retention has ended.

    With COMPACTOR_SCOPE, --older-than applies to that scope and not to this project.
    """
    store = open_store()
    deleted = store.prune()
    if older_than is not None:
        scope, before = chosen_scope(current_project()), datetime.now(UTC) - timedelta(days=older_than)
        deleted += store.prune(scope, before)
        delete_session_files(scope, before.timestamp())
    sweep_state(whole_cache=older_than is not None)  # the cache holds the same words
    emit_result(format, {"deleted": deleted}, f"Deleted {counted(deleted, 'snapshot')} from {store.location}.")
