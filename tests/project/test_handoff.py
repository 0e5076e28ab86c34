import hashlib
import os
import re
import shutil
import time
from pathlib import Path

import pytest
import yaml

SECRET = "ghp_" + "a1B2" * 9
FORMATS = Path(__file__).parents[1] / "formats"
HANDOFF = Path(".compactor/handoff.toml")
SMALL = {
    "intent": 'small_version: "1.0.0"\nowner: human\nintent: Sell things\nscope: {include: [shop/], exclude: []}\n',
    "plan": "tasks:\n- {id: a, title: Start, status: completed}\n- {id: b, title: Add coupons, dependencies: [a]}\n",
    "constraints": "constraints:\n- {id: c, rule: No floats for money, severity: error}\n",
}


def test_a_fresh_clone_resumes_with_no_store_or_transcript(shop, cli, tmp_path, monkeypatch):
    shop.session.user("hmm that took ages").agent("Sorry.")
    shop.session.user(f"Fix {shop.root}/shop/cart.py with the token {SECRET} and {Path.home()}/notes.txt")
    shop.bash("cat notes", "PRIVATE OUTPUT")
    shop.bash("pytest tests/test_tax.py", "FAILED tests/test_tax.py::test_rate - assert 1 == 2\n1 failed in 1s", 1)
    shop.commit()
    assert cli("handoff", shop.saved()).returncode == 0
    text = Path(".compactor/handoff.toml").read_text()
    assert [word for word in (SECRET, str(tmp_path), str(Path.home()), "PRIVATE", "took ages") if word in text] == []
    shop.commit()
    shop.git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    shop.transcript.unlink()
    shutil.rmtree(shop.root)
    monkeypatch.chdir(tmp_path / "clone")
    result = cli("resume")
    assert (result.returncode, result.stderr) == (0, "")
    assert all(words in result.stdout for words in ("Rules in .compactor/handoff.toml", "Never edit", "test_rate"))
    shop.root = tmp_path / "clone"
    shop.rename_function()
    result = cli("resume")
    assert result.returncode == 1 and "probably now `redeem`" in result.stdout


def test_a_rule_that_is_also_pinned_is_shown_once(shop, cli):
    shop.session.user("Never use tabs.").agent("Noted.").user("Now add coupons.")
    cli("handoff", shop.saved())
    cli("pin", "Never use tabs.")
    assert "Never use tabs." in HANDOFF.read_text()
    assert cli("resume").stdout.count("Never use tabs.") == 1


def test_the_latest_snapshot_serves_when_there_is_no_session(shop, report, refused):
    assert "no handoff" in refused("resume")
    shop.hook().save()
    assert (
        report("handoff")["replay_id"] == report("handoff", shop.saved())["replay_id"] == report("resume")["replay_id"]
    )


def test_a_handoff_cannot_lead_outside(shop, cli, refused):
    cli("handoff", shop.saved())
    path = Path(".compactor/handoff.toml")
    path.write_text(path.read_text().replace("shop/cart.py", "../session.jsonl"))
    assert "outside the project" in refused("resume")


def test_a_handed_over_write_keeps_its_tool_and_how_it_ended(shop, cli):
    shop.session.tool("mcp__crm__create_user", {"name": "Ann"}, '{"id": "u1", "status": "on trial"}')
    shop.session.tool("mcp__crm__delete_user", {"name": "Bo"}, "Error: locked", error=True)
    shop.bash("git push origin main", "! [rejected] main -> main (fetch first)", 1)
    shop.session.call("mcp__crm__send_invoice", {"to": "Cy"})
    cli("handoff", shop.saved())
    text = cli("resume").stdout
    assert '- done: mcp__crm__create_user {"name":"Ann"} → u1' in text
    assert "- failed, not done: mcp__crm__delete_user" in text
    assert 'check before repeating: mcp__crm__send_invoice {"to":"Cy"}' in text
    assert "failed" in next(line for line in text.splitlines() if "git push" in line)
    assert "on trial" not in text


def test_only_the_projects_own_paths_are_shortened(shop, cli, report):
    paths = rf"{shop.root}/a.py /srv/shop2/b C:\x\c.txt /api/users https://a.example/tmp/x 2>/dev/null"
    shop.session.user(f"Never run anything in {shop.root} or on {paths}")
    cli("handoff", shop.saved())
    shortened = "Never run anything in . or on a.py /srv/shop2/b C:\\x\\c.txt "
    shortened += "/api/users https://a.example/tmp/x 2>/dev/null"
    assert shortened in [fact["text"] for fact in report("resume")["facts"]]


@pytest.fixture
def busy_shop(shop):
    """The session that the handoffs in `formats/` were written for. Someone changed ship.py between two checks."""
    shop.write(".compactor/policy.toml", 'extends = "coding"\nprotected = ["migrations/"]\n')
    shop.write("migrations/001.sql", "one\n")
    shop.write("migrations/002.sql", "two\n")
    shop.edit("migrations/003.sql", "three\n")
    shop.edit("shop/tax.py", "def rate():\n    return 1\n")
    shop.edit("shop/ship.py", "def cost():\n    return 2\n")
    shop.bash("pytest", "3 passed in 0.1s")
    shop.commit()
    shop.hook().save()
    shop.write("shop/ship.py", "def cost():\n    return 3\n")
    shop.clock = time.time() + 100
    shop.bash("mypy", "Success: no issues found in 3 source files")
    shop.hook().save()
    return shop


@pytest.mark.parametrize("stored", ["handoff-1-drift.toml", "handoff-2.toml", None])
def test_every_format_shows_the_same_facts_and_drift(busy_shop, cli, stored):
    shop = busy_shop
    if stored:
        shutil.copy(FORMATS / stored, HANDOFF)
    else:
        cli("handoff", shop.saved())
    shop.rename_function()
    os.rename("shop/tax.py", "tax.py")
    os.remove("migrations/002.sql")
    shop.write("migrations/001.sql", "uno\n")
    shop.write("migrations/004.sql", "four\n")
    result = cli("resume")
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.splitlines()[2:12] == [
        "## Changed since the handoff",
        "- shop/ship.py: changed on disk since",
        "- shop/tax.py: moved to tax.py",
        "- shop/cart.py: changed on disk since; `apply_coupon` is gone, probably now `redeem`",
        "- `pytest`: outdated: shop/ship.py and 2 other files changed after it passed",
        "- `mypy`: outdated: shop/tax.py and 1 other file changed after it passed",
        "- migrations/001.sql: protected path, changed",
        "- migrations/002.sql: protected path, removed",
        "- migrations/003.sql: protected path, edited in this session",
        "- migrations/004.sql: protected path, added",
    ]
    assert all(words in result.stdout for words in ("Never edit", "Add coupons", "shop/tax.py, shop/cart.py", "passed"))


@pytest.mark.parametrize("stored", ["handoff-1-drift.toml", "handoff-2.toml"])
def test_an_edited_handoff_is_reported_and_the_next_replaces_it(shop, cli, stored):
    shop.write(HANDOFF, (FORMATS / stored).read_text().replace("Never", "Always"))
    assert "it has been edited" in cli("resume").stderr
    cli("handoff", shop.saved())
    assert HANDOFF.read_text().startswith("format = 2\n")
    assert cli("resume").stderr == ""


def test_an_ignored_protected_file_is_not_taken_for_an_added_one(shop, cli):
    shop.write(".compactor/policy.toml", 'extends = "coding"\nprotected = ["*.env"]\n')
    shop.write(".gitignore", "local.env\n")
    shop.write("local.env", "A=1\n")
    shop.commit()
    cli("handoff", shop.saved())
    assert "local.env" not in HANDOFF.read_text()
    assert cli("resume").returncode == 0


@pytest.fixture
def small(shop, cli):
    for part, text in SMALL.items():
        shop.write(f".small/{part}.small.yml", text)
    shop.session.user("Make http://localhost:8000/cart load.")

    def write():
        assert cli("handoff", shop.saved(), "--small").returncode == 0
        return yaml.safe_load(Path(".small/handoff.small.yml").read_text())

    return write


def test_small_files_become_facts_with_their_owners(shop, small):
    facts = {(fact.kind, fact.owner, fact.text) for fact in shop.hook().save().facts}
    assert {("goal", "project", "Sell things"), ("constraint", "project", "No floats for money")} <= facts
    assert ("task", "agent", "Add coupons") in facts and ("task", "agent", "Start") not in facts
    assert '## Rules in .small/constraints.small.yml\n- "No floats for money"' in shop.hook().save().text


def test_a_small_handoff_keeps_the_protocols_rules(shop, small):
    handoff = small()
    assert handoff["resume"]["current_task_id"] == "b"
    assert handoff["replayId"]["value"] == hashlib.sha256("\n".join(SMALL.values()).encode()).hexdigest()
    assert "localhost:8000" in handoff["summary"] and "http://" not in str(handoff)
    assert len(os.listdir(".small")) == 4
    assert {part: Path(f".small/{part}.small.yml").read_text() for part in SMALL} == SMALL
    shop.write(".small/workspace.small.yml", f"run:\n  replay_id: {'ab' * 32}\n")
    assert small()["replayId"]["value"] == "ab" * 32


def test_a_small_handoff_has_the_protocols_fields_and_no_others(small):
    handoff = small()
    assert handoff.pop("summary").startswith("The full resume point is in .compactor/handoff.toml.\nRule: Never edit")
    assert re.fullmatch("[0-9a-f]{64}", handoff["replayId"].pop("value"))
    assert handoff == {
        "small_version": "1.0.0",
        "owner": "agent",
        "resume": {"current_task_id": "b", "next_steps": ["Continue b: Add coupons"]},
        "links": [],
        "replayId": {"source": "auto"},
    }


def test_resume_names_the_commit_only_where_there_is_one(shop, cli):
    shop.git("init", "-b", "main")
    cli("handoff", shop.saved())
    assert "\nMade on branch main.\n" in cli("resume").stdout
    shop.commit()
    cli("handoff", shop.saved())
    assert f"\nMade on branch main at {shop.git('rev-parse', 'HEAD').decode()[:12]}.\n" in cli("resume").stdout


def test_what_was_broken_comes_first_and_outlasts_the_policy(shop, cli):
    policy = 'extends = "coding"\nlimits.tool_calls = 2\n[[invariant]]\nid = "no-writes"\nkind = "write"\nat_most = 0'
    shop.write(".compactor/policy.toml", policy)
    shop.bash("git push origin main", "main -> main")
    cli("handoff", shop.saved())
    Path(".compactor/policy.toml").unlink()
    assert cli("resume").stdout.splitlines()[2:5] == [
        "## Invariants and limits that were broken in that session",
        "- no-writes: git push origin main (none is allowed)",
        "- limits.tool_calls: there have been 3 tool calls, and the limit is 2",
    ]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> main\n", "an unresolved merge conflict"),
        (lambda text: f"```toml\n{text}```\n", "take out the ``` lines"),
        (lambda text: text.replace("format = 2", 'format = "2"'), "format: expected 2, without quotes"),
    ],
)
def test_the_usual_damage_to_a_committed_file_is_named(shop, cli, refused, damage, cause):
    cli("handoff", shop.saved())
    HANDOFF.write_text(damage(HANDOFF.read_text()))
    assert cause in refused("resume")
