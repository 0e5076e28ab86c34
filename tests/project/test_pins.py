import gzip
from pathlib import Path

import pytest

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
