import json
from pathlib import Path

import pytest

from compactor.core.marker import OPENING
from tests.real_hosts import story
from tests.real_hosts.drivers import ClaudeCode
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external

CHECKOUT = Path(__file__).parents[2]


def test_a_third_compaction_a_resumed_session_and_a_fork(start):
    host = start(ClaudeCode)
    host.install()
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)
    assert "Standing instructions:" in next(r.text for r in host.model.requests if r.kind == "summary")
    assert "compactor: kept" in json.dumps(host.process.heard)

    host.quit()
    host.say("I am back.", Reply("Welcome."))
    assert host.model.turns[-1].text.count(OPENING) == 1, "nothing was owed, so nothing is added"
    story.fill_the_context(host)
    story.assert_survived(host, compaction=2)

    host.quit()
    host.flags = ["--fork-session"]
    host.say("Try another way.", Reply("Trying."))
    host.compact()
    host.say("Go on.", Reply("Going on."))
    story.assert_survived(host, compaction=3)


@pytest.mark.parametrize("prefix", ["TEST_AGENT_CLIS", "TEST_OLD_AGENT_CLIS"])
def test_a_subagent_gets_its_own_state(start, prefix):
    host = start(ClaudeCode, prefix)
    host.install()
    story.begin(host)
    brief = {"description": "Survey", "prompt": "List every caller of total().", "run_in_background": False}
    host.say(
        "Have a subagent survey the callers.",
        Reply(tool="Agent", arguments=brief),
        host.shell("ls"),
        host.shell("cat cart.py"),
        host.shell("echo full", context=host.full_context),
        Reply("There is one caller."),
        Reply("The subagent found one caller."),
    )

    snapshot = story.injected(host, compaction=1)
    assert brief["prompt"] in snapshot
    assert story.RULE not in host.model.first_request_after(1).text


def test_the_plugin_works_and_adds_no_second_copy(start):
    host = start(ClaudeCode)
    host.sandbox.offer(host.sandbox.compactor_script)
    for folder in (CHECKOUT, CHECKOUT / ".claude-plugin" / "compactor"):
        assert "Validation passed\n" in host.sandbox.run("claude", "plugin", "validate", folder)
    host.sandbox.run("claude", "plugin", "marketplace", "add", CHECKOUT)
    host.sandbox.run("claude", "plugin", "install", "compactor@compactor")
    assert list(host.doctor()["installed"]) == ["plugin"]

    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)

    host.quit()
    host.install()
    story.fill_the_context(host)
    story.assert_survived(host, compaction=2)
