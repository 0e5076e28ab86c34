import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from compactor.core.errors import CompactorError
from compactor.store import open_store
from tests.stores import KEY, stamped


def test_files_in_the_state_folder_are_the_default(home):
    assert open_store().location == str(home / "state" / "snapshots")
    assert not (home / "state").exists()


def test_the_argument_wins_over_the_environment(monkeypatch, tmp_path, project):
    monkeypatch.setenv("COMPACTOR_STORE", str(tmp_path))
    assert open_store().location == str(tmp_path)
    assert open_store(Path("here")).location == str(project / "here")


@pytest.mark.parametrize("location", ["mysql://app:hunter2@db/x", "host=db password=hunter2", "hunter2"])
def test_an_unknown_location_is_refused_and_not_quoted(monkeypatch, location):
    monkeypatch.setenv("COMPACTOR_STORE", location)
    with pytest.raises(CompactorError) as error:
        open_store()
    assert str(error.value) == "COMPACTOR_STORE: expected a postgresql:// URL or a folder's absolute path"


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_everything_is_for_the_owner_alone(home):
    open_store().advance(stamped(), None)
    open_store().tidy()
    assert {path.stat().st_mode & 0o777 for path in (home / "state").rglob("*")} == {0o600, 0o700}


def test_prune_clears_empty_folders_and_the_drafts_of_killed_writers(tmp_path):
    store = open_store(tmp_path / "store")
    store.save(stamped())
    folder = next(tmp_path.rglob("*.toml")).parent
    (draft := folder / ".half-written.tmp").write_text("format = 1")
    assert store.prune(None, datetime.now(UTC)) == 1
    assert draft.exists()  # its writer may be at work
    os.utime(draft, (0, 0))
    store.prune()
    assert not folder.exists()


def test_tidy_lists_the_store_once_an_hour(tmp_path):
    store = open_store(tmp_path / "store")
    store.save(stamped("live"))
    store.tidy()
    store.save(stamped("ended", days=-1))
    store.tidy()
    assert len(list(tmp_path.rglob("*.toml"))) == 2
    os.utime(tmp_path / "store" / "pruned", (0, 0))
    store.tidy()
    assert len(list(tmp_path.rglob("*.toml"))) == 1


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    store = open_store(tmp_path / "file" / "store")
    with pytest.raises(CompactorError, match="cannot create"):
        store.save(stamped())
    assert store.latest(KEY) is None


def test_an_id_never_becomes_a_path(tmp_path):
    with pytest.raises(CompactorError, match="not an id"):
        open_store(tmp_path).save(stamped("x/../../1-1-1-y"))
