import hashlib
import json
import os
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml

from compactor.project.paths import Portable
from compactor.text.redact import Redactor

SECRET = "ghp_" + "a1B2" * 9
SHARED = Path(os.environ.get("TEST_SHARED") or Path(__file__).parents[3] / "shared")
SMALL = {
    "intent": 'small_version: "1.0.0"\nowner: human\nintent: Sell things\nscope: {include: [shop/], exclude: []}\n',
    "plan": "tasks:\n- {id: a, title: Start, status: completed}\n- {id: b, title: Add coupons, dependencies: [a]}\n",
    "constraints": "constraints:\n- {id: c, rule: No floats for money, severity: error}\n",
}


def test_a_fresh_clone_resumes_with_no_store_or_transcript(shop, cli, tmp_path, monkeypatch):
    shop.session.user("hmm that took ages").agent("Sorry.")
    shop.session.user(f"Fix {shop.root}/shop/cart.py with the token {SECRET} and /home/ann/notes.txt")
    shop.bash("cat notes", "PRIVATE OUTPUT")
    shop.bash("pytest tests/test_tax.py", "FAILED tests/test_tax.py::test_rate - assert 1 == 2\n1 failed in 1s", 1)
    shop.commit()
    assert cli("handoff", shop.saved()).returncode == 0
    text = Path(".compactor/handoff.toml").read_text()
    assert [word for word in (SECRET, str(tmp_path), "/home/", "PRIVATE", "took ages") if word in text] == []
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


def test_paths_are_shortened_and_routes_are_not():
    portable = Portable(Path("/srv/shop"), Redactor())
    text = r"cd /srv/shop; /srv/shop/a.py /srv/shop2/b C:\x\c.txt /api/users https://a.example/tmp/x 2>/dev/null"
    assert portable(text) == "cd .; a.py …/b …/c.txt /api/users https://a.example/tmp/x 2>/dev/null"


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


@pytest.mark.skipif(not (SHARED / "formats/small").is_dir(), reason="SMALL's schemas are not at hand")
def test_a_small_handoff_passes_the_schema(small):
    jsonschema.validate(small(), json.loads((SHARED / "formats/small/schemas/handoff.schema.json").read_text()))


def test_resume_names_the_commit_only_where_there_is_one(shop, cli):
    shop.git("init", "-b", "main")
    cli("handoff", shop.saved())
    assert "\nMade on branch main.\n" in cli("resume").stdout
    shop.commit()
    cli("handoff", shop.saved())
    assert f"\nMade on branch main at {shop.git('rev-parse', 'HEAD').decode()[:12]}.\n" in cli("resume").stdout
