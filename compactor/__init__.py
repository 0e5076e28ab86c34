"""Keep an agent's rules, goal and working state across context compaction."""

from compactor.core.version import VERSION

TYPE_CHECKING = False  # importing `typing` would slow down hooks that run on every request
if TYPE_CHECKING:
    from compactor.api import snapshot
    from compactor.core.errors import CompactorError
    from compactor.core.snapshot import Snapshot
    from compactor.store import open_store
    from compactor.store.protocol import SessionKey, StaleWriteError, Store

__all__ = ["CompactorError", "SessionKey", "Snapshot", "StaleWriteError", "Store", "open_store", "snapshot"]
__version__ = VERSION

_MODULES = {
    "CompactorError": "core.errors",
    "SessionKey": "store.protocol",
    "Snapshot": "core.snapshot",
    "StaleWriteError": "store.protocol",
    "Store": "store.protocol",
    "open_store": "store",
    "snapshot": "api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'compactor' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"compactor.{_MODULES[name]}"), name)
