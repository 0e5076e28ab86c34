"""OpenAI Agents SDK: the compacting session takes the snapshot, and an input filter inserts it."""

from asyncio import to_thread
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Unpack

from compactor.core.snapshot import Snapshot
from compactor.integrations.extras import needs
from compactor.integrations.history import Message
from compactor.integrations.keeper import BrokenInvariantError, Keeper, Options, Run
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
        self._keeper = Keeper("openai-agents", **options)
        self._run = Run(session_id, self)
        self._snapshot: Snapshot | None = None
        self._synced_at: str | None = None  # the compaction item that `_snapshot` goes with; "" before any

    async def run_compaction(
        self, args: OpenAIResponsesCompactionArgs | None = None, *, wrapper: RunContextWrapper[Any] | None = None
    ) -> None:
        """Only here is the whole history in view: the filter never sees a run's final answer before it is compacted."""
        before = await self.underlying_session.get_items(_ALL)
        await super().run_compaction(args, wrapper=wrapper)
        after = await self.underlying_session.get_items(_ALL)
        _, mark = _last_compaction(after)
        if mark and mark != _last_compaction(before)[1]:
            await to_thread(self._catch_up, before)
            await to_thread(self._compact, before, mark)

    async def inject(self, data: CallModelData[Any]) -> ModelInputData:
        """The `call_model_input_filter`. It only inserts, since an edited item would stop automatic compaction."""
        items = list(data.model_data.input)
        end, mark = _last_compaction(items)
        if mark != self._synced_at or (self._snapshot and not mark):
            held = await self.underlying_session.get_items(_ALL)
            if held and not _gists(held) & _gists(items):  # an agent used as a tool inherits its caller's filter
                return data.model_data
            # An input that is limited to the latest items hides the compaction item, which the session still holds.
            history = items if mark else held
            if _last_compaction(history)[1] != self._synced_at:
                await to_thread(self._catch_up, history)
        if self._snapshot and self._snapshot.text:
            items.insert(_clear_of_calls(items, end), {"role": "user", "content": self._snapshot.text})
        return ModelInputData(input=items, instructions=data.model_data.instructions)

    async def clear_session(self) -> None:
        await super().clear_session()
        self._snapshot = self._synced_at = None
        await to_thread(self._keeper.forget, self._run)

    def _catch_up(self, items: Sequence[Any]) -> None:
        """With a compaction by another worker, or by the server. At worst, what is left before it is all there is."""
        end, mark = _last_compaction(items)
        was_cleared = self._synced_at and not mark
        known = filter(None, [self._keeper.recall(self._run), None if was_cleared else self._snapshot])
        self._snapshot = max(known, key=lambda snapshot: snapshot.compaction, default=None)
        if mark and not (self._snapshot and self._snapshot.checkpoint_id == mark):
            self._compact(items[:end], mark)
        self._synced_at = mark

    def _compact(self, items: Sequence[Any], mark: str) -> None:
        self._synced_at = mark
        try:
            self._snapshot = self._keeper.compact(self._run, [*_messages(items), Message(mark, None)], self._snapshot)
        except BrokenInvariantError as error:
            self._snapshot = error.snapshot  # the items are gone, whether or not the caller goes on
            raise


def _messages(items: Sequence[Any]) -> Iterator[Message]:
    for item in items:
        if mark := _mark(item):
            yield Message(mark, None)
        elif isinstance(item, dict) and Reader.recognises(item):
            yield Message("", item)


def _mark(item: Any) -> str:
    """Only compaction items are marked. Their ids may be stripped, so their content is used."""
    if isinstance(item, dict) and item.get("type") == "compaction":
        return digest(str(item.get("encrypted_content")))
    return ""


def _gists(items: Sequence[Any]) -> set[str]:
    """What stays the same of each item between the session and the model's input."""
    tables = (item for item in items if isinstance(item, dict))
    return {str(gist) for item in tables if (gist := item.get("call_id") or _mark(item) or item.get("content"))}


def _last_compaction(items: Sequence[Any]) -> tuple[int, str]:
    """The index after the last compaction item, and its mark."""
    marked = ((index + 1, _mark(items[index])) for index in reversed(range(len(items))))
    return next((found for found in marked if found[1]), (0, ""))


def _clear_of_calls(items: Sequence[Any], index: int) -> int:
    """The first place from `index` on that no tool call's result still follows."""
    last_use = {item.get("call_id"): at for at, item in enumerate(items) if isinstance(item, dict)}
    for at, item in enumerate(items):
        if at < index and isinstance(item, dict) and item.get("call_id"):
            index = max(index, last_use[item["call_id"]] + 1)
    return index
