"""Where snapshots are kept."""

import os
from functools import cache
from pathlib import Path
from types import NoneType

from compactor.core.arguments import check_type
from compactor.core.errors import CompactorError
from compactor.store.files import FileStore
from compactor.store.protocol import Store
from compactor.system.folders import state_folder


def open_store(location: str | os.PathLike[str] | None = None) -> Store:
    """The store at a `postgresql://` URL or in a folder. Nothing is connected to or created yet.

    The default is `COMPACTOR_STORE`, else files in the user's state folder.
    """
    check_type("store", location, (str, os.PathLike, NoneType), "a URL or a folder")
    if isinstance(location, os.PathLike):
        return FileStore(Path(location).absolute())
    chosen = (location or os.environ.get("COMPACTOR_STORE", "")).strip()
    if not chosen:
        return FileStore(state_folder() / "snapshots")
    if chosen.startswith(("postgresql://", "postgres://")):
        return _postgres(chosen)
    if os.path.isabs(chosen):
        return FileStore(Path(chosen))
    # It may be a mistyped URL with a password in it, so it is not quoted.
    name = "store" if location else "COMPACTOR_STORE"
    raise CompactorError(f"{name}: expected a postgresql:// URL or a folder's absolute path")


def chosen_scope(project: Path) -> str:
    """Whose snapshots a command reads: the project's, unless `COMPACTOR_SCOPE` asks for another's."""
    return os.environ.get("COMPACTOR_SCOPE") or str(project)


@cache
def _postgres(url: str) -> Store:
    """One for each URL, so that a server that is down is waited for once."""
    try:
        from compactor.store.postgres import PostgresStore
    except ImportError as error:
        raise CompactorError("the PostgreSQL store needs: pip install 'context-compactor[postgres]'") from error
    return PostgresStore(url)
