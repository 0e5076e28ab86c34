"""Which sort of thing a REF names."""

import os

from compactor.cli.inputs import is_snapshot_file


def is_transcript(ref: str | None) -> bool:
    return ref == "-" or (ref is not None and os.path.exists(ref) and not is_snapshot_file(ref))
