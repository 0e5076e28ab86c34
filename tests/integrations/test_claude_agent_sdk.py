"""The SDK and the CLI in its wheel run in the sandbox, against the scripted model."""

import json
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from compactor import open_store
from compactor.marker import OPENING
from tests.real_hosts import story
from tests.real_hosts.drivers import ClaudeCode
from tests.real_hosts.model import Reply, ScriptedModel
from tests.real_hosts.sandbox import NoNamespace, Sandbox
from tests.stores import dead_server

pytestmark = pytest.mark.external

PROGRAM = Path(__file__).with_name("scripted") / "claude_agent_sdk.py"


class Sdk(ClaudeCode):
    resume = None

    def prompt(self, text):
        if not self.process:  # -P keeps the program's folder, with its own claude_agent_sdk.py, off the path
            self.process = self.sandbox.start(sys.executable, "-P", PROGRAM, json.dumps([self.options, self.resume]))
        self.process.send(text)
        self.session = self.process.wait_for(lambda message: "session" in message)["session"]


@pytest.fixture
def start(home, project):
    if not (spec := find_spec("claude_agent_sdk")):
        pytest.skip("needs the claude-agent-sdk extra")
    with ExitStack() as stack:

        def start_sdk(**options):
            try:
                sandbox = stack.enter_context(Sandbox(Path(spec.origin).with_name("_bundled"), home, project))
            except NoNamespace as error:
                pytest.skip(f"no network namespace to run the SDK in: {error}")
            story.write_shop(project)
            host = Sdk(sandbox, stack.enter_context(ScriptedModel(Sdk.dialect, sandbox.listener)))
            host.options = options
            return host

        yield start_sdk


def assert_survived(request, compaction):
    assert request.text.count(OPENING) == 1
    assert f"{OPENING} {compaction}," in request.text
    assert request.text.count(story.RULE) == 1
    assert story.FAILING_TEST in request.text


def test_automatic_and_manual_compactions_and_a_resumed_session(start, tmp_path):
    host = start(store=str(tmp_path / "store"))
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


def test_cold_resume_with_nothing_but_the_store(start, tmp_path, home):
    host = start(store=str(tmp_path / "store"), session_id="ticket-7", scope="acme")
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


def test_a_subagent_gets_its_own_state(start):
    host = start()
    story.begin(host)
    brief = {"description": "Survey", "prompt": "List every caller of total().", "run_in_background": False}
    steps = [host.shell("ls"), host.shell("cat cart.py"), host.shell("echo full", context=host.full_context)]
    host.say("Have a subagent survey it.", Reply(tool="Agent", arguments=brief), *steps, Reply("One."), Reply("Done."))
    request = host.model.first_request_after(1).text
    assert brief["prompt"] in request[request.index(OPENING) :]
    assert story.RULE not in request


def test_a_dead_database_costs_no_turn(start):
    host = start()
    with dead_server(listening=False) as url:  # nothing listens in the sandbox either
        host.options = {"store": url}
        story.begin(host)
        story.fill_the_context(host)
    assert_survived(host.model.first_request_after(1), 1)


def test_strict_stops_the_agent(start, project):
    policy = 'extends = "coding"\n[[invariant]]\nid = "decided"\nkind = "decision"\nat_least = 9\n'
    (project / "policy.toml").write_text(policy)
    host = start(policy="policy.toml", strict=True)
    story.begin(host)
    host.model.play(host.shell("ls"), host.shell("echo full", context=host.full_context), host.shell("touch went-on"))
    host.prompt("Look at the cart once more.")
    assert host.model.summaries == 1
    assert not (project / "went-on").exists()
