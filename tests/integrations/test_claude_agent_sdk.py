"""The SDK and the CLI in its wheel run in the sandbox, against the scripted model."""

import pytest

from compactor import open_store
from compactor.core.marker import OPENING
from tests.real_hosts import story
from tests.real_hosts.model import Reply
from tests.stores import dead_server

pytestmark = pytest.mark.external


def assert_survived(request, compaction):
    assert request.text.count(OPENING) == 1
    assert f"{OPENING} {compaction}," in request.text
    assert request.text.count(story.RULE) == 1
    assert story.FAILING_TEST in request.text


def test_automatic_and_manual_compactions_and_a_resumed_session(start_sdk, tmp_path):
    host = start_sdk(store=str(tmp_path / "store"))
    story.begin(host)
    story.fill_the_context(host)
    assert_survived(host.model.first_request_after(1), 1)
    assert "Standing instructions:" in next(r.text for r in host.model.requests if r.kind == "summary")
    (stored,) = open_store(tmp_path / "store").find(None)
    assert stored.text in host.model.first_request_after(1).text
    assert stored.text in host.model.turns[-1].text

    host.quit()
    host.resume = host.session
    host.say("I am back.", Reply("Welcome."))
    assert_survived(host.model.turns[-1], 1)
    host.compact()
    host.say("Go on.", Reply("Going on."))
    assert_survived(host.model.first_request_after(2), 2)


def test_cold_resume_with_nothing_but_the_store(start_sdk, tmp_path, home):
    host = start_sdk(store=str(tmp_path / "store"), session_id="ticket-7", scope="acme")
    story.begin(host)
    host.compact()
    host.process.end()
    host.process = None
    for transcript in (home / ".claude").rglob("*.jsonl"):
        transcript.unlink()

    host.say("Where were we?", Reply("Here."))
    assert open_store(tmp_path / "store").find("acme")[-1].text in host.model.turns[-1].text
    host.say("Always answer in French.", Reply("Oui."))
    assert_survived(host.model.turns[-1], 1)
    for compaction in (2, 3):
        story.fill_the_context(host)
        assert_survived(host.model.first_request_after(compaction), compaction)
    assert "French" in open_store(tmp_path / "store").find("acme")[0].text


def test_a_subagent_gets_its_own_state(start_sdk):
    host = start_sdk()
    story.begin(host)
    brief = {"description": "Survey", "prompt": "List every caller of total().", "run_in_background": False}
    steps = [host.shell("ls"), host.shell("cat cart.py"), host.shell("echo full", context=host.full_context)]
    host.say("Have a subagent survey it.", Reply(tool="Agent", arguments=brief), *steps, Reply("One."), Reply("Done."))
    request = host.model.first_request_after(1).text
    assert brief["prompt"] in request[request.index(OPENING) :]
    assert story.RULE not in request


def test_a_dead_database_costs_no_turn(start_sdk):
    host = start_sdk()
    with dead_server(listening=False) as url:  # nothing listens in the sandbox either
        host.options = {"store": url}
        story.begin(host)
        story.fill_the_context(host)
    assert_survived(host.model.first_request_after(1), 1)


def test_strict_stops_the_agent(start_sdk, project):
    policy = 'extends = "coding"\n[[invariant]]\nid = "decided"\nkind = "decision"\nat_least = 9\n'
    (project / "policy.toml").write_text(policy)
    host = start_sdk(policy="policy.toml", strict=True)
    story.begin(host)
    host.model.play(host.shell("ls"), host.shell("echo full", context=host.full_context), host.shell("touch went-on"))
    host.prompt("Look at the cart once more.")
    assert host.model.summaries == 1
    assert not (project / "went-on").exists()
    assert host.model.turns[-1] is host.model.first_request_after(1)


def test_an_installed_hook_leaves_the_injection_to_the_program(start_sdk, tmp_path):
    host = start_sdk(store=str(tmp_path / "store"))
    host.install()
    story.begin(host)
    story.fill_the_context(host)
    assert_survived(host.model.first_request_after(1), 1)
    assert open_store(tmp_path / "store").find(None)[0].text in host.model.first_request_after(1).text
    assert "claude-code" in host.sandbox.compactor("list")  # the hook did run, and saved before the compaction

    host.quit()
    host.resume = host.session
    host.say("I am back.", Reply("Welcome."))
    assert_survived(host.model.turns[-1], 1)
