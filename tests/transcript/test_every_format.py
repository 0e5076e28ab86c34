"""What holds for every format."""

import codecs
import copy
import gzip
import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import convert

import compactor
from compactor.core.events import Compaction, Injected
from compactor.hosts import READERS
from compactor.transcript.transcript import Transcript
from tests.transcript.mutations import read_or_refuse, slots, vocabulary
from tests.transcript.sessions import (
    ASK,
    RULE,
    SESSIONS,
    codex_event,
    codex_item,
    copilot_event,
    endings,
    gemini_user,
    jsonl,
    live,
    only,
    opencode_message,
    qwen_record,
    read,
    said,
    text,
    touched,
)

every_format = pytest.mark.parametrize("format", SESSIONS)


@every_format
def test_the_same_session_reads_the_same(format):
    transcript = Transcript(jsonl(SESSIONS[format]()), READERS)
    events = live(transcript.events())

    assert (transcript.format, transcript.warnings) == (format, [])
    assert [words for words in said(events) if "etres" not in words or words == ASK] == [ASK, RULE]
    assert [path.rpartition("/")[2] for _, path in touched(events)] == ["tides.py"]
    assert ("error", 1, "1 failed") in endings(events)
    assert [event.summary.endswith("Some work happened.") for event in only(Compaction, events)] == [True]
    assert len(only(Injected, events)) == (format not in ("gemini-cli", "qwen-code"))  # they log no hook's text


SAVED = {
    "bom": lambda records: codecs.BOM_UTF8 + jsonl(records),
    "crlf": lambda records: jsonl(records).replace(b"\n", b"\r\n"),
    "cr": lambda records: jsonl(records).replace(b"\n", b"\r"),
    "utf-16": lambda records: jsonl(records).decode().encode("utf-16"),
    "utf-16-be": lambda records: codecs.BOM_UTF16_BE + jsonl(records).decode().encode("utf-16-be"),
    "utf-16 without a bom": lambda records: jsonl(records).decode().encode("utf-16-le"),
    "gzip": lambda records: gzip.compress(jsonl(records)),
    "gzipped utf-16": lambda records: gzip.compress(jsonl(records).decode().encode("utf-16")),
    "no last newline": lambda records: jsonl(records).rstrip(),
    "pretty records": lambda records: "\n".join(json.dumps(record, indent=2) for record in records).encode(),
    "list": lambda records: json.dumps(records).encode(),
    "pretty list": lambda records: json.dumps(records, indent=2).encode("utf-8-sig"),
    "list in rows": lambda records: ("[" + ",\n".join(map(json.dumps, records)) + "\n]").encode(),
    "object": lambda records: json.dumps({"model": "m", "messages": records}).encode(),
    "pretty object": lambda records: json.dumps({"messages": records}, indent=0).encode(),
    "in memory": lambda records: records,
}


@every_format
@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(format, way):
    records = SESSIONS[format]()
    transcript = Transcript(SAVED[way](records), READERS)
    assert live(transcript.events()) == read(jsonl(records))
    assert transcript.warnings == []


@every_format
def test_blank_lines_change_only_line_numbers(format):
    saved = jsonl(SESSIONS[format]())
    transcript = Transcript(b"\n" + saved.replace(b"\n", b"\n \r\n"), READERS)
    events = live(transcript.events())
    assert [type(event) for event in events] == [type(event) for event in read(saved)]
    assert (said(events), transcript.warnings) == (said(read(saved)), [])


@every_format
@pytest.mark.parametrize("bom", [b"", codecs.BOM_UTF8])
def test_reading_goes_on_from_a_saved_reader(format, bom):
    saved = bom + jsonl(SESSIONS[format]()).replace(b"feet", b"f\xe9\xe9t")  # not UTF-8, and yet counted in the offset
    whole = read(saved)
    ends = [index for index, byte in enumerate(saved) if byte == ord("\n")]
    for cut in [cut for end in ends for cut in (end, end + 1, end + 20)]:
        first = Transcript(saved[:cut], READERS)
        events = list(first.events())
        state = json.dumps(asdict(first.reader))
        assert not any(word in state for word in ("tide", "harbour", "unit?", "Draw", "Use f", "happened"))

        second = Transcript(saved, READERS)
        second.format, second.position = first.format, first.position
        second.reader = convert(json.loads(state), type(first.reader))
        assert live([*events, *second.events()]) == whole, cut
        assert second.warnings == []


@every_format
def test_every_field_may_have_any_type(format):
    records = copy.deepcopy(SESSIONS[format]())
    for holder, key in list(slots(records)):
        original = holder[key]
        for holder[key] in (None, -1, "", [[]], {"type": {}}):
            read_or_refuse(records)
        holder[key] = original


_WORDS = st.sampled_from(vocabulary())
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100)
@given(st.sampled_from(list(SESSIONS)), st.lists(st.tuples(st.integers(0, 999), _JSON), min_size=1, max_size=5))
def test_no_odd_record_crashes_a_reader(format, changes):
    records = copy.deepcopy(SESSIONS[format]())
    for place, value in changes:
        places = list(slots(records))
        holder, key = places[place % len(places)]
        holder[key] = value
    read_or_refuse(jsonl(records))


HOSTS_WORDS = "Never water the ferns on a Sunday."

# What each host writes besides the conversation: bookkeeping, and its own text in the user's role.
HOST_RECORDS = {
    "claude-code": [
        {"type": "file-history-snapshot", "messageId": "f1", "snapshot": {"trackedFileBackups": {}}},
        {"type": "attachment", "attachment": {"type": "hook_success", "content": HOSTS_WORDS}},
        {"type": "user", "isMeta": True, "message": {"role": "user", "content": HOSTS_WORDS}},
        {"type": "user", "message": {"role": "user", "content": f"Stop hook feedback:\n{HOSTS_WORDS}"}},
    ],
    "codex": [
        codex_event("token_count", info={"total_token_usage": {"input_tokens": 900}}),
        codex_item("message", role="user", content=text(HOSTS_WORDS)),
        codex_item("message", role="developer", content=text(HOSTS_WORDS)),
    ],
    "copilot-cli": [
        copilot_event("hook.end", hookType="sessionStart", output={"additionalContext": HOSTS_WORDS}),
        copilot_event("user.message", content=HOSTS_WORDS, source="skill-ferns"),
    ],
    "gemini-cli": [
        {"id": "info", "type": "info", "content": HOSTS_WORDS},
        gemini_user("context", f"<session_context>{HOSTS_WORDS}</session_context>"),
        gemini_user("hook", f"<hook_context>{HOSTS_WORDS}</hook_context>"),
    ],
    "opencode": [opencode_message("m7", "user", {"type": "text", "text": HOSTS_WORDS, "synthetic": True})],
    "pi": [
        {"type": "model_change", "id": "i", "parentId": "h", "modelId": "other"},
        {"type": "custom_message", "id": "j", "parentId": "i", "customType": "ferns", "content": HOSTS_WORDS},
    ],
    "qwen-code": [
        qwen_record("user", HOSTS_WORDS, provenance="system"),
        qwen_record("user", f"<qwen:user-prompt-submit-context>{HOSTS_WORDS}</qwen:user-prompt-submit-context>"),
    ],
    "messages": [{"role": "developer", "content": HOSTS_WORDS}],
}


@every_format
def test_a_saved_session_gives_the_users_words_and_not_the_hosts(format, project):
    path = project / "session.jsonl"
    path.write_bytes(jsonl(SESSIONS[format]() + HOST_RECORDS[format]))
    snapshot = compactor.snapshot(path)
    assert (snapshot.host, snapshot.warnings) == (format, [])
    assert RULE in snapshot.text
    assert "tides.py" in snapshot.text
    assert not [fact for fact in snapshot.facts if "ferns" in fact.text]
