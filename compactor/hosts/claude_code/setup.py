"""Where Claude Code keeps its settings and sessions."""

import os
import re
from collections.abc import Iterable
from pathlib import Path


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def sessions(folder: Path) -> Iterable[Path]:
    """The transcripts of the sessions that were started in `folder`."""
    return (config_folder() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))).glob("*.jsonl")
