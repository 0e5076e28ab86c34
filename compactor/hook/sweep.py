"""Deleting what has expired or was abandoned in the state folder. Snapshots are their store's to delete."""

from math import inf

from compactor.hook.expiring import TEXTS, delete_expired
from compactor.hook.session_files import ANSWERS, INHERITED
from compactor.system.files import drop_old_drafts
from compactor.system.folders import state_folder

_WRITTEN_ATOMICALLY = ("cache", "forgotten", "installs", "judges", ANSWERS, INHERITED, TEXTS)


def sweep_state(whole_cache: bool = False) -> None:
    delete_expired("cache", grace=-inf if whole_cache else 0)
    for name in (TEXTS, ANSWERS, INHERITED):
        delete_expired(name)
    for name in _WRITTEN_ATOMICALLY:
        drop_old_drafts(state_folder() / name)
