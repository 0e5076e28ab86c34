import json
import re
import sys

import pytest

from compactor.testing import Conversation, SnapshotExtension


@pytest.fixture
def chat():
    chat = Conversation().user("Please refund order 88123. [bold]It\x1b[31m came late.").agent("I will refund it.")
    return chat.tool("refund", {"order_id": "88123", "amount": 40}, {"id": "re_71"}).agent("Done.").write("chat.jsonl")


def test_every_fact_has_a_row(cli, chat, snapshot):
    options = ["--policy", "support", "--budget", "420b"]
    table = cli("explain", chat, *options).stdout
    facts = json.loads(cli("explain", chat, *options, "--format", "json").stdout)["facts"]
    assert [row.split()[0] for row in table.splitlines()[-len(facts) :]] == [fact["id"] for fact in facts]
    assert table.partition("\n")[2] == snapshot(extension_class=SnapshotExtension)


@pytest.mark.parametrize("width", [80, 160])
def test_a_terminal_gets_our_colours_and_no_markup_of_the_transcripts(cli, chat, monkeypatch, width):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TERM", "xterm")
    table = cli("explain", chat, "--policy", "support").stdout
    assert "[bold]It" in table and "\x1b[31m" not in table
    assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", table).splitlines())) <= width
    assert "\x1b[31m- dropped" in cli("diff", chat, "--budget", "2kb", "--budget", "40").stdout


def test_the_items_of_a_dropped_notes_list_stay_apart(cli):
    chat = Conversation().user("Update the README.").agent("Three changes.\n- Added install steps\n- Removed the badge")
    table = cli("explain", chat.user("Now add a changelog.").edit("CHANGELOG.md").write("chat.jsonl")).stdout
    assert "Three changes. Added install steps … Removed the badge (1 turn ago)\n" in table
