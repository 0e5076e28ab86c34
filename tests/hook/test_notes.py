import json
import shutil
from pathlib import Path

from compactor.hook import quick_json
from compactor.hook.notes import DAY, Note, sweep_notes


def files(home):
    return list((home / "state" / "notes").iterdir())


def test_a_note_belongs_to_one_host_session_and_key(home):
    Note("pi", "../a").keep("text", DAY, key="1")
    assert Note("pi", "../a").read("1") == "text"
    assert Note("pi", "../a").read("2") is Note("pi", "b").read("1") is Note("codex", "../a").read("1") is None
    assert [path.stat().st_mode & 0o777 for path in files(home)] == [0o600]


def test_it_can_be_taken_only_once():
    Note("pi", "a").keep("text", DAY)
    assert [Note("pi", "a").take(), Note("pi", "a").take()] == ["text", None]


def test_an_expired_note_is_never_read_and_is_swept_away(home):
    Note("pi", "a").keep("old", -1)
    Note("pi", "b").keep("new", DAY)
    assert Note("pi", "a").read() is None
    sweep_notes()
    assert len(files(home)) == 1 and Note("pi", "b").read() == "new"


def test_a_stored_note_opens_and_a_newer_one_is_left_alone(home):
    Note("pi", "a").keep("", DAY)
    (path,) = files(home)
    stored = (Path(__file__).parents[1] / "formats" / "note-1.json").read_text()
    for content, text in [(stored.replace("1", "2"), None), ("damaged", None), (stored, "A snapshot.")]:
        (home / "draft").write_text(content)
        shutil.copystat(path, home / "draft")
        shutil.copy2(home / "draft", path)
        assert Note("pi", "a").take() == text


def test_quick_json_agrees_with_the_standard_library():
    reply = {'"a"\n': ["é😀\ud800\0\\", -1, {}, []]}
    assert quick_json.dumps(reply) == json.dumps(reply)
    payload = [reply, 1.5, None, True, float("inf")]
    assert quick_json.loads(json.dumps(payload).encode()) == payload
    assert quick_json.loads(b"{} trailing") is quick_json.loads(b'{"a": }') is None
