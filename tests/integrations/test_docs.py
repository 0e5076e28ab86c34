"""The examples in the docs run, with only the model scripted."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from compactor.core.marker import OPENING
from tests.integrations import story
from tests.integrations.story import RULE, agent_in

DOCS = Path(__file__).parents[2] / "docs"


def example(page, holding):
    (code,) = (c for c in re.findall(r"(?s)```python\n(.*?)```", (DOCS / page).read_text("utf-8")) if holding in c)
    return code


def run(page, holding, **names):
    exec(example(page, holding), names)
    return SimpleNamespace(**names)


def test_snapshot(capsys):
    assert run("library.md", "compactor.snapshot(").second.compaction == 2
    assert RULE in capsys.readouterr().out


def test_a_loop_with_no_framework():
    names = {"model": lambda messages: {"role": "assistant", "content": "Fine."}, "summarise": lambda _: "Never ask."}
    first = run("library.md", "import CompactorLoop", **names)
    for text in (RULE, *(f"Is there any news of order {number}?" for number in range(9))):
        first.answer(text)
    assert RULE not in [message["content"] for message in first.messages]
    (resumed,) = run("library.md", "import CompactorLoop", **names).messages
    assert RULE in resumed["content"] and "order 8" in resumed["content"] and "Never ask." not in resumed["content"]


def test_store():
    run("stores.md", "open_store").compact([{"role": "user", "content": RULE}])
    assert RULE in run("stores.md", "open_store").compact([{"role": "user", "content": "Add coupons."}])


@pytest.mark.external
def test_langchain_refund_agent():
    scripted = agent_in("langchain")
    from langchain_core.messages import AIMessage

    from tests.integrations.scripted.langchain import Model

    def reply(messages):
        return AIMessage(scripted.summarise()) if "<messages>" in messages[0].text else scripted._answer(messages)

    scripted.run = run("library.md", "CompactorMiddleware", model=Model(answer=reply)).answer
    scripted.say("Please refund order 88123.", story.REFUND)
    while scripted.summaries < 3:
        scripted.say("Is there any news?")
    (text,) = scripted.requests[-1].snapshots
    assert "88123" in text
    assert "re_71" in text


@pytest.mark.external
def test_openai_agents(monkeypatch):
    scripted = agent_in("openai_agents")

    async def compact(**request):
        return SimpleNamespace(output=[{"type": "compaction", "encrypted_content": scripted.summarise()}])

    client = SimpleNamespace(responses=SimpleNamespace(compact=compact))
    monkeypatch.setattr("agents.memory.openai_responses_compaction_session.get_default_openai_client", lambda: client)
    scripted.run = run("library.md", "CompactorSession", model=scripted.model).answer
    scripted.say(RULE)
    while scripted.summaries < 2:
        scripted.say("Is there any news?")
    scripted.say("And now?")
    assert RULE in scripted.requests[-1].snapshots[0]


@pytest.mark.external
def test_pydantic_ai():
    scripted = agent_in("pydantic_ai")
    from pydantic_ai.messages import CompactionPart, ModelResponse
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.usage import RequestUsage

    class Compacting(FunctionModel):
        async def compact_messages(self, *arguments, **options):
            return ModelResponse([CompactionPart(scripted.summarise(), provider_name="function")])

    def reply(messages, info):
        response = scripted._answer(messages, info)
        response.usage = RequestUsage(input_tokens=40_000 * len(messages), output_tokens=1)
        return response

    model = Compacting(reply, profile={"supports_compaction_on_demand": True})
    scripted.run = run("library.md", "CompactorCapability", model=model).answer
    scripted.say(RULE)
    for _ in range(6):
        scripted.say("Is there any news?")
    assert scripted.summaries >= 2
    assert RULE in scripted.requests[-1].snapshots[0]


@pytest.mark.external
def test_claude_agent_sdk(start_sdk):
    host = start_sdk()
    host.sandbox.run(sys.executable, "-c", example("library.md", "compactor_hooks"))
    request = host.model.first_request_after(1).text
    assert RULE in request[request.index(OPENING) :]
