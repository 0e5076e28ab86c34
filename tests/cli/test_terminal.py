"""What a person sees at 80 columns."""

import json
import re
import sys

import pytest
from typer.main import get_command

from compactor.cli import build_app
from compactor.testing import Conversation
from tests.cli.reference import paths_of

RULE = "Never regenerate the internationalisation catalogues without asking the documentation maintainers beforehand."
SESSION = "0b6f6c1e-7d0a-4a55-9c53-2f1f0d3a9e77"


@pytest.fixture
def on_terminal(cli, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setenv("TERM", "xterm")
        text = re.sub(r"\x1b\[[\d;]*m", "", cli(*arguments).stdout)
        assert max(map(len, text.splitlines())) <= 80, text
        return text

    return run


@pytest.fixture
def compacted_twice(spawn, project):
    chat = Conversation().user(RULE)
    for _ in range(2):
        for event in ({"hook_event_name": "PreCompact"}, {"hook_event_name": "SessionStart", "source": "compact"}):
            path = chat.write(project / "chat.jsonl")
            payload = event | {"session_id": SESSION, "cwd": str(project), "transcript_path": str(path)}
            spawn("hook", "claude-code", stdin=json.dumps(payload))
            chat.edit(f"file_{len(chat.records)}.py")
        chat.compaction()


def test_diff_and_explain_wrap_between_words(on_terminal):
    Conversation().user("Add discounts.").write("a.jsonl")
    Conversation().user("Add discounts.").user(RULE).write("b.jsonl")
    for command in (["diff", "a.jsonl", "b.jsonl"], ["explain", "b.jsonl"]):
        assert RULE in " ".join(on_terminal(*command).split())


def test_a_row_of_explain_stays_on_one_line_and_loses_no_column(on_terminal):
    table = on_terminal("explain", Conversation().user(RULE).edit("a.py").write("a.jsonl"), "--budget", "45")
    assert re.search(r"(?m)^\w{8}  constraint +1 +\d+ +1 +dropped", table)
    assert "no room" in table and "classifier" in table


def test_list_shows_each_compaction_once(compacted_twice, cli, on_terminal):
    injected = json.loads(cli("show", "--format", "json").stdout)["id"]
    for limit, expected in (([], [2, 1]), (["--limit", 2], [2, 1]), (["--limit", 1], [2])):
        rows = json.loads(cli("list", "--format", "json", *limit).stdout)
        assert [row["compaction"] for row in rows] == expected and rows[0]["id"] == injected
    _, session, newest, _ = on_terminal("list").splitlines()
    assert session == f"claude-code session {SESSION}"
    assert newest.split()[0] == injected and newest.endswith("held")


def test_help_is_whole_and_names_no_python_type(on_terminal):
    for path in paths_of(get_command(build_app())):
        text = on_terminal(*path, "--help")
        assert not re.search(r"<(list|str|path|int)\b|\w\.\.\.$", text, re.MULTILINE), text
