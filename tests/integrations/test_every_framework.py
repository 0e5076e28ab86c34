"""What holds in each framework that runs in our process."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import compactor
from compactor.integrations import BrokenInvariantError
from tests.integrations import story
from tests.integrations.story import RULE, agent_in
from tests.stores import BOTH_STORES, dead_server, store_location

pytestmark = [pytest.mark.external, pytest.mark.parametrize("framework", story.PACKAGES)]


def body(text):
    return text.partition("\n")[2]


@pytest.mark.parametrize("mode", ["sync", "async", "stream"])
def test_ten_compactions(framework, mode, caplog, home):
    agent = agent_in(framework, mode)
    story.begin(agent)
    assert "test_half_up" in story.talk_until(agent, 3).snapshots[0]
    agent.say("Run the tests again.", story.PASSING)
    (last,) = story.talk_until(agent, 10).snapshots
    assert RULE in last
    assert "npm publish" in last
    assert "test_half_up" not in last

    ends = [index + 1 for index, record in enumerate(agent.history) if record.get("type") == "compaction"]
    sent = {}
    for request in agent.requests:
        request.assert_paired()
        assert len(request.snapshots) == bool(request.summary)
        if request.summary:
            sent.setdefault(int(re.search(r"\d+", request.summary)[0]), set()).update(request.snapshots)
    assert len(sent) >= 10
    for number, (text,) in sent.items():  # one text for each compaction, so that caches hold
        assert f"before compaction {number}," in text
        assert body(text) == body(compactor.snapshot(agent.history[: ends[number - 1]]).text)
    assert not caplog.text
    assert not (home / "state").exists()


def test_a_refund_survives_under_support(framework):
    agent = agent_in(framework, policy="support")
    agent.say("Refund order 88123.", story.REFUND)
    (text,) = story.talk_until(agent, 4).snapshots
    assert "refund_order" in text
    assert text.count("re_71") == 1


@pytest.fixture
def needs_a_decision(project):
    path = project / "policy.toml"
    path.write_text('extends = "coding"\n[[invariant]]\nid = "decided"\nkind = "decision"\nat_least = 1\n')
    return path


def test_a_broken_invariant_goes_to_the_callback_and_the_log(framework, needs_a_decision, caplog):
    heard = []

    def on_broken(snapshot):
        heard.append([invariant.id for invariant in snapshot.broken])
        raise RuntimeError("the pager is down")

    agent = agent_in(framework, policy=needs_a_decision, on_broken=on_broken)
    story.begin(agent)
    assert RULE in story.talk_until(agent, 1).snapshots[0]
    assert heard == [["decided"]] * agent.summaries
    assert "broken invariants: decided" in caplog.text


def test_raising_is_asked_for(framework, needs_a_decision):
    agent = agent_in(framework, policy=needs_a_decision, strict=True)
    with pytest.raises(BrokenInvariantError, match="decided") as error:
        story.begin(agent)
        story.talk_until(agent, 1)
    assert RULE in error.value.snapshot.text


def test_a_fault_of_ours_costs_no_turn_and_no_earlier_fact(framework, monkeypatch, caplog):
    agent = agent_in(framework)
    story.begin(agent)
    story.talk_until(agent, 1)
    with monkeypatch.context() as patch:
        patch.setattr("compactor.session.take_snapshot", lambda *_: {}[RULE])
        assert RULE in story.talk_until(agent, agent.summaries + 1).snapshots[0]
    assert "unexpected KeyError" in caplog.text
    assert "migrations" not in caplog.text
    assert RULE in story.talk_until(agent, agent.summaries + 1).snapshots[0]


@pytest.mark.parametrize("listening", [False, True])
def test_a_dead_database_costs_no_turn(framework, listening, caplog):
    with dead_server(listening) as url:
        agent = agent_in(framework, "async", store=f"{url}?connect_timeout=1")
        story.begin(agent)
        assert RULE in story.talk_until(agent, 2).snapshots[0]
    assert "sent but not stored" in caplog.text
    assert "hunter2" not in caplog.text


KILLED_WORKER = """
import os, signal, sys
from tests.integrations import story
agent = story.agent_in(sys.argv[1], store=sys.argv[2], scope="acme")
story.begin(agent)
story.talk_until(agent, 2)
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.parametrize("kind", BOTH_STORES)
def test_cold_resume(framework, kind, tmp_path, caplog):
    with store_location(kind, tmp_path) as store:
        agent = agent_in(framework, store=store, scope="acme")
        worker = [sys.executable, "-c", KILLED_WORKER, framework, store]
        assert subprocess.run(worker, cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
        left = compactor.open_store(store).find("acme")[0]

        agent.say("Where were we?", story.LOOK)
        assert [request.snapshots for request in agent.requests] == [[left.text]] * 2
        (text,) = story.talk_until(agent, 2).snapshots
        assert f"before compaction {left.compaction + agent.summaries}," in text
        assert RULE in text
        assert not caplog.text

        for stranger in ({"scope": "globex"}, {"scope": "acme", "session": "s2"}):
            other = agent_in(framework, store=store, **stranger)
            other.say("Hello.")
            assert not other.requests[0].snapshots


def test_a_run_with_no_scope_is_not_stored_under_another(framework, tmp_path, caplog):
    agent = agent_in(framework, store=tmp_path / "store", scope=lambda context: None)
    story.begin(agent)
    assert story.talk_until(agent, 1).snapshots
    assert compactor.open_store(tmp_path / "store").find(None) == []
    assert "this run has no scope" in caplog.text


def test_the_environment_chooses_the_store_and_the_cli_finds_it(framework, tmp_path, monkeypatch, cli):
    monkeypatch.setenv("COMPACTOR_STORE", str(tmp_path / "store"))
    agent = agent_in(framework)
    story.begin(agent)
    story.talk_until(agent, 1)
    assert RULE in cli("show").stdout


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"policy": "suport"}, compactor.CompactorError, "did you mean 'support'"),
        ({"budget": "lots"}, compactor.CompactorError, "budget"),
        ({"store": "mysql://db"}, compactor.CompactorError, "postgresql://"),
        ({"polcy": "support"}, TypeError, "did you mean 'policy'"),
    ],
)
def test_bad_settings_are_refused_at_start_up(framework, options, error, message):
    with pytest.raises(error, match=message):
        agent_in(framework, **options)
