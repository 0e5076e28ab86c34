import json
from dataclasses import dataclass
from typing import Any

import pydantic_ai
from pydantic_ai.capabilities import AbstractCapability, CompactionResult
from pydantic_ai.messages import (
    CompactionPart,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
)
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from compactor.integrations import CompactorCapability
from tests.integrations.scripted.base import COMPACTS_AT, Scripted


@dataclass
class Summarising(AbstractCapability):
    """Keeps the last messages. Its summary is in a request, or in a response as a provider's is."""

    summarise: Any
    as_provider: bool
    keeps: int

    async def before_model_request(self, ctx, request_context):
        if len(ctx.messages) >= COMPACTS_AT:
            ctx.request_compaction()
        return request_context

    async def compact_history(self, ctx, request):
        system = [part for part in request.messages[0].parts if part.part_kind == "system-prompt"]
        prompt = f"{request.messages[: -self.keeps]}\n{request.focus}"
        part = CompactionPart(self.summarise(prompt), provider_name="function" if self.as_provider else None)
        start = [ModelResponse([part])] if self.as_provider else [ModelRequest([*system, part])]
        return CompactionResult(messages=[*start, *request.messages[-self.keeps :]], part=part, handler="scripted")


class Agent(Scripted):
    def __init__(self, mode="sync", session="s1", as_provider=False, keeps=2, **options):
        super().__init__(mode)
        self.agent = pydantic_ai.Agent(
            FunctionModel(self._answer, stream_function=self._stream),
            system_prompt="Be brief.",
            tools=self.tools(),
            capabilities=[CompactorCapability(Summarising(self.summarise, as_provider, keeps), **options)],
        )
        self.session = session
        self.saved = b"[]"  # the history goes through JSON between turns, as it does in an application
        self.prefix = []  # parts that open the next response

    def run(self, text):
        given = {"message_history": ModelMessagesTypeAdapter.validate_json(self.saved), "conversation_id": self.session}

        async def run_async():
            if self.mode == "async":
                self.saved = (await self.agent.run(text, **given)).all_messages_json()
            else:
                async with self.agent.run_stream(text, **given) as result:
                    await result.get_output()
                    self.saved = result.all_messages_json()

        if self.mode != "sync":
            return run_async()
        self.saved = self.agent.run_sync(text, **given).all_messages_json()
        return None

    def _answer(self, messages, info):
        calls = self.next_step(_part(part) for message in messages for part in message.parts)
        parts = [ToolCallPart(call.name, call.arguments, id) for id, call in calls.items()] or [TextPart("Noted.")]
        prefix, self.prefix = self.prefix, []
        return ModelResponse([*prefix, *parts])

    async def _stream(self, messages, info):
        for index, part in enumerate(self._answer(messages, info).parts):
            if isinstance(part, TextPart):
                yield part.content
            else:
                yield {index: DeltaToolCall(part.tool_name, json.dumps(part.args), tool_call_id=part.tool_call_id)}


def _part(part):
    if part.part_kind in ("tool-call", "tool-return"):
        return "call" if part.part_kind == "tool-call" else "result", part.tool_call_id
    content = part.content if isinstance(part.content, str) else "".join(item.content for item in part.content)
    return "summary" if part.part_kind == "compaction" else "text", content
