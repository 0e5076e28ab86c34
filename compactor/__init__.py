"""Keep an agent's rules, goal and working state across context compaction."""

from importlib import import_module
from typing import TYPE_CHECKING

from compactor.core.version import VERSION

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
    return getattr(import_module(f"compactor.{_MODULES[name]}"), name)
