"""The library's `snapshot`, and carrying one snapshot's state into the next."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.core.events import Brief, Event, Restart, UserText
from compactor.core.snapshot import FORMAT, Snapshot
from compactor.gather.saving import dump_state, load_state
from compactor.gather.state import State
from compactor.hosts import READERS
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import load_policy
from compactor.policy.models import Policy
from compactor.system.folders import work_tree
from compactor.transcript.transcript import Source, Transcript


def snapshot(
    source: str | os.PathLike[str] | Sequence[Any],
    *,
    policy: str | os.PathLike[str] = "coding",
    budget: int | str | None = None,
    root: str | os.PathLike[str] | None = None,
    previous: Snapshot | None = None,
) -> Snapshot:
    """Snapshot a conversation. Nothing is stored, and no argument is changed.

    Args:
        source: A transcript's path, or OpenAI chat, OpenAI Responses or Anthropic messages, as dicts or SDK objects.
        policy: A built-in policy's name, or a path.
        budget: Tokens, such as 600, or bytes, such as "2kb". The default is the policy's.
        root: A work tree to take pinned rules from and to check files against.
        previous: The snapshot of the messages that came before these.

    Raises:
        CompactorError: An argument cannot be used. A broken invariant is no error; see `Snapshot.broken`.
    """
    chosen = load_policy(policy).with_budget(budget)
    return snapshot_after(previous, _checked(source), chosen, Destination(work_tree(root)))


def snapshot_after(
    previous: Snapshot | None, source: Source, policy: Policy, destination: Destination, is_delegated: bool = False
) -> Snapshot:
    """Fold `source` onto what `previous` carries, and make the result carry it all in turn."""
    state = State() if previous is None else _carried_by(previous)
    transcript = (_Delegated if is_delegated else Transcript if previous is None else _Sequel)(source, READERS)
    if not isinstance(source, Path | bytes):  # a file's lines are its own
        transcript.position.line = state.session.lines
        destination = replace(destination, earlier=previous.tree if previous else None)
    taken, state = take_snapshot(transcript, policy, destination, state)
    state.session.lines = transcript.position.line
    return taken.model_copy(update={"carried": dump_state(state, policy)})


class _Sequel(Transcript):
    """A transcript that follows another. A rewind in it undoes its own turns only."""

    def events(self) -> Iterator[Event]:
        live: list[Event] = []
        for event in super().events():
            if isinstance(event, Restart):
                live.clear()
            else:
                live.append(event)
        return iter(live)


class _Delegated(Transcript):
    """A subagent's messages. What has the user's role in them was written by the agent that called it."""

    def events(self) -> Iterator[Event]:
        return (Brief(event.line, event.text) if isinstance(event, UserText) else event for event in super().events())


def _checked(source: object) -> Source:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if not isinstance(source, Sequence):
        raise CompactorError(f"source: expected a path or a list of messages, got {type(source).__name__}")
    return source


def _carried_by(previous: object) -> State:
    if not isinstance(previous, Snapshot):
        raise CompactorError(f"previous: expected a Snapshot, got {type(previous).__name__}")
    if previous.format > FORMAT:
        raise CompactorError(f"previous: has format {previous.format}; upgrade compactor to read it")
    if not previous.carried:
        raise CompactorError("previous: carries no state; it must come from the library, with its `carried` field")
    return load_state(previous.carried)
