"""LangChain and LangGraph: middleware around the one that summarises.

The snapshot rides in the metadata of the history's first message, so it goes wherever the history goes: into a
checkpoint, down a fork, or back to the caller. It becomes a message of its own only on the way to the model.
"""

from asyncio import to_thread
from collections.abc import Awaitable, Callable, Iterator, Sequence
from copy import copy
from typing import Any, Unpack

from compactor.core.errors import CompactorError
from compactor.core.faults import tolerating
from compactor.core.snapshot import Snapshot
from compactor.gather.lists import LISTS_REQUEST
from compactor.integrations.extras import needs
from compactor.integrations.history import METADATA_KEY, HistoryItem, Summary, from_metadata, to_metadata, user_turns
from compactor.integrations.integration import Integration, Name, Options, Run

with needs("langchain"):
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        ModelRequest,
        ModelResponse,
        SummarizationMiddleware,
    )
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage, trim_messages
    from langgraph.runtime import Runtime

Update = dict[str, Any] | None


class CompactorMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Takes the summariser's place in the list of middleware.

        create_agent(model, tools, middleware=[CompactorMiddleware(SummarizationMiddleware(...), policy="support")])

    `session_id` defaults to the run's `thread_id`. It and `scope` may be functions of the `Runtime`.
    """

    def __init__(
        self,
        summarizer: SummarizationMiddleware[Any, Any],
        *,
        session_id: Name | None = None,
        **options: Unpack[Options],
    ) -> None:
        _refuse_other_hooks(summarizer)
        self._summarizer = _asking_for_lists(summarizer)
        self._integration = Integration("langchain", session_id, **options)

    def before_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> Update:
        """A history that carries no snapshot takes up the session's stored one."""
        messages = state["messages"]
        if messages and not _carrier(messages) and (stored := self._integration.stored(_run(runtime))):
            return {"messages": [_carrying(messages[0], stored)]}
        return None

    async def abefore_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> Update:
        return await to_thread(self.before_agent, state, runtime) if self._integration.store else None

    def before_model(self, state: AgentState[Any], runtime: Runtime[Any]) -> Update:
        update = self._summarizer.before_model(state, runtime)
        return update and self._with_snapshot(update, state["messages"], runtime)

    async def abefore_model(self, state: AgentState[Any], runtime: Runtime[Any]) -> Update:
        update = await self._summarizer.abefore_model(state, runtime)
        return update and await to_thread(self._with_snapshot, update, state["messages"], runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(_injected(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(_injected(request))

    def _with_snapshot(self, update: dict[str, Any], history: Sequence[AnyMessage], runtime: Runtime[Any]) -> Update:
        if not any(map(_is_summary, update.get("messages", ()))):
            return update
        summary = None
        with tolerating("its lists are not read"):
            summary = self._summary(update["messages"], history)
        snapshot = self._integration.compact(_run(runtime), _history_items(history), _carried(history), summary)
        messages = [_carrying(message, snapshot if _is_summary(message) else None) for message in update["messages"]]
        return update | {"messages": messages}

    def _summary(self, after: Sequence[AnyMessage], before: Sequence[AnyMessage]) -> Summary:
        """The summariser reads neither the kept tail nor, by default, more than the end of what it replaces."""
        kept_ids = {message.id for message in after}
        kept = [message for message in before if message.id in kept_ids]
        read: Sequence[Any] = [message for message in before if message.id not in kept_ids]
        if limit := self._summarizer.trim_tokens_to_summarize:
            read = trim_messages(read, max_tokens=limit, token_counter=self._summarizer.token_counter, strategy="last")
        text = next(filter(_is_summary, after)).text
        return Summary(text, user_turns(_history_items(kept)), user_turns(_history_items(read)))


def _refuse_other_hooks(summarizer: object) -> None:
    """Only its `before_model` is called, so one that works elsewhere would silently stop summarising."""
    hooks = ("before_model", "abefore_model")
    if all(getattr(type(summarizer), hook, None) is getattr(AgentMiddleware, hook) for hook in hooks):
        raise CompactorError(
            f"summarizer: {type(summarizer).__module__}'s middleware does not summarise in before_model; "
            "wrap langchain.agents.middleware.SummarizationMiddleware instead"
        )


def _asking_for_lists(summarizer: SummarizationMiddleware[Any, Any]) -> SummarizationMiddleware[Any, Any]:
    """A copy, since other agents may use the caller's own."""
    if not hasattr(summarizer, "summary_prompt"):
        return summarizer
    asking = copy(summarizer)
    asking.summary_prompt += f"\n\n{LISTS_REQUEST}"
    return asking


def _run(runtime: Runtime[Any]) -> Run:
    """An agent that a tool runs inherits its caller's thread. Only the namespace tells them apart."""
    if not (info := runtime.execution_info):
        return Run(None, runtime)
    callers = (step.removeprefix("tools:") for step in info.checkpoint_ns.split("|") if step.startswith("tools:"))
    return Run(info.thread_id, runtime, run_id="-".join(callers))


def _is_summary(message: AnyMessage) -> bool:
    return message.additional_kwargs.get("lc_source") == "summarization"


def _carrier(messages: Sequence[AnyMessage]) -> AnyMessage | None:
    return next((message for message in messages if METADATA_KEY in message.additional_kwargs), None)


def _carried(messages: Sequence[AnyMessage]) -> Snapshot | None:
    carrier = _carrier(messages)
    return from_metadata(carrier.additional_kwargs) if carrier else None


def _carrying(message: AnyMessage, snapshot: Snapshot | None) -> AnyMessage:
    if snapshot is None and METADATA_KEY not in message.additional_kwargs:
        return message
    others = {key: value for key, value in message.additional_kwargs.items() if key != METADATA_KEY}
    return message.model_copy(update={"additional_kwargs": others | (to_metadata(snapshot) if snapshot else {})})


def _injected(request: ModelRequest[Any]) -> ModelRequest[Any]:
    """The snapshot follows the summary and any system messages, where no tool call is waiting for its result."""
    snapshot = _carried(request.state.get("messages", ()))
    if snapshot is None:
        return request
    messages = [_carrying(message, None) for message in request.messages]
    opening = (not (_is_summary(m) or m.type in ("system", "tool")) for m in messages)
    start = next((index for index, is_past in enumerate(opening) if is_past), len(messages))
    if snapshot.text:
        messages.insert(start, HumanMessage(snapshot.text))
    return request.override(messages=messages)


def _history_items(history: Sequence[AnyMessage]) -> Iterator[HistoryItem]:
    for message in history:
        record: dict[str, Any] | None = None
        if isinstance(message, HumanMessage) and not _is_summary(message):
            record = {"role": "user", "content": message.text}
        elif isinstance(message, AIMessage):
            record = {"role": "assistant", "content": message.text, "tool_calls": message.tool_calls}
        elif isinstance(message, ToolMessage) and message.tool_call_id:
            record = {"role": "tool", "content": message.content, "tool_call_id": message.tool_call_id}
            record["status"] = message.status
        yield HistoryItem(message.id or "", record)
