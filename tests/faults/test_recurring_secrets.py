"""A value that was found to be secret once is masked where nothing marks it."""

import json

import pytest

import compactor
from compactor.testing import Conversation
from tests.claude_session import ClaudeSession

SECRET = "Rk4t!Yp7Nc2Qd"
ENV = f"DEBUG=1\nDB_PASSWORD={SECRET}\n"

REVEALS = {
    "message": lambda session: session.user(f"The password is {SECRET} by the way."),
    "command": lambda session: session.bash(f"export DB_PASSWORD='{SECRET}'"),
    "output": lambda session: session.bash("cat .env", ENV),
    "file": lambda session: session.tool("Read", {"file_path": "/shop/.env.local"}, ENV),
    "argument": lambda session: session.tool("mcp__ci__set", {"value": SECRET, "key": "DB_PASSWORD"}, "ok"),
}


def use(session):
    session.user(f"Fix the login. Never paste {SECRET} into a ticket.")
    session.bash("pytest", f"FAILED t.py::test_login - refused {SECRET.replace('!', '%21')} and {SECRET}", 1)


@pytest.mark.parametrize("is_revealed_first", [True, False])
@pytest.mark.parametrize("reveal", REVEALS.values(), ids=REVEALS)
def test_it_is_masked_earlier_and_later(cli, project, tmp_path, reveal, is_revealed_first):
    session = ClaudeSession()
    for step in (reveal, use) if is_revealed_first else (use, reveal):
        step(session)
    transcript = session.write(tmp_path / "session.jsonl")
    snapshot = compactor.snapshot(transcript)
    recalled = cli("recall", transcript, "refused").stdout
    assert "Never paste [redacted] into a ticket." in snapshot.text
    assert "refused [redacted] and [redacted]" in recalled
    assert "Yp7Nc2Qd" not in snapshot.model_dump_json() + snapshot.carried


def test_a_handoff_and_an_earlier_compaction_do_not_show_it(cli, project, tmp_path):
    session = ClaudeSession(cwd=project)
    use(session)
    session.compact("Fixing the login.")
    REVEALS["output"](session)
    transcript = session.write(tmp_path / "session.jsonl")
    cli("handoff", transcript)
    for shown in ((project / ".compactor/handoff.toml").read_text(), cli("audit", transcript, "--all").stdout):
        assert "Never paste [redacted]" in shown
        assert "Yp7Nc2Qd" not in shown


def test_it_is_known_after_the_message_that_named_it_is_gone():
    first = compactor.snapshot(Conversation().user(f"Fix the login. DB_PASSWORD={SECRET}").records)
    assert "Yp7Nc2Qd" not in json.dumps(first.carried)
    later = compactor.snapshot(Conversation().user(f"Never paste {SECRET} anywhere.").records, previous=first)
    assert "Never paste [redacted] anywhere." in later.text


def test_a_check_that_held_it_is_still_closed_by_its_next_run(tmp_path):
    session = ClaudeSession().user("Fix the login.")
    session.bash(f"pytest --dsn '{SECRET}'", "FAILED t.py::test_login - refused", 1)
    REVEALS["output"](session)
    session.bash(f"pytest --dsn '{SECRET}'", "1 passed in 0.1s")
    snapshot = compactor.snapshot(session.write(tmp_path / "session.jsonl"))
    assert [fact.text for fact in snapshot.facts if fact.kind == "failure" and not fact.retired] == []


@pytest.mark.parametrize("word", ["postgres", "changeme", "Admin!", "development", "my-app", "123456"])
def test_a_password_that_is_also_a_word_is_masked_only_as_a_password(word):
    chat = Conversation().user(f"Fix the login with DB_PASSWORD={word} set. In the docs, never rename {word}")
    text = compactor.snapshot(chat.records).text
    assert "DB_PASSWORD=[redacted]" in text
    assert f"In the docs, never rename {word}" in text
