"""A machine with no agent on its PATH but the stand-ins that a test puts there."""

import os
from pathlib import Path

import pytest

# An administrator's settings are looked for in the throwaway home, not in /etc.
SYSTEM_SETTINGS = {
    "CLAUDE_CODE_MANAGED_SETTINGS_PATH": "etc/claude-code",
    "GEMINI_CLI_SYSTEM_SETTINGS_PATH": "etc/gemini-cli/settings.json",
    "QWEN_CODE_SYSTEM_SETTINGS_PATH": "etc/qwen-code/settings.json",
}


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def add(name, version):
        (folder / name).write_text(f"#!/bin/sh\necho '{version}'\n")
        (folder / name).chmod(0o755)

    return add


def tree(folder):
    """Every folder and file below it, but for compactor's own state."""
    state = Path(os.environ["COMPACTOR_HOME"])
    paths = (path for path in folder.rglob("*") if not path.is_relative_to(state))
    return {path: path.read_bytes() if path.is_file() else None for path in paths}
