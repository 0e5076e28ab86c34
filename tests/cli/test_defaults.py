"""Commands with no id, before anything is stored, and with a handoff in place of a snapshot."""

import json
import re
import shutil

import pytest

from tests.claude_session import ClaudeSession

RULE = "Never use floats for money."
HANDOFF = ".compactor/handoff.toml"


@pytest.fixture
def say(home, project):
    """Adds a message to the project's own session."""
    (project / "cart.py").write_text("total = 0\n", encoding="utf-8")
    chat = ClaudeSession(project).user("Add discounts to cart.py for order 881230.").edit("cart.py")

    def add(text):
        return chat.user(text).write(home / ".claude/projects" / re.sub(r"[\W_]", "-", str(project)) / "s1.jsonl")

    add(RULE)
    return add


def test_explain_verify_and_recall_before_the_first_compaction(cli, say):
    assert RULE in cli("explain").stdout
    assert "dropped" in cli("explain", "--budget", 40).stdout
    assert json.loads(cli("verify", "--format", "json").stdout)["files"] == 1
    assert RULE in cli("recall", "floats").stdout


@pytest.mark.parametrize("first", ["cart.py", "add", "881230"])
def test_a_word_to_recall_may_look_like_a_file_or_an_id(cli, say, first):
    assert "Add discounts" in cli("recall", first, "discounts").stdout


@pytest.mark.parametrize("ref", ["3f9a1c", "gone.jsonl"])
def test_recall_answers_for_no_other_session_than_the_one_named(cli, say, ref):
    result = cli("recall", ref, "discounts")
    assert (result.returncode, result.stdout) == (2, "") and ref in result.stderr


@pytest.mark.parametrize("command", [["explain"], ["verify"], ["recall", "floats"]])
def test_with_no_session_either(cli, command):
    result = cli(*command)
    assert result.returncode == 2 and "no agent session found" in result.stderr


def test_two_budgets_are_compared_on_the_projects_session(cli, say):
    assert RULE in cli("diff", "--budget", 600, "--budget", 30).stdout


def test_diff_takes_a_handoff(cli, spawn, say, project):
    session = say("Keep going.")
    cli("handoff")
    assert cli("diff", HANDOFF, session).returncode == 0
    old = "# A comment that a team added.\n" * 10 + (project / HANDOFF).read_text(encoding="utf-8")
    (project / "old.toml").write_text(old, encoding="utf-8")
    say("Never push to main.")
    cli("handoff")
    piped = spawn("diff", "-", HANDOFF, stdin=old)
    for result in (cli("diff", "old.toml", HANDOFF), cli("diff", "old.toml", session), piped):
        assert result.returncode == 1 and "+ added      constraint Never push to main." in result.stdout


def test_verify_checks_a_handoff_against_the_checkout_that_holds_it(cli, say, project, tmp_path):
    cli("handoff")
    clone = shutil.copytree(project, tmp_path / "clone")
    (clone / "cart.py").write_text("total = 1\n", encoding="utf-8")
    assert cli("verify", HANDOFF).returncode == 0
    for result in (cli("verify", clone / HANDOFF), cli("verify", HANDOFF, "--root", clone)):
        assert result.returncode == 1 and "cart.py: changed" in result.stdout
    assert "is a handoff" in cli("show", HANDOFF).stderr
