"""Hooks that version 0.1.0 installed. The files are what its `install` wrote, with /PYTHON for the interpreter."""

import json
import sys
from pathlib import Path

import pytest

INSTALLED = sorted((Path(__file__).parents[1] / "formats" / "installed-1").iterdir())


@pytest.fixture(params=INSTALLED, ids=lambda path: path.stem)
def installed(request, cli):
    """The host's name, and its file as that version left it."""
    host = request.param.stem
    (change,) = json.loads(cli("install", host, "--dry-run", "--format", "json").stdout)
    path = Path(change["path"])
    path.parent.mkdir(parents=True)
    path.write_text(request.param.read_text(encoding="utf-8").replace("/PYTHON", sys.executable), encoding="utf-8")
    return host, path


def test_its_commands_give_a_snapshot_and_can_be_uninstalled(cli, installed):
    host, path = installed
    (checkup,) = json.loads(cli("doctor", host, "--format", "json").stdout)["hosts"]
    assert (checkup["installed"], checkup["ran"]) == ({"user": str(path)}, True)
    assert cli("uninstall", host).returncode == 0
    assert not path.exists()


def test_doctor_says_what_it_lacks_and_installing_again_adds_that(cli, installed, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    host, path = installed
    report = cli("doctor", host)
    assert report.returncode == 1 and "start" in report.stdout.lower().partition("no hook for")[2]
    assert f"run `compactor install {host}`" in report.stdout

    statuses = [json.loads(cli("install", host, "--format", "json").stdout)[0]["status"] for _ in range(2)]
    assert statuses == ["updated", "unchanged"] and cli("doctor", host).returncode == 0
    cli("uninstall", host)
    assert not path.exists()


@pytest.mark.parametrize("installed", [path for path in INSTALLED if path.stem == "codex"], indirect=True)
def test_an_approved_entry_stays_as_it_is_and_its_flags_are_copied(cli, installed):
    host, path = installed
    path.write_text(path.read_text().replace("hook codex", "hook codex --policy ops"))
    (before,) = json.loads(path.read_text())["hooks"]["SessionStart"]
    cli("install", host)
    old, new = json.loads(path.read_text())["hooks"]["SessionStart"]
    assert (old, new) == (before, before | {"matcher": "startup|clear"})
