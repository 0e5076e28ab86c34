"""Facts that were wrongly gathered. They come from one person's sessions, so the list is not the team's to commit."""

import os
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import Field

from compactor.core.facts import Fact
from compactor.core.snapshot import FactReport, Snapshot
from compactor.project.documents import FORMAT, Table, parse, toml_of
from compactor.system.files import make_private_folder, read_text, write_atomically
from compactor.system.folders import state_folder
from compactor.system.locks import locked

_ECHOES = ("remark", "note")  # the kinds as which the same words would come back


class _Entry(Table):
    """Hashes only, since this outlives the retention of the snapshot that held the words."""

    id: str
    kind: str
    words: str
    transcript: str = ""

    def covers(self, fact: Fact | FactReport, words: str, transcript: str) -> bool:
        """An id follows a fact whose wording changes, but in another session it can mean another fact."""
        if self.id == fact.id and self.transcript == transcript:
            return True
        return self.words == words and fact.kind in (self.kind, *_ECHOES)


class _Forgotten(Table):
    format: Literal[1]
    fact: list[_Entry] = Field(default_factory=list)


def list_path(root: Path) -> Path:
    return state_folder() / "forgotten" / f"{_digest(str(root))}.toml"


def forget(root: Path, fact: FactReport, transcript: str) -> None:
    entry = _Entry(id=fact.id, kind=fact.kind, words=_words_of(fact), transcript=_digest(transcript))
    with locked(make_private_folder(list_path(root).parent)):
        _save(root, list(dict.fromkeys([*_entries(root), entry])))


def forgotten_ids(root: Path) -> list[str]:
    return [entry.id for entry in _entries(root)]


def remember(root: Path, fact_id: str) -> None:
    """Undo `forget`."""
    with locked(make_private_folder(list_path(root).parent)):
        _save(root, [entry for entry in _entries(root) if entry.id != fact_id])


def retire_forgotten(facts: list[Fact], root: Path, transcript: str) -> list[Fact]:
    entries, source = _entries(root), _digest(transcript)

    def judged(fact: Fact) -> Fact:
        words = _digest(f"{fact.owner} {fact.text}")
        entry = next((entry for entry in entries if entry.covers(fact, words, source)), None)
        return replace(fact, retired=f"forgotten; `compactor forget --undo {entry.id}` restores it") if entry else fact

    return [judged(fact) for fact in facts] if entries else facts


def without_forgotten(snapshot: Snapshot, root: Path) -> Snapshot:
    """For a snapshot that may have been stored before one of its facts was forgotten."""
    entries, source = _entries(root), _digest(snapshot.transcript)
    kept = [fact for fact in snapshot.facts if not any(e.covers(fact, _words_of(fact), source) for e in entries)]
    return snapshot.model_copy(update={"facts": kept})


def _words_of(fact: FactReport) -> str:
    return _digest(f"{fact.owner} {fact.full_text or fact.text}")


def _entries(root: Path) -> list[_Entry]:
    path = list_path(root)
    return parse(read_text(path), _Forgotten, path).fact if os.path.exists(path) else []


def _save(root: Path, entries: list[_Entry]) -> None:
    table = {"format": FORMAT, "fact": [entry.model_dump() for entry in entries]}
    write_atomically(list_path(root), toml_of(table).encode())


def _digest(text: str) -> str:
    return sha256(ascii(text).encode()).hexdigest()[:24]
