"""A breach or a passed limit reaches the program, which can take tools away or ask a person."""

import pytest

from compactor import CompactorError
from compactor.integrations import BrokenInvariantError
from compactor.integrations.integration import Integration
from tests.integrations import story
from tests.integrations.story import agent_in
from tests.integrations.test_docs import run


@pytest.mark.external
def test_the_example_withdraws_a_tool_and_hands_over():
    agent_in("langchain")
    from langchain_core.messages import AIMessage
    from langgraph.types import Command

    from tests.integrations.scripted.langchain import Model

    offered, versions = [], iter(range(1, 10))

    class Migrating(Model):
        def bind_tools(self, tools, **options):
            offered.append([tool.name for tool in tools])
            return self

    def reply(messages):
        if "<messages>" in messages[0].text or messages[-1].type == "tool":
            return AIMessage("Done.")
        version = next(versions)
        return AIMessage("", tool_calls=[{"id": f"c{version}", "name": "run_migration", "args": {"version": version}}])

    example = run("escalation.md", "on_broken", model=Migrating(answer=reply))
    config = {"configurable": {"thread_id": "t"}}
    states = [example.agent.invoke({"messages": [("user", "Run the next migration.")]}, config) for _ in range(3)]

    assert ["__interrupt__" in state for state in states] == [False, False, True]
    assert (offered[0], offered[-1]) == (["run_migration", "drop_table"], ["run_migration"])
    shown = states[-1]["__interrupt__"][0].value["action_requests"][0]["description"]
    assert "Allow run_migration {'version': 3}?" in shown
    assert "one-migration: run_migration version=2" in shown and "- run_migration version=1" in shown
    assert (checkpoint := example.breaches[-1].checkpoint_id) and f"Checkpoint {checkpoint}" in shown
    rejected = example.agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), config)
    assert [message.status for message in rejected["messages"] if message.type == "tool"][-1] == "error"


@pytest.mark.external
@pytest.mark.parametrize("framework", ["langchain", "openai_agents", "pydantic_ai"])
def test_a_passed_limit_escalates(framework):
    seen = []
    agent = agent_in(
        framework, policy={"extends": "support", "limits": {"turns": 1}}, on_broken=seen.append, strict=True
    )
    with pytest.raises(BrokenInvariantError, match=r"limits\.turns"):
        agent.say("Please refund order 88123.", story.REFUND)
        for _ in range(8):
            agent.say("Is there any news?")
    assert [broken.id for broken in seen[0].broken] == ["limits.turns"]


@pytest.mark.parametrize("option", ["policy", "budget", "root", "store", "on_broken", "strict", "unknown"])
def test_a_bad_option_is_refused_and_never_quoted(option):
    with pytest.raises(CompactorError) as error:
        Integration("test", **{option: ["My diagnosis is private"]})
    assert "diagnosis" not in str(error.value)
