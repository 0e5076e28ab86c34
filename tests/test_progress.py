import os
import sys

import pytest

from compactor.cli import progress
from compactor.hosts import READERS
from compactor.testing import Conversation
from compactor.transcript.transcript import Transcript


@pytest.fixture
def transcript(project, monkeypatch):
    monkeypatch.setattr(progress, "_LONG", 0)
    return Transcript(Conversation().user("Add totals.").write(project / "session.jsonl"), READERS)


def test_a_terminal_sees_how_far_the_reading_is(transcript, monkeypatch):
    screen, terminal = pytest.importorskip("pty").openpty()
    with open(terminal, "w", encoding="utf-8") as stderr:
        monkeypatch.setattr(sys, "stderr", stderr)
        with progress.showing_progress(transcript):
            list(transcript.events())
        size = transcript.source.stat().st_size
        seen = b""
        while f"{size}/{size} bytes".encode() not in seen:
            os.set_blocking(screen, False)
            seen += os.read(screen, 10_000)
    os.close(screen)
    assert b"Reading" in seen


def test_a_pipe_sees_nothing(transcript, capsys):
    with progress.showing_progress(transcript):
        list(transcript.events())
    assert capsys.readouterr() == ("", "")
