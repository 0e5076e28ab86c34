"""Pydantic AI: a capability around the one that compacts.

The snapshot is one part of the history, replaced at each compaction. Its metadata carries the state.
"""

from asyncio import to_thread
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

from compactor.core.faults import tolerating
from compactor.core.marker import cut_snapshots
from compactor.core.snapshot import Snapshot
from compactor.gather.lists import LISTS_REQUEST
from compactor.integrations.extras import needs
from compactor.integrations.history import METADATA_KEY, HistoryItem, Summary, from_metadata, to_metadata, user_turns
from compactor.integrations.integration import Integration, Name, Options, Run
from compactor.store.protocol import digest

with needs("pydantic-ai"):
    from pydantic_ai import RunContext
    from pydantic_ai.capabilities import AbstractCapability, CompactionRequest, CompactionResult, WrapperCapability
    from pydantic_ai.messages import (
        BaseToolCallPart,
        BaseToolReturnPart,
        CompactionPart,
        ModelMessage,
        ModelRequest,
        ModelResponse,
        TextContent,
        TextPart,
        UserPromptPart,
    )

_COMES_FIRST = ("system-prompt", "compaction")


class CompactorCapability(WrapperCapability[Any]):
    """Takes the compacting capability's place in the list.

        Agent(model, capabilities=[CompactionThreshold(), CompactorCapability(NativeCompaction(), policy="support")])

    `session_id` defaults to the run's `conversation_id`. It and `scope` may be functions of the `RunContext`.
    """

    def __init__(
        self, wrapped: AbstractCapability[Any], *, session_id: Name | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(wrapped)
        self._integration = Integration("pydantic-ai", session_id, **options)

    async def compact_history(self, ctx: RunContext[Any], request: CompactionRequest) -> CompactionResult | None:
        history = list(request.messages)
        result = await self._compact_asking_for_lists(ctx, request)
        if result is None:
            return None
        summary = None
        with tolerating("its lists are not read"):
            summary = _summary(result)
        snapshot = await to_thread(
            self._integration.compact, _run(ctx), _history_items(history), _carried(history), summary
        )
        return replace(result, messages=_with_snapshot(snapshot, result.messages), kept_from=None)

    async def _compact_asking_for_lists(
        self, ctx: RunContext[Any], request: CompactionRequest
    ) -> CompactionResult | None:
        """The request goes in the focus. A capability that declines a focus is asked again without it."""
        # With this setting a focus would take the place of the agent's instructions, and miss the prompt cache.
        if not getattr(self.wrapped, "focus_as_system_prompt", False):
            focus = "\n\n".join(filter(None, [request.focus, LISTS_REQUEST]))
            if result := await super().compact_history(ctx, replace(request, focus=focus)):
                return result
        return await super().compact_history(ctx, request)

    async def process_history(self, ctx: RunContext[Any], messages: list[ModelMessage]) -> list[ModelMessage]:
        """Takes up the session's stored snapshot, and answers a compaction that a provider made unasked."""
        messages = await super().process_history(ctx, messages)
        start = _last_compaction(messages)
        current = [part for message in messages[start or 0 :] for part in message.parts]
        if any(map(_is_ours, current)):
            return messages
        snapshot = _carried(messages)
        if snapshot is None and self._integration.store and ctx.run_step <= 1:
            snapshot = await to_thread(self._integration.stored, _run(ctx))
        if start is not None and not any(map(_is_echo, current)):
            snapshot = await to_thread(self._integration.compact, _run(ctx), _history_items(messages), snapshot)
        return _with_snapshot(snapshot, messages) if snapshot else messages


def _run(ctx: RunContext[Any]) -> Run:
    return Run(ctx.conversation_id, ctx)


def _summary(result: CompactionResult) -> Summary:
    """The messages that were kept are taken not to have been read."""
    return Summary(result.part.content or "", kept_turns=user_turns(_history_items(result.messages)))


def _last_compaction(messages: Sequence[ModelMessage]) -> int | None:
    holders = (at for at, message in enumerate(messages) if any(isinstance(p, CompactionPart) for p in message.parts))
    return max(holders, default=None)


def _texts(part: UserPromptPart) -> list[str]:
    content = [part.content] if isinstance(part.content, str) else part.content
    return [item if isinstance(item, str) else item.content for item in content if isinstance(item, str | TextContent)]


def _our_metadata(part: object) -> list[dict[str, Any]]:
    content = part.content if isinstance(part, UserPromptPart) and not isinstance(part.content, str) else ()
    metadata = (item.metadata for item in content if isinstance(item, TextContent))
    return [data for data in metadata if isinstance(data, dict) and METADATA_KEY in data]


def _is_ours(part: object) -> bool:
    return bool(_our_metadata(part))


def _is_echo(part: object) -> bool:
    """Our text and nothing else, without its metadata, as a provider or a user interface hands it back."""
    rest, had_snapshot = cut_snapshots("".join(_texts(part)) if isinstance(part, UserPromptPart) else "")
    return had_snapshot and not rest.strip()


def _carried(messages: Sequence[ModelMessage]) -> Snapshot | None:
    found = [data for message in messages for part in message.parts for data in _our_metadata(part)]
    return from_metadata(found[-1]) if found else None


def _with_snapshot(snapshot: Snapshot | None, history: Sequence[ModelMessage]) -> list[ModelMessage]:
    """The history with this snapshot and no other: after the summary, and after any tool results that are due."""
    messages = list(_without_snapshots(history))
    if not (snapshot and snapshot.text):
        return messages
    ours = UserPromptPart([TextContent(snapshot.text, metadata=to_metadata(snapshot))])
    at = _last_compaction(messages) or 0
    while at + 1 < len(messages) and isinstance(due := messages[at], ModelResponse) and due.tool_calls:
        at += 1
    holder = messages[at]
    if isinstance(holder, ModelResponse):
        messages.insert(at + 1, ModelRequest([ours]))
    else:
        first = (n + 1 for n, p in enumerate(holder.parts) if p.part_kind in _COMES_FIRST or hasattr(p, "tool_call_id"))
        place = max(first, default=0)
        messages[at] = replace(holder, parts=[*holder.parts[:place], ours, *holder.parts[place:]])
    return messages


def _without_snapshots(history: Sequence[ModelMessage]) -> Iterator[ModelMessage]:
    """The prompt in hand stays, even if the user has pasted a snapshot into it."""
    pending = history[-1].parts[-1:]
    for message in history:
        if isinstance(message, ModelRequest):
            parts = [p for p in message.parts if not (_is_ours(p) or (_is_echo(p) and p not in pending))]
            if len(parts) < len(message.parts):
                if parts:
                    yield replace(message, parts=parts)
                continue
        yield message


def _history_items(history: Sequence[ModelMessage]) -> Iterator[HistoryItem]:
    """Part by part, since the framework merges and splits messages. Only a request's parts need ids."""
    for part in (part for message in history for part in message.parts if not _is_ours(part)):
        if isinstance(part, UserPromptPart):
            text = "\n".join(_texts(part))
            yield HistoryItem(digest(str(part.timestamp.timestamp()), text), {"role": "user", "content": text})
        elif isinstance(part, TextPart):
            yield HistoryItem("", {"role": "assistant", "content": part.content})
        elif isinstance(part, BaseToolCallPart):
            call = {"type": "function_call", "call_id": part.tool_call_id, "name": part.tool_name}
            yield HistoryItem("", call | {"arguments": part.args})
        elif isinstance(part, BaseToolReturnPart):
            yield HistoryItem(digest(str(part.timestamp.timestamp()), part.tool_call_id), _result(part))
        elif hasattr(part, "timestamp"):
            yield HistoryItem(digest(str(part.timestamp.timestamp()), part.part_kind), None)


def _result(part: BaseToolReturnPart) -> dict[str, Any] | None:
    """An interrupted call may have done its work, so it is left without a result: its outcome is unknown."""
    if part.outcome == "interrupted":
        return None
    output = part.model_response_str(wrap_if_error=False)
    status = "completed" if part.outcome == "success" else "failed"
    return {"type": "function_call_output", "call_id": part.tool_call_id, "output": output, "status": status}
