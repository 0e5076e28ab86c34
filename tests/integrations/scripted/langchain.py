from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from compactor.integrations import CompactorMiddleware
from tests.integrations.scripted.base import COMPACTS_AT, Scripted


class Model(BaseChatModel):
    answer: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=self.answer(messages))])


class Agent(Scripted):
    def __init__(self, mode="sync", session="s1", checkpointer=None, **options):
        super().__init__(mode)
        summariser = Model(answer=lambda messages: AIMessage(self.summarise(messages[0].text)))
        summarising = SummarizationMiddleware(summariser, trigger=("messages", COMPACTS_AT), keep=("messages", 3))
        self.graph = create_agent(
            Model(answer=self._answer),
            self.tools(),
            system_prompt="Be brief.",
            middleware=[CompactorMiddleware(summarising, **options)],
            checkpointer=checkpointer,
        )
        self.config = {"configurable": {"thread_id": session}}
        self.messages = []

    def run(self, text):
        given = {"messages": [*([] if self.graph.checkpointer else self.messages), ("user", text)]}

        async def run_async():
            if self.mode == "async":
                self.messages = (await self.graph.ainvoke(given, self.config))["messages"]
            else:
                async for state in self.graph.astream(given, self.config, stream_mode="values"):
                    self.messages = state["messages"]

        if self.mode != "sync":
            return run_async()
        self.messages = self.graph.invoke(given, self.config)["messages"]
        return None

    def _answer(self, messages):
        assert not any("compactor" in message.additional_kwargs for message in messages)
        calls = self.next_step(part for message in messages for part in _parts(message))
        tool_calls = [{"id": id, "name": call.name, "args": call.arguments} for id, call in calls.items()]
        return AIMessage("" if calls else "Noted.", tool_calls=tool_calls)


def _parts(message):
    if message.type == "tool":
        return [("result", message.tool_call_id)]
    kind = "summary" if message.additional_kwargs.get("lc_source") else "text"
    return [("call", call["id"]) for call in getattr(message, "tool_calls", [])] or [(kind, message.text)]
