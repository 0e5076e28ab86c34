"""What only one host has, and work that moves from one host to another."""

import pytest

from compactor.core.marker import OPENING
from tests.real_hosts import story
from tests.real_hosts.drivers import ClaudeCode, Codex, CopilotCli, OpenCode, Pi
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external


def test_codex_gets_a_snapshot_that_was_still_owed_when_it_quit(start):
    host = start(Codex)
    host.install()
    host.trust()
    story.begin(host)
    host.compact()
    host.quit()
    host.say("Go on.", Reply("Going on."))
    story.assert_survived(host, compaction=1)

    host.quit()
    host.say("I am back.", Reply("Welcome."))
    assert host.model.turns[-1].text.count(OPENING) == 1


def test_pi_with_no_session_file(start):
    host = start(Pi)
    host.flags = ["--no-session"]
    host.install()
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)
    assert any(event.get("message") and "compactor: kept" in str(event["message"]) for event in host.process.heard)


def test_an_opencode_subagent_gets_its_own_state(start):
    host = start(OpenCode)
    host.install()
    story.begin(host)
    brief = {"description": "Survey", "prompt": "List every caller of total(). Never print secrets."}
    host.say(
        "Have a subagent survey the callers.",
        Reply(tool="task", arguments=brief | {"subagent_type": "general"}),
        host.shell("echo full", context=host.full_context),
        Reply("There is one caller."),
        Reply("The subagent found one caller."),
    )
    snapshot = story.injected(host, compaction=1)
    assert "List every caller of total()." in snapshot
    assert story.RULE not in snapshot and "Instructions the user gave" not in snapshot


def test_a_copilot_subagent_gets_its_own_state(start):
    host = start(CopilotCli)
    host.install()
    story.begin(host)
    brief = {"name": "survey", "description": "Survey", "prompt": "List every caller of total(). Never print secrets."}
    host.say(
        "Have a subagent survey the callers.",
        Reply(tool="task", arguments=brief | {"agent_type": "general-purpose", "mode": "sync"}),
        host.shell("echo one"),
        host.shell("echo two"),
        host.shell("echo full", context=host.full_context),
        host.shell("echo on", context=host.full_context, delay=host.summary_time),
        Reply("There is one caller."),
        Reply("The subagent found one caller."),
    )
    snapshot = story.injected(host, compaction=1)
    assert "List every caller of total()." in snapshot
    assert story.RULE not in snapshot and "Instructions the user gave" not in snapshot
    assert OPENING not in host.model.turns[-1].text


def test_copilot_also_runs_the_projects_claude_code_hooks_to_no_effect(start):
    host = start(CopilotCli)
    host.install()
    host.sandbox.compactor("install", "claude-code", "--scope", "project")
    host.trust()
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)
    assert "claude-code" not in host.sandbox.compactor("list")


def test_a_handoff_from_claude_code_resumes_in_pi(start):
    first = start(ClaudeCode)
    story.begin(first)
    first.quit()
    first.sandbox.compactor("handoff")

    second = start(Pi)
    second.sandbox.environment["COMPACTOR_HOME"] += "-of-someone-else"
    second.sandbox.offer(second.sandbox.compactor_script)
    second.say("Pick up where Claude Code left off.", second.shell("compactor resume"), Reply("Picking up."))
    assert all(fact in second.model.turns[-1].text for fact in (story.RULE, story.FAILING_TEST, story.TASK))
