import asyncio

import pytest

from tests.integrations import story
from tests.integrations.scripted.base import Call
from tests.integrations.story import RULE, agent_in

pytestmark = pytest.mark.external


def test_the_final_answer_is_read_and_the_snapshot_stays_out_of_the_session():
    agent = agent_in("openai_agents")
    story.begin(agent)
    assert agent.summaries == 1
    agent.say("Go on.")
    assert "still open" not in agent.requests[-1].snapshots[0]
    assert "compactor" not in str(asyncio.run(agent.items.get_items()))


def test_each_request_may_have_a_new_session_object(tmp_path, caplog):
    steady, reopened = (agent_in("openai_agents", session=name, store=tmp_path) for name in ("a", "b"))
    for agent in (steady, reopened):
        agent.keeps_prompts = True
        story.begin(agent)
    for turn in range(6):
        reopened.reopen()
        for agent in (steady, reopened):
            agent.say(f"Look at part {turn}.", story.LOOK)
    assert reopened.summaries > 3
    assert [request.snapshots for request in reopened.requests] == [request.snapshots for request in steady.requests]
    assert not caplog.text


def test_with_no_store_a_new_object_still_has_the_prompts_that_openai_keeps():
    agent = agent_in("openai_agents")
    agent.keeps_prompts = True
    story.begin(agent)
    agent.reopen()
    agent.say("Go on.")
    assert RULE in agent.requests[-1].snapshots[0]


def test_a_forced_compaction_is_seen():
    agent = agent_in("openai_agents")
    agent.say(RULE)
    asyncio.run(agent.session.run_compaction({"force": True}))
    agent.say("Go on.")
    assert RULE in agent.requests[-1].snapshots[0]


def test_a_compaction_by_the_server_parts_no_call_from_its_result():
    agent = agent_in("openai_agents")
    items = [
        {"role": "user", "content": RULE},
        {"type": "function_call", "call_id": "c1", "name": "bash", "arguments": "{}"},
        {"type": "compaction", "encrypted_content": "x"},
        {"type": "function_call_output", "call_id": "c1", "output": "ok"},
    ]
    asyncio.run(agent.items.add_items(items))
    agent.say("Go on.")
    assert [kind for kind, _ in agent.requests[0]] == ["text", "call", "summary", "result", "text", "text"]
    assert RULE in agent.requests[0].snapshots[0]


def test_an_input_that_is_limited_to_the_latest_items_still_gets_the_snapshot():
    agent = agent_in("openai_agents")
    from agents import SessionSettings

    story.begin(agent)
    agent.say("Go on.")
    agent.items.session_settings = SessionSettings(limit=1)
    agent.say("And on.")
    assert agent.requests[-1].summary is None
    assert agent.requests[-1].snapshots == agent.requests[-2].snapshots != []


def test_a_cleared_session_starts_from_nothing_on_every_worker(tmp_path, caplog):
    agent = agent_in("openai_agents", store=tmp_path)
    story.begin(agent)
    other_worker = agent.session
    agent.reopen()
    asyncio.run(agent.session.clear_session())
    agent.session = other_worker
    agent.say("Hello.")
    assert not agent.requests[-1].snapshots
    assert RULE not in story.talk_until(agent, 2).snapshots[0]
    assert not caplog.text


@pytest.mark.parametrize("mode", ["sync", "stream"])
@pytest.mark.parametrize("has_compacted", [False, True])
def test_an_agent_that_is_used_as_a_tool_shares_no_state_with_its_caller(mode, has_compacted):
    """The SDK hands it the caller's run configuration, and so the filter."""
    agent, inner = agent_in("openai_agents", mode=mode), agent_in("openai_agents", session="inner")
    if has_compacted:
        brief = {"role": "user", "content": "Always answer in French."}
        asyncio.run(inner.items.add_items([brief, {"type": "compaction", "encrypted_content": "x"}]))
    agent.agent.tools.append(inner.agent.as_tool("delegate", "Hand a job over.", session=inner.items))
    story.begin(agent)
    agent.say("Go on.", Call("delegate", {"input": "List the callers of total()."}, "Noted."))
    assert [request.snapshots for request in inner.requests] == [[]]
    assert agent.requests[-1].snapshots == agent.requests[-2].snapshots != []


def test_the_whole_history_is_read_only_for_a_compaction(monkeypatch):
    agent = agent_in("openai_agents")
    agent.say(RULE)
    answers, limits, get_items = [], [], agent.items.get_items
    agent.session.should_trigger_compaction = lambda context: bool(answers and answers.pop())
    monkeypatch.setattr(agent.items, "get_items", lambda limit=None: limits.append(limit) or get_items(limit))
    agent.say("Go on.")
    assert limits == [None]  # the SDK's own read

    answers.append(True)  # a trigger that says yes only once
    agent.say("And on.")
    agent.say("And further.")
    assert agent.summaries == 1
    assert RULE in agent.requests[-1].snapshots[0]
