"""OpenAI Agents SDK: the compacting session takes the snapshot, and an input filter inserts it."""

from asyncio import Lock, to_thread
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Unpack

from compactor.core.snapshot import Snapshot
from compactor.integrations.extras import needs
from compactor.integrations.history import HistoryItem
from compactor.integrations.integration import BrokenInvariantError, Integration, Options, Run
from compactor.store.protocol import digest
from compactor.transcript.messages import Reader

with needs("openai-agents"):
    from agents import OpenAIResponsesCompactionSession, RunContextWrapper, Session
    from agents.memory import OpenAIResponsesCompactionArgs
    from agents.run import CallModelData, ModelInputData

_ALL = 2**31 - 1  # a limit that overrides the session's own


class CompactorSession(OpenAIResponsesCompactionSession):
    """An `OpenAIResponsesCompactionSession` that takes compactor's options beside its own.

        session = CompactorSession("ticket-7", SQLiteSession("ticket-7"), policy="support")
        await Runner.run(agent, text, session=session, run_config=RunConfig(call_model_input_filter=session.inject))

    The SDK's items have no room for our state. It lives in this object and, to outlive it, in the `store`.
    """

    def __init__(
        self,
        session_id: str,
        underlying_session: Session,
        *,
        client: Any = None,
        model: str | None = None,
        compaction_mode: str | None = None,
        should_trigger_compaction: Callable[[dict[str, Any]], bool] | None = None,
        max_rollback_items: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        own: dict[str, Any] = {
            "client": client,
            "model": model,
            "compaction_mode": compaction_mode,
            "should_trigger_compaction": should_trigger_compaction,
            "max_rollback_items": max_rollback_items,
        }
        super().__init__(session_id, underlying_session, **{name: v for name, v in own.items() if v is not None})
        self._integration = Integration("openai-agents", **options)
        self._run = Run(session_id, self)
        self._snapshot: Snapshot | None = None
        self._synced_at: str | None = None  # the compaction item that `_snapshot` goes with; "" before any
        self._compacting = Lock()

    async def run_compaction(
        self, args: OpenAIResponsesCompactionArgs | None = None, *, wrapper: RunContextWrapper[Any] | None = None
    ) -> None:
        """Only here is the whole history in view: the filter never sees a run's final answer before it is compacted."""
        args = args or {}
        async with self._compacting:
            if not (args.get("force") or await self._is_due(args, wrapper)):
                return
            before = await self.underlying_session.get_items(_ALL)
            await super().run_compaction({**args, "force": True}, wrapper=wrapper)
            _, compaction = _last_compaction(await self.underlying_session.get_items(_ALL))
            if compaction and compaction != _last_compaction(before)[1]:
                await to_thread(self._catch_up, before)
                await to_thread(self._compact, before, compaction)

    async def _is_due(self, args: OpenAIResponsesCompactionArgs, wrapper: RunContextWrapper[Any] | None) -> bool:
        """The SDK asks its trigger after every turn. A yes is held back, so that the history is read only then."""
        trigger, answers = self.should_trigger_compaction, []

        def note_answer(context: dict[str, Any]) -> bool:
            answers.append(trigger(context))
            return False

        self.should_trigger_compaction = note_answer
        try:
            await super().run_compaction(args, wrapper=wrapper)
        finally:
            self.should_trigger_compaction = trigger
        return any(answers)

    async def inject(self, data: CallModelData[Any]) -> ModelInputData:
        """The `call_model_input_filter`. It only inserts, since an edited item would stop automatic compaction."""
        items = list(data.model_data.input)
        end, compaction = _last_compaction(items)
        if compaction != self._synced_at or (self._snapshot and not compaction):
            held = await self.underlying_session.get_items(_ALL)
            # An agent that is used as a tool inherits its caller's filter, but shares no item with its session.
            if held and _fingerprints(held).isdisjoint(_fingerprints(items)):
                return data.model_data
            # An input that is limited to the latest items hides the compaction item, which the session still holds.
            history = items if compaction else held
            if _last_compaction(history)[1] != self._synced_at:
                await to_thread(self._catch_up, history)
        if self._snapshot and self._snapshot.text:
            items.insert(_place_after_open_calls(items, end), {"role": "user", "content": self._snapshot.text})
        return ModelInputData(input=items, instructions=data.model_data.instructions)

    async def clear_session(self) -> None:
        await super().clear_session()
        self._snapshot = self._synced_at = None
        await to_thread(self._integration.clear, self._run)

    def _catch_up(self, items: Sequence[Any]) -> None:
        """After a compaction by another worker or the server. With no stored snapshot, only `items` can be read."""
        end, compaction = _last_compaction(items)
        was_cleared = self._synced_at and not compaction
        known = filter(None, [self._integration.stored(self._run), None if was_cleared else self._snapshot])
        self._snapshot = max(known, key=lambda snapshot: snapshot.compaction, default=None)
        if compaction and not (self._snapshot and self._snapshot.checkpoint_id == compaction):
            self._compact(items[:end], compaction)
        self._synced_at = compaction

    def _compact(self, items: Sequence[Any], compaction: str) -> None:
        self._synced_at = compaction
        try:
            self._snapshot = self._integration.compact(
                self._run, [*_history_items(items), HistoryItem(compaction, None)], self._snapshot
            )
        except BrokenInvariantError as error:
            self._snapshot = error.snapshot  # the items are gone, whether or not the caller goes on
            raise


def _history_items(items: Sequence[Any]) -> Iterator[HistoryItem]:
    for item in items:
        if compaction := _compaction_id(item):
            yield HistoryItem(compaction, None)
        elif isinstance(item, dict) and Reader.recognises(item):
            yield HistoryItem("", item)


def _compaction_id(item: Any) -> str:
    """Only compaction items need an id. Their own may be stripped, so their content is used."""
    if isinstance(item, dict) and item.get("type") == "compaction":
        return digest(str(item.get("encrypted_content")))
    return ""


def _fingerprints(items: Sequence[Any]) -> set[str]:
    """What stays the same of each item between the session and the model's input."""
    tables = (item for item in items if isinstance(item, dict))
    return {
        str(part) for item in tables if (part := item.get("call_id") or _compaction_id(item) or item.get("content"))
    }


def _last_compaction(items: Sequence[Any]) -> tuple[int, str]:
    """The index after the last compaction item, and its id."""
    ends = ((index + 1, _compaction_id(items[index])) for index in reversed(range(len(items))))
    return next((found for found in ends if found[1]), (0, ""))


def _place_after_open_calls(items: Sequence[Any], index: int) -> int:
    """The first place from `index` on that no tool call's result still follows."""
    last_use = {item.get("call_id"): at for at, item in enumerate(items) if isinstance(item, dict)}
    for at, item in enumerate(items):
        if at < index and isinstance(item, dict) and item.get("call_id"):
            index = max(index, last_use[item["call_id"]] + 1)
    return index
