"""The library's one function."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from compactor.flow import Occasion, take_snapshot
from compactor.model import Snapshot
from compactor.policy.load import load_policy
from compactor.reading.transcript import Transcript


def snapshot(
    source: str | os.PathLike[str] | Sequence[Any],
    *,
    policy: str | os.PathLike[str] = "coding",
    budget: int | str | None = None,
    root: str | os.PathLike[str] | None = None,
) -> Snapshot:
    """Snapshot a transcript file or a list of records. Nothing is stored."""
    if isinstance(source, os.PathLike):
        source = os.fspath(source)
    transcript = Transcript(Path(source) if isinstance(source, str) else source)
    occasion = Occasion(root=Path(root).resolve() if root else None)
    return take_snapshot(transcript, load_policy(policy).with_budget(budget), occasion)[0]
