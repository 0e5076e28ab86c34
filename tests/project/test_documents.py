"""What holds for every stored file."""

import os
import shutil
from pathlib import Path

import pytest

from compactor.project.forgotten import list_path

FORMATS = Path(__file__).parents[1] / "formats"
DAMAGE = ["<<<<<<< HEAD\n", "format = 99\n", "format = 1\nsurprise = 1\n"]


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("name", "command", "hook_reads_it"),
    [
        ("pins.toml", "pin rule", True),
        ("ledgers/p.toml", "ledger init p --item 1", True),
        ("handoff.toml", "handoff ../session.jsonl", False),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_left(shop, refused, name, command, hook_reads_it, damage):
    shop.write(f".compactor/{name}", damage)
    delivery = shop.hook().deliver()
    assert "Never edit" in delivery.text
    assert (name in delivery.message) == hook_reads_it
    assert name in refused(*command.split())
    assert (shop.root / ".compactor" / name).read_text() == damage


@pytest.mark.parametrize("damage", DAMAGE)
def test_resume_names_a_damaged_or_newer_handoff(shop, refused, damage):
    shop.write(".compactor/handoff.toml", damage)
    assert "handoff.toml" in refused("resume")


def test_nothing_is_written_through_a_link(shop, refused, tmp_path):
    (tmp_path / "outside").mkdir()
    os.symlink(tmp_path / "outside", ".compactor")
    for command in (["pin", "x"], ["ledger", "init", "p", "--item", "1"], ["handoff", shop.saved()]):
        refused(*command)
    assert os.listdir(tmp_path / "outside") == []


def test_format_1_opens(shop, cli):
    places = {"pins": "pins.toml", "ledger": "ledgers/port.toml", "handoff": "handoff.toml"}
    for fixture, name in places.items():
        shop.write(f".compactor/{name}", (FORMATS / f"{fixture}-1.toml").read_text(encoding="utf-8"))
    result = cli("resume")
    assert result.stderr == ""
    assert all(words in result.stdout for words in ("Use tabs.", "port item 11: edited", "Never edit"))
    list_path(shop.root).parent.mkdir(parents=True)
    shutil.copy(FORMATS / "forgotten-1.toml", list_path(shop.root))
    assert cli("forget", "--undo", "0a1b2c3d").returncode == 0
