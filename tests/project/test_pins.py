import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.claude_session import ClaudeSession
from tests.hosts.test_sessions import at, codex_session

PINS = Path(".compactor/pins.toml")


def test_a_pin_is_the_projects_rule_until_it_is_forgotten(shop, cli, report):
    pin = report("pin", "Use tabs.")["id"]
    assert report("pin", "Use tabs.")["new"] is False
    assert '## Rules in .compactor/pins.toml\n- "Use tabs."' in shop.hook().save().text
    assert cli("forget", pin).returncode == 0
    assert "Use tabs" not in shop.hook().save().text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_peoples_comments_stay(cli, report, encoding):
    PINS.parent.mkdir()
    PINS.write_text(
        "# ours\n[[pin]]\ntext = 'One.'\n\n# why two\n[[pin]]\ntext = 'Two.' # yes", encoding, newline="\r\n"
    )
    cli("pin", "Three.")
    cli("forget", report("pin", "One.")["id"])
    assert PINS.read_text() == "# ours\n# why two\n[[pin]]\ntext = 'Two.' # yes\n\n[[pin]]\ntext = \"Three.\"\n"


RULES = {"one": "[[pin]]\ntext = 'One.'\n", "two": '[[pin]]\ntext = """\n# Two.\n"""\n'}


@pytest.mark.parametrize(
    ("before", "rule", "after"),
    [
        ("# ours\n{one}\n# why\n{two}# end\n", "# Two.", "# ours\n{one}\n# why\n# end\n"),
        ("format = 1\n\n{one}# end\n", "One.", "format = 1\n\n# end\n"),
        ("{one}\n{two}\n{one}", "One.", "{two}"),
        ("pin = [{{text = 'One.'}}, {{text = 'Two.'}}]  # ours\n", "One.", "pin = [{{text = 'Two.'}}]  # ours\n"),
    ],
)
def test_removing_a_pin_changes_nothing_else(cli, report, before, rule, after):
    PINS.parent.mkdir()
    PINS.write_text(before.format(**RULES))
    assert cli("forget", report("pin", rule)["id"]).returncode == 0
    assert PINS.read_text() == after.format(**RULES)


def test_a_pin_joins_an_inline_list(cli):
    PINS.parent.mkdir()
    PINS.write_text("pin = [{text = 'One.'}]  # ours\n")
    cli("pin", 'Say "two".')
    assert PINS.read_text() == """pin = [{text = 'One.'}, {text = "Say \\"two\\"."}]  # ours\n"""


def test_gzipped_pins_are_read_and_kept(cli):
    PINS.parent.mkdir()
    PINS.write_bytes(gzip.compress(b"[[pin]]\ntext = 'One.'\n", mtime=0))
    cli("pin", "Two.")
    assert PINS.read_text() == "[[pin]]\ntext = 'One.'\n\n[[pin]]\ntext = \"Two.\"\n"


def test_a_forgotten_fact_stays_out_of_later_snapshots(shop, cli, refused):
    shop.session.user("Always use tabs for indentation.").agent("Fine.").user("Now fix the checkout page.")
    rule = next(fact for fact in shop.hook().save().facts if fact.kind == "constraint" and "tabs" in fact.text)
    assert cli("forget", rule.id).returncode == 0
    shop.session.compact().user("and the receipt")
    assert "tabs" not in shop.hook().save().text
    cli("forget", "--undo", rule.id)
    assert "tabs" in shop.hook().save().text
    refused("forget", "deadbeef")


def test_pinning_needs_no_state_folder_and_leaves_no_lock_file(cli, project, home, monkeypatch):
    """An agent's sandbox may allow writes in the project alone."""
    (home / "file").touch()
    monkeypatch.setenv("COMPACTOR_HOME", str(home / "file" / "state"))
    assert cli("pin", "Use tabs.").returncode == 0
    assert [path.name for path in (project / ".compactor").iterdir()] == ["pins.toml"]


def test_where_a_folder_cannot_be_locked_a_file_of_ours_is(cli, home, monkeypatch):
    def unsupported(descriptor, blocking):
        raise OSError("No locks available")

    monkeypatch.setattr("filelock.lock_descriptor", unsupported)
    assert cli("pin", "Use tabs.").returncode == 0
    assert (home / "state" / "locks").is_dir()


def test_a_users_pin_follows_them_and_is_never_handed_over(shop, cli, report, tmp_path, monkeypatch):
    pin = report("pin", "--user", "Answer in Dutch.")
    assert not PINS.exists()
    assert f'## Rules in {pin["path"]}\n- "Answer in Dutch."' in shop.hook().save().text
    assert cli("handoff").returncode == 0
    assert "Dutch" not in Path(".compactor/handoff.toml").read_text()

    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    cli("pin", "Use tabs.")
    assert [one["text"] for one in report("pin", "--list")["pins"]] == ["Use tabs.", "Answer in Dutch."]
    assert report("forget", pin["id"])["action"] == "unpinned"
    assert report("pin", "--list", "--user") == {"pins": []}


def test_a_rule_in_both_files_is_shown_once(shop, cli):
    cli("pin", "Use tabs.")
    cli("pin", "--user", "Use tabs.")
    assert shop.hook().save().text.count("Use tabs.") == 1


def test_a_users_pins_may_be_a_link_and_damage_costs_only_them(shop, cli, report, refused, home):
    file = Path(report("pin", "--user", "One.")["path"]).expanduser()
    file.symlink_to(file.rename(home / "dotfile.toml"))
    cli("pin", "--user", "Two.")
    assert file.is_symlink() and "Two." in file.read_text()

    file.write_text("[[pin")
    cli("pin", "Use tabs.")
    snapshot = shop.hook().save()
    assert "Use tabs." in snapshot.text and "dotfile.toml" in snapshot.warnings[0]
    assert "dotfile.toml" in refused("pin", "--list")


@pytest.mark.parametrize(
    "arguments", ["pin", "pin --list rule", "pin --list --suggest", "forget", "forget --list abcd"]
)
def test_one_thing_is_asked_at_a_time(refused, arguments):
    assert "--list" in refused(*arguments.split())


def test_forgotten_facts_are_listed(shop, cli, report):
    assert cli("forget", "--list").stdout == "Nothing is forgotten.\n"
    rule = next(fact for fact in shop.hook().save().facts if fact.kind == "constraint")
    cli("forget", rule.id)
    assert report("forget", "--list")["forgotten"] == [{"id": rule.id, "kind": "constraint", "text": rule.text}]
    cli("prune", "--older-than", "0")
    assert f"{rule.id}  constraint  (not kept)" in cli("forget", "--list").stdout


@pytest.fixture
def past_sessions(home, project):
    def write(*prompts):
        folder = home / ".claude" / "projects" / re.sub(r"[\W_]", "-", str(project))
        for number, prompt in enumerate(prompts):
            at(ClaudeSession(project).user(prompt).agent("Fine.").write(folder / f"s{number}.jsonl"), 1000 + number)
        return folder

    return write


def test_suggestions_count_sessions_of_any_host_and_write_nothing(cli, report, past_sessions, home, project, tmp_path):
    folder = past_sessions("Fix the cart. Never edit files under migrations/.", "Add taxes. Never push to main.")
    codex_session(home, "ours", "Add a receipt. never edit files under migrations/", 500, cwd=str(project))
    codex_session(home, "theirs", "Paint it. Never use red paint.", 600, cwd=str(home))
    (folder / "damaged.jsonl").write_bytes(b"\xff damaged")
    before = set(tmp_path.rglob("*"))
    result = cli("pin", "--suggest")
    assert result.stdout.splitlines() == [
        "# in 2 sessions",
        "compactor pin 'Never edit files under migrations/.'",
        "# in 1 session",
        "compactor pin 'Never push to main.'",
    ]
    assert "damaged.jsonl" in result.stderr
    assert set(tmp_path.rglob("*")) == before


def test_a_rule_that_is_pinned_forgotten_or_lifted_is_not_suggested(cli, report, past_sessions):
    folder = past_sessions(
        "Fix it. Never push to main. Never use jQuery. Never edit files under migrations/. Never skip the linter.",
        "Add a column. You can edit files under migrations/ now.",
    )
    cli("pin", "--user", "never push to main")
    facts = report("snapshot", folder / "s0.jsonl")["facts"]
    cli("forget", next(f["id"] for f in facts if f["text"] == "Never use jQuery."), "--from", folder / "s0.jsonl")
    assert [one["text"] for one in report("pin", "--suggest")["suggestions"]] == ["Never skip the linter."]


def test_a_suggested_command_pins_the_words_and_runs_none_of_them(cli, report, past_sessions, project):
    rule = 'Never run `touch a` or $(touch b) in the team\'s "shop" folder.'
    past_sessions(f"Fix the cart. {rule}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-c", cli("pin", "--suggest").stdout], env=os.environ | {"PATH": path}, check=True)
    assert [pin["text"] for pin in report("pin", "--list")["pins"]] == [rule]
    assert os.listdir(project) == [".compactor"]
