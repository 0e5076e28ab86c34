"""`doctor` names what keeps a host from running an installed hook. tests/real_hosts tries most of these."""

import json
import subprocess

import pytest

from compactor.hosts.setups import setup_of
from tests.switches import SWITCHES, apply_switch


@pytest.mark.parametrize(("host", "place", "value"), SWITCHES)
def test_each_switch_is_named(cli, home, project, monkeypatch, host, place, value):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    cli("install", host)
    assert setup_of(host).why_blocked("user", project) == ""
    for name, text in apply_switch(place, value, home, project).items():
        monkeypatch.setenv(name, text)
    assert place.lstrip("~") in setup_of(host).why_blocked("user", project)


def test_a_switch_that_is_off_or_overridden_is_no_problem(cli, home, project, monkeypatch):
    cli("install", "claude-code")
    monkeypatch.setenv("CLAUDE_CODE_SAFE_MODE", "0")
    apply_switch(".claude/settings.json", {"disableAllHooks": True, "allowManagedHooksOnly": True}, home, project)
    apply_switch(".claude/settings.local.json", {"disableAllHooks": False}, home, project)
    assert setup_of("claude-code").why_blocked("user", project) == ""


def test_what_an_earlier_version_installed_in_a_linked_worktree_can_be_removed(cli, project, home, monkeypatch):
    cli("install", "codex", "--scope", "project")
    git = ["/usr/bin/git", "-c", "user.name=Pat", "-c", "user.email=pat@example.com"]
    for step in ("init", "commit --allow-empty -m start", f"worktree add {home / 'linked'}"):
        subprocess.run([*git, *step.split()], check=True, capture_output=True)
    (project / ".codex").rename(home / "linked" / ".codex")
    monkeypatch.chdir(home / "linked")
    (change,) = json.loads(cli("uninstall", "codex", "--scope", "project", "--format", "json").stdout)
    assert change["status"] == "removed" and not (home / "linked" / ".codex" / "hooks.json").exists()
