"""Quoting and paths. No Windows or macOS machine has run these lines, so only their text is checked there."""

import json
import subprocess
import sys
from pathlib import PureWindowsPath
from pkgutil import resolve_name

import pytest

from compactor.hosts import HOSTS
from compactor.hosts.setups import setup_of
from compactor.install import commands
from compactor.install.receipts import Receipt
from compactor.system import launcher
from compactor.system.state_path import state_path

WINDOWS_PYTHON = r"C:\Users\Pat O'Neil\AppData\Roaming\uv\tools\context-compactor\Scripts\python.exe"
MAC_PYTHON = "/Users/pat/Library/Application Support/pipx/venvs/context-compactor/bin/python"


@pytest.fixture
def python(monkeypatch):
    return lambda path: monkeypatch.setattr(launcher, "PYTHON_COMMAND", (str(path), "-P", "-E", "-m", "compactor"))


def installed_command(host, project):
    location = setup_of(host).hook_locations(project)["user"]
    text = location.with_hook(None, Receipt())
    assert location.with_hook(text, Receipt()) == text and location.without_hook(text, Receipt()) is None
    return next(iter(location.commands(text).values()))


def test_on_windows_each_host_gets_the_quoting_of_its_shell(python, project, monkeypatch):
    monkeypatch.setattr(commands, "WINDOWS", True)
    python(WINDOWS_PYTHON)
    hook = "-P -E -m compactor hook"
    for_powershell = WINDOWS_PYTHON.replace("'", "''")

    found = {host: installed_command(host, project) for host in HOSTS}
    assert found["claude-code"] == [WINDOWS_PYTHON, *hook.split(), "claude-code"]
    assert found["codex"] == f'cmd /d /c "{WINDOWS_PYTHON}" {hook} codex'
    assert found["gemini-cli"][-1] == f"& '{for_powershell}' {hook} gemini-cli; exit 0"
    assert found["copilot-cli"][-1] == f"& '{for_powershell}' {hook} copilot-cli preCompact; exit 0"
    assert found["opencode"] == [WINDOWS_PYTHON, *hook.split(), "opencode"]
    assert found["pi"] == [WINDOWS_PYTHON, *hook.split(), "pi"]


def test_on_macos_the_space_in_application_support_is_quoted(python, project):
    python(MAC_PYTHON)
    assert installed_command("codex", project)[-1] == f"'{MAC_PYTHON}' -P -E -m compactor hook codex || true"


@pytest.mark.parametrize("host", HOSTS)
def test_any_path_reaches_the_program_intact(python, project, host):
    program = project / 'it\'s $HOME `id` "é" & \\1 (x86)' / "python"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    python(program)
    assert f"-m compactor hook {host}" in subprocess.check_output(installed_command(host, project), text=True)


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("compactor hook codex", ""),
        ("~/.local/bin/compactor hook codex --policy 'my policy.toml' || true", " --policy 'my policy.toml'"),
        ("compactor hook codex --policy $HOME/p.toml", " --policy $HOME/p.toml"),
        ('compactor hook codex --policy "${HOME}/my p.toml"', ' --policy "${HOME}/my p.toml"'),
        ('compactor hook codex --policy "$(pick)"', None),
        ("compactor hook codex --policy ${X:=$(pick)}", None),
        ("my-compactor hook codex", None),
        ("compactor hook codex-next", None),
        ("compactor hook codex | tee log", None),
        ("compactor hook codex --policy $(pick)", None),
        ("backup && compactor hook codex", None),
        ("echo compactor hook codex", None),
    ],
)
def test_only_a_line_that_runs_nothing_else_is_ours(line, flags):
    assert commands.flags_of(line, "codex") == flags


@pytest.mark.parametrize(
    ("host", "variable", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini-cli", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/compactor.js"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/compactor.js"),
        ("copilot-cli", "COPILOT_HOME", "hooks/compactor.json"),
    ],
)
def test_a_hosts_own_variable_moves_its_settings(cli, home, monkeypatch, host, variable, expected):
    monkeypatch.setenv(variable, str(home / "moved"))
    assert json.loads(cli("install", host, "--format", "json").stdout)[0]["path"] == str(home / "moved" / expected)


@pytest.mark.parametrize(("platform", "folders"), [("linux", "unix.Unix"), ("darwin", "macos.MacOS")])
@pytest.mark.parametrize("moved", [False, True])
def test_the_quick_way_to_the_state_folder_agrees_with_platformdirs(home, monkeypatch, platform, folders, moved):
    expected = resolve_name(f"platformdirs.{folders}")("compactor", appauthor=False)
    monkeypatch.delenv("COMPACTOR_HOME")
    if moved:
        monkeypatch.setenv("XDG_STATE_HOME", str(home / "moved"))
    monkeypatch.setattr(sys, "platform", platform)
    assert state_path() == expected.user_state_dir


def test_on_windows_the_state_folder_is_under_local_app_data(monkeypatch):
    monkeypatch.delenv("COMPACTOR_HOME")
    monkeypatch.setenv("LOCALAPPDATA", r"C:\Users\Pat\AppData\Local")
    monkeypatch.setattr(sys, "platform", "win32")
    assert PureWindowsPath(state_path()) == PureWindowsPath(r"C:\Users\Pat\AppData\Local\compactor")


def test_on_windows_a_released_claude_code_entry_loses_its_shell_and_keeps_its_flags(python, project, monkeypatch):
    monkeypatch.setattr(commands, "WINDOWS", True)
    python(WINDOWS_PYTHON)
    line = "'C:/old/python.exe' -P -E -m compactor hook claude-code --policy 'my ops.toml' || true"
    released = json.dumps({"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": line}]}]}})
    location = setup_of("claude-code").hook_locations(project)["user"]
    assert location.without_hook(released, Receipt()) is None

    text = location.with_hook(released, Receipt())
    words = [WINDOWS_PYTHON, "-P", "-E", "-m", "compactor", "hook", "claude-code", "--policy", "my ops.toml"]
    assert list(location.commands(text).values()) == [words] * 3
    assert commands.mentions_hook(text, "claude-code")
    assert location.with_hook(text, Receipt()) == text and location.without_hook(text, Receipt()) is None


@pytest.mark.parametrize(("platform", "name"), [("linux", "claude"), ("win32", "claude.cmd")])
def test_a_projects_own_program_is_never_taken_for_the_host(project, home, monkeypatch, platform, name):
    monkeypatch.setenv("PATH", f".::{home}")
    monkeypatch.setenv("PATHEXT", ".exe;.cmd")
    monkeypatch.setattr(sys, "platform", platform)
    (project / name).touch(0o755)
    assert launcher.find_program("claude") is None
    (home / name).touch(0o755)
    assert launcher.find_program("claude") == str(home / name)
