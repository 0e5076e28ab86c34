import shutil
from pathlib import Path

from compactor.hook.expiring import DAY, TEXTS, ExpiringText, delete_expired


def files(home):
    return list((home / "state" / "notes").iterdir())


def test_a_note_belongs_to_one_host_session_and_key(home):
    ExpiringText("pi", "../a").write("text", DAY, key="1")
    assert ExpiringText("pi", "../a").read("1") == "text"
    assert (
        ExpiringText("pi", "../a").read("2")
        is ExpiringText("pi", "b").read("1")
        is ExpiringText("codex", "../a").read("1")
        is None
    )
    assert [path.stat().st_mode & 0o777 for path in files(home)] == [0o600]


def test_it_can_be_taken_only_once():
    ExpiringText("pi", "a").write("text", DAY)
    assert [ExpiringText("pi", "a").take(), ExpiringText("pi", "a").take()] == ["text", None]


def test_an_expired_note_is_never_read_and_is_swept_away(home):
    ExpiringText("pi", "a").write("old", -1)
    ExpiringText("pi", "b").write("new", DAY)
    assert ExpiringText("pi", "a").read() is None
    delete_expired(TEXTS)
    assert len(files(home)) == 1 and ExpiringText("pi", "b").read() == "new"


def test_a_stored_note_opens_and_a_newer_one_is_left_alone(home):
    ExpiringText("pi", "a").write("", DAY)
    (path,) = files(home)
    stored = (Path(__file__).parents[1] / "formats" / "note-1.json").read_text()
    for content, text in [(stored.replace("1", "2"), None), ("damaged", None), (stored, "A snapshot.")]:
        (home / "draft").write_text(content)
        shutil.copystat(path, home / "draft")
        shutil.copy2(home / "draft", path)
        assert ExpiringText("pi", "a").take() == text
