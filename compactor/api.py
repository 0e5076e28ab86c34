"""The library's `snapshot`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from compactor.core.arguments import checked_path
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.hosts import READERS
from compactor.judge.running import function_judge
from compactor.pipeline import Destination
from compactor.policy.load import PolicyChoice, given_policy
from compactor.session import snapshot_after
from compactor.system.folders import work_tree
from compactor.transcript.transcript import Source


def snapshot(
    source: str | os.PathLike[str] | Sequence[Any],
    *,
    policy: PolicyChoice = "coding",
    budget: int | str | None = None,
    root: str | os.PathLike[str] | None = None,
    previous: Snapshot | None = None,
    judge: Callable[[str], str] | None = None,
) -> Snapshot:
    """Snapshot a conversation. Nothing is stored, and no argument is changed.

    Args:
        source: A transcript's path, or OpenAI chat, OpenAI Responses or Anthropic messages, as dicts or SDK objects.
        policy: A built-in policy's name, a path, or a dict with the keys of a policy file.
        budget: Tokens, such as 600, or bytes, such as "2kb". The default is the policy's.
        root: A work tree to take pinned rules from and to check files against.
        previous: The snapshot of the messages that came before these.
        judge: A function from a prompt to a model's answer, which is asked which of the user's words last.

    Raises:
        CompactorError: An argument cannot be used. A broken invariant or limit is none; see `Snapshot.broken`.
    """
    chosen = given_policy(policy, budget)
    destination = Destination(
        work_tree(None if root is None else checked_path("root", root, "a folder")), judge=function_judge(judge)
    )
    return snapshot_after(previous, _checked(source), READERS, chosen, destination)


def _checked(source: object) -> Source:
    if isinstance(source, str | os.PathLike):
        return Path(checked_path("source", source, "a transcript's path or a list of messages"))
    if not isinstance(source, Sequence):
        raise CompactorError(f"source: expected a path or a list of messages, got {type(source).__name__}")
    return source
