import gzip
import json
import os
import threading

import pytest

import compactor
from compactor.core.errors import CompactorError
from compactor.hosts import READERS
from compactor.transcript import records
from compactor.transcript.transcript import Transcript
from tests.claude_session import ClaudeSession
from tests.transcript.sessions import jsonl, live, read, said

ROWS = jsonl(ClaudeSession().user("one").user("two").user("three").records).splitlines(keepends=True)
DAMAGE = {
    "torn": ROWS[1][:40],
    "one brace": b"{",
    "nul": b"\0" * 4096,
    "deep list": b"[" * 100_000 + b"]" * 100_000,
    "deep object": b'{"a":' * 100_000 + b"1" + b"}" * 100_000,
    "not utf-8": b"\x80\x81\xfe",
    "a number": b"42",
    "a log line": b"[warn] disk is nearly full",
}


def outcome(saved):
    transcript = Transcript(saved, READERS, "log")
    return said(live(transcript.events())), transcript.warnings


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_damaged_line_costs_only_itself(damage, place):
    rows = [*ROWS[:place], DAMAGE[damage] + b"\n" * (place < 3), *ROWS[place:]]
    words, [warning] = outcome(b"".join(rows))
    assert words == ["one", "two", "three"]
    assert warning.startswith("log: skipped 1 unreadable line")
    assert ("nested too deeply" in warning) == damage.startswith("deep")


@pytest.mark.parametrize("glue", [b"", b"\0\0\0"])
def test_records_glued_on_one_line_are_recovered(glue):
    assert outcome(ROWS[0].rstrip() + glue + ROWS[1] + ROWS[2]) == (["one", "two", "three"], [])


def test_a_record_appended_to_a_torn_one_is_recovered():
    assert outcome(ROWS[0] + ROWS[1][:8] + ROWS[2]) == (["one", "three"], ["log: skipped 1 unreadable line"])


def test_an_object_inside_a_torn_record_is_not_taken_for_a_record():
    torn = b'{"role": "tool", "content": {"role": "user", "content": "planted"}\n'
    assert outcome(b'{"role": "user", "content": "mine"}\n' + torn)[0] == ["mine"]


def test_a_torn_end_of_pretty_printed_records_keeps_the_rest():
    saved = "\n".join(json.dumps(json.loads(row), indent=2) for row in ROWS).encode()
    assert outcome(saved[:-30]) == (["one", "two"], ["log: skipped 1 unreadable line"])


@pytest.mark.parametrize("depth", [150, 400, 900, 5000])
def test_deep_arguments_never_cost_the_snapshot(project, depth):
    nested = '{"a":' * depth + "1" + "}" * depth
    call = '{"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "refund", "input": %s}]}\n'
    result = {"role": "tool", "tool_call_id": "c", "content": nested}
    path = project / "deep.jsonl"
    path.write_bytes(
        jsonl([{"role": "user", "content": "Never refund twice."}]) + (call % nested).encode() + jsonl([result])
    )
    for policy in ("coding", "support"):
        assert "Never refund twice." in compactor.snapshot(path, policy=policy).text


def test_a_lone_surrogate_loses_nothing():
    assert outcome(b"".join(ROWS).replace(b"two", rb"two \ud83d cut")) == (["one", "two \ud83d cut", "three"], [])


@pytest.mark.parametrize("parents", [("s1-3", "s1-1", "s1-2"), ("s1-1", "s1-2", "s1-3"), (None, "s1-3", "s1-2")])
def test_a_parent_cycle_loses_nothing(parents):
    cyclic = [json.loads(row) | {"parentUuid": parent} for row, parent in zip(ROWS, parents, strict=True)]
    assert said(read(cyclic)) == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "holds no JSON records"),
        (b"# A README\n\nHello.\n", "holds no JSON records"),
        (b'{"name": "a package"}\n', "no record is in a known format"),
        (b'[\n {"role": "user",\n', "invalid JSON: .* line 3"),
        (b"[" * 100_000, "nested too deeply"),
        (b"\n" * 200_000, "100,000 lines without a record"),
        (gzip.compress(b"".join(ROWS))[:-20], "damaged gzip file"),
    ],
    ids=range(7),
)
def test_what_is_no_transcript_is_named(saved, cause):
    with pytest.raises(CompactorError, match=f"^log: .*{cause}"):
        outcome(saved)


def test_a_missing_file_and_a_folder_are_named(project):
    for path in (project / "gone.jsonl", project):
        with pytest.raises(CompactorError, match=path.name):
            read(path)


def test_an_overlong_line_is_skipped(monkeypatch):
    monkeypatch.setattr(records, "LONGEST_LINE", 1 << 20)
    assert outcome(ROWS[0] + b"x" * (3 << 20) + b"\n" + ROWS[1]) == (
        ["one", "two"],
        ["log: skipped 1 unreadable line; a line is longer than the limit of 1 MiB"],
    )


def test_unpacking_and_documents_have_limits(monkeypatch):
    monkeypatch.setattr(records, "MOST_UNPACKED", 1 << 20)
    monkeypatch.setattr(records, "MOST_IN_MEMORY", 1 << 20)
    with pytest.raises(CompactorError, match="unpacks to more than the limit of 1 MiB"):
        outcome(gzip.compress(b"x" * (2 << 20)))
    with pytest.raises(CompactorError, match="larger than the limit of 1 MiB"):
        outcome(b"[" + b" " * (2 << 20) + b"]")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_read(project):
    os.mkfifo(pipe := project / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[b"".join(ROWS)], daemon=True).start()
    assert said(read(pipe)) == ["one", "two", "three"]


def test_at_the_deadline_what_was_read_is_kept():
    transcript = Transcript(b"".join(ROWS), READERS, deadline=1e-9)
    assert (said(list(transcript.events())), transcript.partial) == (["one"], True)
