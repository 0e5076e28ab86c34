"""Deleting what has expired or was abandoned in the state folder. Snapshots are their store's to delete."""

from math import inf

from compactor.hook.answers import ANSWERS
from compactor.hook.expiring import TEXTS, delete_expired
from compactor.hook.inheritance import INHERITED
from compactor.system.files import drop_old_drafts
from compactor.system.folders import state_folder

_WRITTEN_ATOMICALLY = ("cache", "forgotten", "installs", "judges", ANSWERS, INHERITED, TEXTS)


def sweep_state(whole_cache: bool = False) -> None:
    delete_expired("cache", grace=-inf if whole_cache else 0)
    delete_expired(TEXTS)
    delete_expired(ANSWERS)
    delete_expired(INHERITED)
    for name in _WRITTEN_ATOMICALLY:
        drop_old_drafts(state_folder() / name)
