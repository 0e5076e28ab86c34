"""Deleting what has expired or was abandoned in the state folder. Snapshots are their store's to delete."""

from compactor.hook.cache import sweep_bookmarks
from compactor.hook.notes import sweep_notes
from compactor.system.files import drop_old_drafts
from compactor.system.folders import state_folder

_WRITTEN_BY_DRAFT = ("cache", "forgotten", "installs")


def sweep_state(whole_cache: bool = False) -> None:
    sweep_bookmarks(everything=whole_cache)
    sweep_notes()
    for name in _WRITTEN_BY_DRAFT:
        drop_old_drafts(state_folder() / name)
