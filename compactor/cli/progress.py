"""A progress bar on a terminal's stderr while a long transcript is read."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from compactor.transcript.transcript import Transcript

_LONG = 10 << 20  # bytes; anything shorter is read before a bar could be seen


@contextmanager
def showing_progress(transcript: Transcript) -> Iterator[None]:
    source = transcript.source
    size = os.path.getsize(source) if isinstance(source, Path) and source.is_file() else 0
    is_packed = transcript.name.endswith(".gz")  # then the whole length is unknown
    if size * (5 if is_packed else 1) < _LONG or not sys.stderr.isatty():
        yield
        return
    from rich.console import Console, RenderableType
    from rich.progress import BarColumn, DownloadColumn, Progress

    class Following(Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            for task in self.tasks:
                task.completed = transcript.position.offset
            return super().get_renderables()

    with Following("Reading", BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True) as bar:
        bar.add_task("", total=None if is_packed else size)
        yield
