"""The cache saves work and never changes the output."""

import json
import os
import shutil
import time
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compactor
from compactor.core.events import AgentText, UserText
from compactor.gather.tasks import Tasks
from compactor.hook import cache as bookmark
from compactor.hook.cache import ReadCache
from compactor.hook.sweep import sweep_state
from compactor.hosts import READERS
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import load_policy
from compactor.system.folders import state_folder
from compactor.testing import Conversation
from compactor.transcript.transcript import Transcript
from tests.claude_session import ClaudeSession
from tests.transcript.sessions import ASK, GEMINI_HEADER, GEMINI_THANKS, RULE, SESSIONS, gemini_user, jsonl

CODING = load_policy("coding")
STORED = Conversation().user("Hello.").snapshot()
FAILED = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n1 failed in 0.1s"


def rewind(session):
    prompts = [record for record in session.records if isinstance(record.get("message", {}).get("content"), str)]
    session.parent = prompts[-1]["parentUuid"]
    session.user("Write the changelog instead.")


STEPS = [
    lambda s: s.user("Never edit the schema. Add totals to the report."),
    lambda s: s.user("You can edit the schema now."),
    lambda s: s.user("yes"),
    lambda s: s.agent("The cause is a stale cache. Want me to clear the report cache on save?"),
    lambda s: s.edit("report.py", "def totals(): ..."),
    lambda s: s.bash("API_TOKEN=abc123def456 pytest -q | tail", FAILED),
    lambda s: s.bash("pytest -q", "3 passed in 0.1s"),
    lambda s: s.bash("git switch -c totals && gh pr create", "https://github.com/acme/shop/pull/7"),
    lambda s: s.tool("mcp__crm__create_ticket", {"title": "Totals", "token": "t0k3n-value"}, '{"id": "T-9"}'),
    lambda s: s.tool("TodoWrite", {"todos": [{"content": "Write docs", "status": "pending"}]}),
    lambda s: s.call("Bash", {"command": "git push"}),
    lambda s: s.compact('Standing instructions:\n- "Add totals to the report"'),
    rewind,
]


@pytest.fixture(autouse=True)
def small_files_too(monkeypatch):
    monkeypatch.setattr(bookmark, "SMALLEST", 0)


def cached(path, policy=CODING, deadline=None):
    """The snapshot, and whether the read went on from a bookmark."""
    transcript = Transcript(path, READERS, deadline=deadline)
    mark = ReadCache(transcript, policy)
    saved = mark.load(STORED)
    snapshot, state = take_snapshot(transcript, policy, Destination(), saved)
    mark.save(state, STORED)
    return snapshot, saved is not None


def fresh(path):
    return take_snapshot(Transcript(path, READERS), CODING, Destination())[0]


def begun():
    return ClaudeSession().user("Start on the report. Always round down.").agent("Started.")


@settings(max_examples=25)
@given(st.lists(st.sampled_from(STEPS), max_size=12), st.lists(st.floats(0.2, 1), min_size=1, max_size=3))
def test_reading_in_parts_gives_what_reading_whole_does(project, steps, stops):
    shutil.rmtree(state_folder(), ignore_errors=True)
    session = begun()
    for step in steps:
        step(session)
    path = session.write(project / "session.jsonl")
    whole, first_line = path.read_bytes(), len(json.dumps(session.records[0]))
    for stop in [*sorted(stops), 1]:
        path.write_bytes(whole[: max(first_line, int(len(whole) * stop))])
        assert cached(path)[0] == fresh(path)


@pytest.mark.parametrize(
    "command", ["pytest --db postgres://app:s3cret99@db/test", "make test API_KEY=s3cret99", "pytest --token s3cret99"]
)
def test_a_secret_in_a_command_that_is_still_running_changes_nothing(project, command):
    session = begun().bash(command, FAILED, exit_code=1)
    path = session.write(project / "session.jsonl")
    whole = path.read_bytes()
    path.write_bytes(b"".join(whole.splitlines(keepends=True)[:-1]))
    cached(path)
    path.write_bytes(whole)
    assert cached(path) == (fresh(path), True)
    assert "test_sum" in fresh(path).text
    assert "s3cret99" not in compactor.snapshot(path).carried


def test_a_changed_table_makes_the_file_be_read_again(project, tmp_path, monkeypatch):
    tables = shutil.copytree(bookmark.DATA, tmp_path / "tables")
    monkeypatch.setattr(bookmark, "DATA", tables)
    path = begun().write(project / "session.jsonl")
    assert [cached(path)[1], cached(path)[1]] == [False, True]
    with (tables / "secrets.toml").open("a", encoding="utf-8") as table:
        table.write("# another shape\n")
    assert not cached(path)[1]


def test_an_appended_file_is_not_read_again(project, monkeypatch):
    session = begun()
    path = session.write(project / "session.jsonl")
    cached(path)
    session.user("Now add a chart.").write(path)
    lines = []
    monkeypatch.setattr(
        "compactor.transcript.parsing.LineParser.parse", lambda _, raw: lines.append(raw) or ([json.loads(raw)], "")
    )
    snapshot, _ = cached(path)
    assert len(lines) == 1
    assert "Always round down." in snapshot.text
    assert "Now add a chart." in snapshot.text


@pytest.mark.parametrize("more", [b"", b"\n"])
def test_a_rewritten_file_is_read_again(project, more):
    path = begun().write(project / "session.jsonl")
    cached(path)
    path.write_bytes(path.read_bytes().replace(b"round down", b"round even") + more)
    assert "Always round even." in cached(path)[0].text


def test_another_policy_or_other_code_starts_again(project, monkeypatch):
    path = begun().write(project / "session.jsonl")
    cached(path)
    assert cached(path, CODING.with_budget(300))[1]
    assert not cached(path, load_policy("support"))[1]
    monkeypatch.setattr("compactor.hook.cache.VERSION", "99")
    assert not cached(path, load_policy("support"))[1]


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"position": 3}', b"\xff"])
def test_a_damaged_bookmark_is_ignored(project, damage):
    path = begun().write(project / "session.jsonl")
    cached(path)
    [file] = (state_folder() / "cache").iterdir()
    file.write_bytes(damage)
    assert cached(path) == (fresh(path), False)


def test_a_read_that_ran_out_of_time_says_so_and_the_next_goes_on(project):
    path = begun().user("Now add a chart.").write(project / "session.jsonl")
    partial, _ = cached(path, deadline=time.monotonic() - 1)
    assert "partial" in partial.text
    assert "Always round down." in partial.text
    assert cached(path) == (fresh(path), True)


@pytest.mark.parametrize("messages_in_time", [2, 3, 5, 8, 13])
def test_reads_that_run_out_of_time_get_past_rewinds(project, monkeypatch, messages_in_time):
    session = begun()
    for number in range(3):
        rewind(session.user(f"Never delete table{number}.").agent("Agreed."))
        session.agent("Written.").user(f"Always sort column{number} by date.").agent("Sorted.")
    path = session.write(project / "session.jsonl")
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("compactor.transcript.transcript.time", clock)
    monkeypatch.setattr(Tasks, "SEES", (UserText, AgentText))
    monkeypatch.setattr(Tasks, "see", lambda *_: setattr(clock, "now", clock.now + 1))
    for _ in range(40):
        snapshot, _ = cached(path, deadline=clock.now + messages_in_time)
        if not snapshot.alerts:
            break
    assert snapshot == fresh(path)
    assert "delete" not in snapshot.text


def test_a_rewind_that_is_met_too_late_is_left_for_the_next_read(project, monkeypatch):
    monkeypatch.setattr("compactor.transcript.transcript._SECONDS_TO_START_OVER", 2000)
    session = begun().user("Never edit the schema.").agent("Agreed.").user("Add a chart.").agent("Added.")
    rewind(session)
    path = session.write(project / "session.jsonl")
    late, _ = cached(path, deadline=time.monotonic() + 1000)
    assert "partial" in late.text
    assert "Never edit the schema." in late.text
    assert cached(path) == (fresh(path), True)


def gemini_summary():
    """The summary is known as one, and undone as a turn, only once the model thanks for it."""
    return [
        GEMINI_HEADER,
        gemini_user("a", ASK),
        gemini_user("s", "Work."),
        GEMINI_THANKS,
        {"$patch": {}},
        gemini_user("e", RULE),
    ]


@pytest.mark.parametrize("host", [host for host in SESSIONS if host != "messages"])
def test_every_reader_can_stop_anywhere_with_its_rewinds_known(project, host):
    records, path = (SESSIONS | {"gemini-cli": gemini_summary})[host](), project / "session.jsonl"
    path.write_bytes(jsonl(records))
    for stop in range(1, len(records)):
        shutil.rmtree(state_folder(), ignore_errors=True)
        transcript = Transcript(path, READERS)
        transcript._is_late = lambda by=0, t=transcript, stop=stop: t.position.rewinds and t.position.line >= stop
        transcript.deadline = float("inf")
        ReadCache(transcript, CODING).save(take_snapshot(transcript, CODING, Destination())[1], STORED)
        assert cached(path)[0] == fresh(path)


def test_a_bookmark_is_private_and_expires_with_retention(project):
    cached(begun().write(project / "session.jsonl"))
    [file] = (state_folder() / "cache").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    assert round((file.stat().st_mtime - time.time()) / 86_400) == CODING.retention.days
    sweep_state()
    assert file.exists()
    os.utime(file, (0, time.time() - 1))
    sweep_state()
    assert not file.exists()


def test_the_hook_gives_the_same_with_its_cache_and_without(spawn, home, project, tmp_path):
    (project / "report.py").write_text("def totals(): ...\n")
    session = ClaudeSession(project).user("Add totals. Always round down.").edit("report.py", "def totals(): ...")
    session.tool("Read", {"file_path": "big.log"}, "line\n" * 300_000)
    path = home / "s1.jsonl"
    payload = {"session_id": "s1", "transcript_path": str(path), "hook_event_name": "SessionStart", "source": "compact"}

    def injected(**env):
        reply = json.loads(spawn("hook", "claude-code", stdin=json.dumps(payload), env=env).stdout)
        return reply["hookSpecificOutput"]["additionalContext"]

    session.write(path)
    injected()
    session.compact().user("Now add a chart.").bash("pytest -q", FAILED, exit_code=1).write(path)
    (project / "report.py").write_text("def sums(): ...\n")
    shutil.copytree(state_folder(), tmp_path / "uncached")
    shutil.rmtree(tmp_path / "uncached" / "cache")
    with_cache = injected()
    assert with_cache == injected(COMPACTOR_HOME=str(tmp_path / "uncached"))
    assert all(words in with_cache for words in ("Always round down.", "test_sum", "`totals` is gone"))
