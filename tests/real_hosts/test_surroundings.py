"""Hosts that are switched off, moved, confined, or run in an unusual folder."""

import subprocess

import pytest

from compactor.core.marker import OPENING
from compactor.hook.fired import last_fired
from compactor.hosts.setups import setup_of
from compactor.install import commands
from compactor.install.changes import install
from tests.real_hosts import story
from tests.real_hosts.drivers import ClaudeCode, Codex, CopilotCli, GeminiCli, OpenCode, Pi, QwenCode
from tests.real_hosts.model import Reply
from tests.switches import SWITCHES, apply_switch

pytestmark = pytest.mark.external

DRIVERS = {driver.name: driver for driver in (ClaudeCode, CopilotCli, GeminiCli, OpenCode, Pi, QwenCode)}
# Claude Code and Gemini CLI take no administrator's settings from a temporary folder.
TRIED = [switch for switch in SWITCHES if not switch[1].startswith(("~/etc/claude-code", "~/etc/gemini-cli"))]


@pytest.mark.parametrize(("name", "place", "value"), TRIED)
def test_a_switch_that_doctor_names_does_stop_the_hook(start, home, project, name, place, value):
    """Without one, the hook fires at the start of every session."""
    host = start(DRIVERS[name])
    host.install()
    host.trust()
    host.sandbox.environment |= apply_switch(place, value, home, project)
    host.say("Hello.", Reply("Hello."))
    assert not last_fired(name)


def test_codex_in_a_linked_worktree(start, home, project):
    host = start(Codex)
    git = ["git", "-c", "user.name=Pat", "-c", "user.email=pat@example.com"]
    for step in ("add .", "commit -m shop", f"worktree add {home / 'linked'}"):
        subprocess.run([*git, *step.split()], cwd=project, check=True, capture_output=True)
    host.sandbox.project = home / "linked"
    host.install("--scope", "project")
    host.trust()
    assert host.doctor()["installed"] == {"project": str(project / ".codex" / "hooks.json")}
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)


def test_claude_code_runs_the_entry_that_is_written_for_windows(start, project, monkeypatch):
    host = start(ClaudeCode)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(commands, "WINDOWS", True)
    assert '"args"' in install(host.name, setup_of(host.name), "user", project, dry_run=False).diff
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)


@pytest.mark.parametrize(
    ("driver", "variables"),
    [
        (ClaudeCode, {}),
        (QwenCode, {}),
        (OpenCode, {"OPENCODE_DB": "work.sqlite"}),
        (Pi, {"PI_CODING_AGENT_SESSION_DIR": "~/sessions"}),
    ],
)
def test_a_session_is_found_with_an_emoji_in_the_path_and_wherever_it_is_kept(start, home, driver, variables):
    host = start(driver)
    host.sandbox.project = home / "café 🛒"
    host.sandbox.project.mkdir()
    host.sandbox.environment |= variables
    host.say(story.RULE, Reply("Noted."))
    host.quit()
    assert story.RULE in host.sandbox.compactor("snapshot")


def test_gemini_under_github_actions_keeps_the_chosen_store(start, home):
    host = start(GeminiCli)
    host.install()
    host.trust()
    host.sandbox.environment |= {"GITHUB_SHA": "0" * 40, "COMPACTOR_STORE": str(home / "team")}
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)
    assert last_fired(host.name) and list((home / "team").iterdir())


def test_gemini_repeats_one_text_when_the_state_folder_cannot_be_written(start, home):
    host = start(GeminiCli)
    host.install()
    host.trust()
    (home / "a-file").touch()
    host.sandbox.environment["COMPACTOR_HOME"] = str(home / "a-file" / "state")
    story.begin(host)
    story.fill_the_context(host)
    first = host.model.first_request_after(1).text
    host.say("Always answer in French.", Reply("Oui."))
    assert first[first.index(OPENING) :].partition("Got it.")[0] in host.model.turns[-1].text
