import json

import pytest

from compactor.testing import Conversation


@pytest.fixture
def texts():
    """Writes chat.jsonl, and gives the snapshot's text just before each of its compactions."""
    chat, found = Conversation().user("Never use tabs.").user("Add discounts to the cart."), []
    for name in ("cart.py", "tax.py", "total.py"):
        found.append(chat.edit(name).snapshot().text)
        chat.compaction("Worked on the cart.")
    chat.edit("late.py").write("chat.jsonl")
    return found


def test_at_is_the_snapshot_of_what_came_before(cli, texts):
    assert [cli("snapshot", "chat.jsonl", "--at", n).stdout for n in (1, 2, 3)] == [f"{text}\n" for text in texts]


@pytest.mark.parametrize(
    ("options", "expected"), [([4], "has 3 compactions"), ([0], "--at"), ([1, "--root", "."], "no --root")]
)
def test_a_bad_at(cli, texts, options, expected):
    result = cli("snapshot", "chat.jsonl", "--at", *options)
    assert (result.returncode, result.stdout) == (2, "") and expected in result.stderr


def test_diff_compares_each_compaction_with_the_one_before(cli, texts):
    result = cli("diff", "chat.jsonl", "--format", "json")
    added = {
        diff["name"]: [fact["new"] for fact in diff["facts"] if fact["change"] == "added" and fact["kind"] == "file"]
        for diff in json.loads(result.stdout)["diffs"]
    }
    assert (result.returncode, added) == (1, {"compaction 1 → 2": ["tax.py"], "compaction 2 → 3": ["total.py"]})


def test_one_compaction_has_nothing_to_be_compared_with(cli):
    result = cli("diff", Conversation().user("Hello there.").compaction().write("chat.jsonl"))
    assert (result.returncode, result.stdout) == (0, "") and "has 1 compaction," in result.stderr


@pytest.mark.parametrize("command", [["snapshot", "--at", 1], ["diff"], ["audit", "--all"], ["report", "--out", "-"]])
def test_a_value_is_masked_in_the_compactions_before_a_tool_was_given_it(cli, project, command):
    (project / "p.toml").write_text('extends = "coding"\n[[redact]]\nid = "patient"\npaths = ["arguments.patient"]')
    chat = Conversation().user("Never phone Odile Marchetti at work.").compaction("Talked about a visit.")
    chat.tool("book", {"patient": "Odile Marchetti"}).user("Never write to her.").compaction("Booked.")
    shown = cli(*command, chat.write("chat.jsonl"), "--policy", "p.toml").stdout
    assert "Never" in shown and "Marchetti" not in shown
