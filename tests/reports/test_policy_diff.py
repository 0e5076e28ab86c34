import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

REFUND = """
[[test]]
name = "refund"
messages = [{ user = "Refund order 88123." }, { tool = "refund_order", result = { id = "re_1" } }]
shows = ["re_1"]
"""
STRICT = rf"""extends = "support"
[retention]
days = 7
[limits]
compactions = 5
[[redact]]
id = "mrn"
pattern = 'MRN (?P<secret>\d{{7}})'
[[test]]
name = "mrn is masked"
messages = [{{ user = "Book a visit for MRN 1234567 please." }}]
hides = ["1234567"]
{REFUND}"""
LAX = f'extends = "support"\ndescription = "Simpler"\n[retention]\ndays = 3650\n{REFUND}'


@pytest.fixture
def diff(cli, project):
    def run(old, new, format="json"):
        (project / "old.toml").write_text(old, encoding="utf-8")
        (project / "new.toml").write_text(new, encoding="utf-8")
        result = cli("diff", "--policy", "old.toml", "--policy", "new.toml", "--format", format)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout) if format == "json" else result

    return run


def test_what_weakens_comes_first_and_the_deleted_test_still_fails(diff):
    result = diff(STRICT, LAX, "text")
    assert result.returncode == 1
    assert result.stdout.splitlines()[:9] == [
        "== Weakens a promise: 4 settings",
        r'! removed    redact[mrn]: {"pattern": "MRN (?P<secret>\\d{7})"} [what it masked is now shown and stored]',
        "! removed    limits.compactions: 5 [the agent may go on for longer]",
        "! changed    retention.days: 7 → 3650 [snapshots are stored for longer]",
        "! removed    test[mrn is masked] [it is no longer run]",
        "== Other settings: 1 changed",
        '~ changed    description: "" → "Simpler"',
        "== The old policy's tests, under the new: 1 of 2 failed",
        "! FAILED     mrn is masked: shows '1234567'",
    ]


def test_the_opposite_change_weakens_nothing_and_none_is_no_difference(diff):
    assert [(found["differs"], found["weakens"]) for found in (diff(LAX, STRICT), diff(LAX, LAX))] == [
        (True, False),
        (False, False),
    ]


INVARIANT = '[[invariant]]\nid = "i"\nkind = "write"\n'
REDACT = '[[redact]]\nid = "r"\npattern = "x+"\n'


@pytest.mark.parametrize(
    ("stronger", "weaker", "key"),
    [
        (INVARIANT, "", "invariant[i]"),
        ("", '[[invariant]]\nid = "writes-survive"\nenabled = false', "invariant[writes-survive]"),
        (INVARIANT, INVARIANT + 'severity = "warn"', "invariant[i].severity"),
        (INVARIANT, INVARIANT + 'form = "brief"', "invariant[i].form"),
        (INVARIANT, INVARIANT + "top = 3", "invariant[i].top"),
        (INVARIANT + "at_least = 2", INVARIANT + "at_least = 1", "invariant[i].at_least"),
        (INVARIANT + "at_most = 0", INVARIANT + "at_most = 1", "invariant[i].at_most"),
        (REDACT + 'paths = ["arguments.a", "result.b"]', REDACT + 'paths = ["result.b"]', "redact[r].paths"),
        ("[limits]\nturns = 2", "", "limits.turns"),
        ("[limits]\ntool_calls = 2", "[limits]\ntool_calls = 20", "limits.tool_calls"),
        (REDACT, REDACT + "luhn = true", "redact[r].luhn"),
        ("[limits]\nrepeats = 2", "[limits]\nrepeats = 3", "limits.repeats"),
        ('protected = ["a", "b"]', 'protected = ["b"]', "protected"),
        ("[tiers]\nfile = 3", "[tiers]\nfile = 0", "tiers.file"),
        ("[budget]\nbytes = 9000", "[budget]\nbytes = 900", "budget.bytes"),
    ],
)
def test_a_change_weakens_in_one_direction_only(diff, stronger, weaker, key):
    stronger, weaker = (f'extends = "support"\n{text}\n{REFUND}' for text in (stronger, weaker))
    assert [setting["key"] for setting in diff(stronger, weaker)["settings"] if setting["weakens"]] == [key]
    assert [setting["key"] for setting in diff(weaker, stronger)["settings"] if setting["weakens"]] == []


def test_an_extract_matters_where_an_invariant_rests_on_it(diff):
    old = f'{LAX}[tiers]\nticket = 1\n[[extract]]\nid = "t"\nkind = "ticket"\nfrom = "user"\npattern = "OPS-1"\n'
    assert not diff(old, old.replace("OPS-1", "OPS-2"))["weakens"]
    old += '[[invariant]]\nid = "i"\nkind = "ticket"'
    assert diff(old, old.replace("OPS-1", "OPS-2"))["weakens"]


APPROVALS = """
[[extract]]
id = "approvals"
kind = "approval"
from = "tool"
tools = ["ask"]
where = { "result.status" = "approved" }
"""
ANY_YES = '[[extract]]\nid = "yes"\nkind = "approval"\nfrom = "user"\npattern = "yes"\n'
APPROVED = f'{LAX}[tiers]\napproval = 1\n{APPROVALS}{INVARIANT}requires = "approval"\n'


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        (APPROVED, APPROVED.replace('requires = "approval"', ""), "invariant[i].requires"),
        (APPROVED, APPROVED.replace("where =", "# where ="), "extract[approvals].where"),
        (APPROVED, APPROVED + ANY_YES, "extract[yes]"),
        (APPROVED.replace('requires = "approval"', ""), APPROVED, "invariant[i].form"),
        (APPROVED + 'form = "brief"', APPROVED, "invariant[i].form"),
    ],
)
def test_the_ways_to_weaken_a_requirement(diff, old, new, key):
    assert [setting["key"] for setting in diff(old, new)["settings"] if setting["weakens"]] == [key]


def test_an_added_invariant_is_listed_by_its_policy_keys(diff):
    (added,) = diff(LAX, LAX + INVARIANT)["settings"]
    assert added["new"] == {"kind": "write", "form": "verbatim", "severity": "error"}


def test_a_parent_that_is_no_longer_extended_takes_its_promises_along(diff, project):
    (project / "privacy.toml").write_text(REDACT, encoding="utf-8")
    settings = diff(LAX.replace('"support"', '["support", "privacy.toml"]'), LAX)["settings"]
    assert [(setting["key"], setting["weakens"]) for setting in settings] == [("redact[r]", True), ("extends", False)]


def test_an_old_test_of_an_invariant_that_is_gone_fails(diff):
    old = f'{LAX}breaks = ["i"]\n{INVARIANT}at_least = 5'
    assert diff(old, LAX)["tests"][0]["problems"] == ["does not break i, which is gone"]


def test_a_test_that_failed_before_is_not_blamed_on_the_change(diff):
    failing = LAX.replace('["re_1"]', '["re_2"]')
    result = diff(failing, failing, "text")
    assert result.returncode == 0 and "(it failed before too)" in result.stdout


def test_old_tests_that_cannot_be_read_are_reported(diff):
    old = LAX + '[[test]]\nname = "long"\ntranscript = "gone.jsonl"\nshows = ["x"]'
    assert "gone.jsonl" in diff(old, LAX)["tests_not_run"]


def test_deleting_every_test_is_still_reviewed(diff):
    result = diff(STRICT, 'extends = "support"', "text")
    assert "1 of 2 failed" in result.stdout and "has no [[test]]" in result.stderr


def test_markdown_counts_no_snapshots_where_there_is_no_test_to_compare_on(diff):
    assert diff(STRICT, 'extends = "support"', "markdown").stdout.endswith("### Snapshot diff: nothing to compare\n")


def test_a_policys_text_stays_text_in_markdown(diff):
    markdown = diff(STRICT.replace("mrn is masked", "``` @all <img src=x>"), LAX, "markdown").stdout
    outside = re.sub(r"(?ms)^(`{3,})diff\n.*?^\1$", "", markdown)
    assert "@all" in markdown and "@all" not in outside


def test_the_workflow_in_the_docs_writes_the_review(project, tmp_path):
    page = (Path(__file__).parents[2] / "docs/reviewing.md").read_text(encoding="utf-8")
    steps = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", page)[1])["jobs"]["review"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("name") == "Compare with the base branch")
    git = "git -c user.name=Test -c user.email=test@example.com"
    (project / ".compactor").mkdir()
    for policy in (STRICT, LAX):
        (project / ".compactor/policy.toml").write_text(policy, encoding="utf-8")
        subprocess.run(f"git init -q && git add . && {git} commit -qm policy", shell=True, check=True)
    summary, path = tmp_path / "summary.md", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary), "PATH": path}
    subprocess.run(["bash", "-ec", script], env=os.environ | runner, check=True)
    assert summary.read_text(encoding="utf-8").startswith("### Weakens a promise: 4 settings\n\n```diff\n! removed")
