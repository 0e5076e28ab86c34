import json

import pytest

from compactor.testing import Conversation
from tests.integrations import story
from tests.integrations.story import RULE, agent_in

pytestmark = pytest.mark.external


def test_a_summary_in_a_providers_response():
    agent = agent_in("pydantic_ai", as_provider=True)
    story.begin(agent)
    assert RULE in story.talk_until(agent, 3).snapshots[0]
    for request in agent.requests:
        request.assert_paired()
        assert len(request.snapshots) == bool(request.summary)


def test_a_compaction_that_the_provider_makes_in_the_middle_of_a_tool_loop():
    agent = agent_in("pydantic_ai")
    from pydantic_ai.messages import CompactionPart

    agent.prefix = [CompactionPart("It began.", provider_name="function")]
    agent.say(RULE, story.LOOK)
    agent.requests[1].assert_paired()
    assert RULE in agent.requests[1].snapshots[0]
    assert f"before compaction {agent.summaries + 2}," in story.talk_until(agent, 1).snapshots[0]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_history_that_lost_its_metadata_keeps_its_snapshot(tmp_path, is_stored):
    agent = agent_in("pydantic_ai", store=tmp_path if is_stored else None)
    story.begin(agent)
    agent.say("Go on.")
    before = agent.requests[-1].snapshots
    history = json.loads(agent.saved)
    for part in history[0]["parts"]:
        if isinstance(part["content"], list):
            part["content"] = part["content"][0]["content"]
    agent.saved = json.dumps(history)
    agent.say("And on.")
    assert agent.summaries == 1
    assert agent.requests[-1].snapshots == before != []
    if is_stored:
        assert RULE in story.talk_until(agent, 3).snapshots[0]


def test_the_system_prompt_stays_first():
    agent = agent_in("pydantic_ai")
    story.begin(agent)
    request = story.talk_until(agent, 2)
    assert request[:3] == [("text", "Be brief."), ("summary", request.summary), ("text", request.snapshots[0])]


def test_a_prompt_that_starts_with_a_pasted_snapshot_stays_in_the_kept_tail():
    agent = agent_in("pydantic_ai", keeps=5)
    pasted = f"{Conversation().user(RULE).snapshot().text}\n\nWhy is the failing test missing here?"
    for text in ("Hello.", pasted, "Go on.", "And on."):
        agent.say(text)
    assert agent.summaries == 1
    assert ("text", pasted) in agent.requests[-1]
