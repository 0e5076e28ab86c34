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
