import pytest

from compactor import open_store
from tests.integrations import story
from tests.integrations.scripted.base import Call
from tests.integrations.story import RULE, agent_in

pytestmark = pytest.mark.external


@pytest.fixture
def checkpointer():
    return pytest.importorskip("langgraph.checkpoint.memory", reason="needs the langchain extra").InMemorySaver()


def test_a_checkpointer_carries_the_state_to_another_worker_with_no_store(checkpointer):
    first, second = (agent_in("langchain", checkpointer=checkpointer) for _ in range(2))
    story.begin(first)
    story.talk_until(first, 2)
    assert RULE in story.talk_until(second, 2).snapshots[0]
    assert not any("compactor hook" in message.text for message in second.messages)


def test_threads_that_share_an_agent_share_no_state(checkpointer, tmp_path):
    agent = agent_in("langchain", checkpointer=checkpointer, store=tmp_path)
    story.begin(agent)
    story.talk_until(agent, 1)
    agent.config = {"configurable": {"thread_id": "s2"}}
    assert RULE not in story.talk_until(agent, agent.summaries + 2).snapshots[0]
    assert {snapshot.session_id for snapshot in open_store(tmp_path).find(None)} == {"s1", "s2"}


def test_going_back_to_a_checkpoint_forgets_what_came_after(checkpointer):
    agent = agent_in("langchain", checkpointer=checkpointer)
    story.begin(agent)
    story.talk_until(agent, 1)
    earlier = agent.graph.get_state(agent.config).config
    agent.say("Always answer in French.")
    assert "French" in story.talk_until(agent, 3).snapshots[0]

    thread, agent.config = agent.config, earlier
    agent.say("Let us try it another way.")
    agent.config = thread
    (text,) = story.talk_until(agent, agent.summaries + 1).snapshots
    assert RULE in text
    assert "French" not in text


def test_images_are_skipped():
    agent = agent_in("langchain")
    image = {"type": "image", "base64": "aGVsbG8=", "mime_type": "image/png"}
    agent.say([{"type": "text", "text": RULE}, image])
    (text,) = story.talk_until(agent, 1).snapshots
    assert RULE in text
    assert "aGVsbG8" not in text


def test_an_agent_that_a_tool_runs_shares_no_state_with_its_caller(checkpointer, tmp_path):
    """LangGraph hands it the caller's `thread_id`."""
    agent, inner = (
        agent_in("langchain", checkpointer=checkpointer, store=tmp_path),
        agent_in("langchain", store=tmp_path),
    )
    story.begin(agent)
    story.talk_until(agent, 1)
    inner.config = None

    def delegate():
        inner.say("Always answer in French.", *[story.LOOK] * 12)
        return "Done."

    agent.say("Go on.", Call("bash", {"command": "delegate"}, delegate))
    assert inner.summaries > agent.summaries
    assert RULE not in str(inner.requests) and "French" in inner.requests[-1].snapshots[0]
    assert "Brief from the parent agent" in inner.requests[-1].snapshots[0], "a model wrote it, not the user"
    resumed = agent_in("langchain", store=tmp_path)
    resumed.say("Go on.")
    assert RULE in resumed.requests[0].snapshots[0] and "French" not in resumed.requests[0].snapshots[0]
