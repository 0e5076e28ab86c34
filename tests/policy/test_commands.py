import json
import tomllib

import jsonschema
import pytest

from compactor.policy.authoring import merged
from compactor.policy.files import built_in, read_toml
from compactor.policy.load import load_policy
from compactor.testing import Conversation, SnapshotExtension
from compactor.testing.policy_tests import run_cases

REFUNDS = """
extends = "support"

[[extract]]
id = "refunds"
kind = "write"
from = "tool"
tools = ["refund_*"]
record = "result.refund_id"
keep = ["arguments.order_id", "arguments.amount"]

[[test]]
name = "a refund survives a tight budget"
budget = 150
messages = [
  { user = "Refund order 88123." },
  { tool = "refund_order", arguments = { order_id = "88123", amount = 40 }, result = { refund_id = "re_71" } },
]
shows = ["refund_order", "re_71"]
"""


@pytest.mark.parametrize("name", built_in())
def test_a_built_in_policy_passes_its_own_tests(name, cli, snapshot):
    check = cli("policy", "check", name)
    assert (check.returncode, check.stderr) == (0, "")
    verdicts = list(run_cases(load_policy(name)))
    assert verdicts and not any(verdict.problems for verdict in verdicts)
    texts = "\n\n".join(f"# {verdict.name}\n{verdict.snapshot}" for verdict in verdicts)
    assert texts == snapshot(extension_class=SnapshotExtension)


@pytest.mark.parametrize("name", built_in())
def test_the_starter_passes_on_any_base_and_is_never_overwritten(name, cli):
    assert cli("policy", "init", "--extends", name).returncode == 0
    assert cli("policy", "test").returncode == 0
    again = cli("policy", "init")
    assert again.returncode == 2 and "already exists" in again.stderr


@pytest.mark.parametrize("name", built_in())
def test_what_show_prints_is_the_same_policy(name, cli, write):
    shown = cli("policy", "show", name).stdout
    assert load_policy(write(shown)).model_dump() == load_policy(name).model_dump()
    assert json.loads(cli("policy", "show", name, "--format", "json").stdout) == merged(load_policy(name))


def test_the_schema_takes_good_policies_and_refuses_a_misspelt_key(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("policy", "schema").stdout))
    for policy in [*map(read_toml, built_in().values()), tomllib.loads(REFUNDS)]:
        validator.validate(policy)
    assert validator.is_valid({"invariant": [{"id": "goal-survives", "enabled": False}]})
    assert not validator.is_valid({"budget": {"token": 5}})


def test_list_marks_the_policy_in_use_even_if_it_is_broken(cli, write):
    write("[budjet]")
    rows = json.loads(cli("policy", "list", "--format", "json").stdout)
    assert [(row["source"], row["in_use"]) for row in rows] == [("project", True), *[("built-in", False)] * 4]
    assert "did you mean 'budget'" in rows[0]["description"]


def test_it_counts_what_it_evaluated(cli, write):
    write(REFUNDS)
    assert "1 test, 0 failed; 4 invariants" in cli("policy", "test").stdout
    result = json.loads(cli("policy", "test", "--format", "json").stdout)
    assert result["passed"] and result["tests"][0]["text"].count("refund_order") == 1
    assert "checked 4 invariants" in cli("policy", "check").stdout


@pytest.mark.parametrize(("command", "text"), [("check", "[tiers]\ngoal = 1"), ("test", 'extends = "coding"')])
def test_evaluating_nothing_fails(cli, write, command, text):
    result = cli("policy", command, write(text), "--format", "json")
    assert result.returncode == 1 and "nothing was evaluated" in result.stderr
    assert json.loads(result.stdout)["passed"] is False


@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        ('"re_71"]', '"re_99"]', 1, "does not show 're_99' (no fact holds it)"),
        ("shows =", "hides =", 1, "shows 're_71'"),
        ("150", "60", 1, "breaks writes-survive"),
        ("150", "60", 1, "its write is dropped: no room"),
        ("shows =", 'breaks = ["writes-survive"]\nshows =', 1, "does not break writes-survive"),
        ("shows =", 'breaks = ["write-survive"]\nshows =', 2, "did you mean 'writes-survive'?"),
        ("shows =", "show =", 2, "test[1].show: unknown key; did you mean 'shows'?"),
        ("shows =", "# ", 2, "it checks nothing"),
        ("{ user =", "{ usr =", 2, "test[1].messages[1].usr: unknown key; did you mean 'user'?"),
        ("{ user =", '{ agent = "a", user =', 2, "exactly one of"),
        ("150", '"lots"', 2, "expected tokens such as 600"),
    ],
)
def test_a_test_can_fail(cli, write, old, new, status, expected):
    result = cli("policy", "test", write(REFUNDS.replace(old, new)))
    assert result.returncode == status and expected in result.stdout + result.stderr


def test_a_test_can_use_a_transcript(cli, write, project):
    Conversation().user("Rename the cart module.").write(project / "samples/one.jsonl")
    write('extends = "coding"\ntest = [{ name = "t", transcript = "../samples/one.jsonl", shows = ["cart module"] }]')
    assert cli("policy", "test").returncode == 0


def test_check_warns_of_an_entry_that_does_nothing(cli, write):
    write('extends = "coding"\nextract = [{ id = "a", kind = "ticket", from = "user", pattern = "x" }]')
    assert "extract[a] does nothing" in cli("policy", "check").stderr
