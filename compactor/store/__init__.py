"""Where snapshots are kept."""

from compactor.places import state_folder
from compactor.store.files import FileStore
from compactor.store.protocol import Store


def open_store() -> Store:
    return FileStore(state_folder() / "snapshots")
