"""Facts that were wrongly gathered. They come from one person's sessions, so the list is not the team's to commit."""

import os
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import Field

from compactor.core.facts import SPOKEN_KINDS, Fact
from compactor.core.snapshot import FactReport, Snapshot
from compactor.project.toml_files import Table, parse
from compactor.system.files import make_private_folder, read_text, write_atomically
from compactor.system.folders import state_folder
from compactor.system.locks import locked
from compactor.text.sentences import SKIP, sentences

_SHORTEST_SENTENCE = 20  # characters; a shorter one, such as "Thanks.", says nothing of the fact
_LONGEST_RUN = 8  # sentences


class _Entry(Table):
    """Hashes only, since this outlives the retention of the snapshot that held the words."""

    id: str
    kind: str
    words: str  # a fact has an entry for its whole text, and one for each sentence
    transcript: str = ""


class _Forgotten(Table):
    format: Literal[1]
    fact: list[_Entry] = Field(default_factory=list)


def list_path(root: Path) -> Path:
    return state_folder() / "forgotten" / f"{_digest(str(root))}.toml"


def forget(root: Path, fact: FactReport, transcript: str) -> None:
    text = fact.whole_text
    quotes = [text, *_sentences_of(text)] if fact.owner in ("user", "agent") else [text]
    added = [
        _Entry(id=fact.id, kind=fact.kind, words=_digest(f"{fact.owner} {quote}"), transcript=_digest(transcript))
        for quote in quotes
    ]
    with locked(make_private_folder(list_path(root).parent)):
        _save(root, list(dict.fromkeys([*_entries(root), *added])))


def forgotten_kinds(root: Path) -> dict[str, str]:
    """Each forgotten fact's kind, by its id."""
    return {entry.id: entry.kind for entry in _entries(root)}


def undo_forget(root: Path, fact_id: str) -> None:
    with locked(make_private_folder(list_path(root).parent)):
        _save(root, [entry for entry in _entries(root) if entry.id != fact_id])


def retire_forgotten(facts: list[Fact], root: Path, transcript: str) -> list[Fact]:
    entries = _entries(root)

    def checked(fact: Fact) -> Fact:
        entry = _entry_for(fact, _possible_quotes(fact.text, fact.message), entries, transcript)
        return replace(fact, retired=f"forgotten; `compactor forget --undo {entry.id}` restores it") if entry else fact

    return [checked(fact) for fact in facts] if entries else facts


def without_forgotten(snapshot: Snapshot, root: Path) -> list[FactReport]:
    """For a snapshot that may have been stored before one of its facts was forgotten."""
    entries, transcript = _entries(root), snapshot.transcript
    return [
        fact for fact in snapshot.facts if not _entry_for(fact, _possible_quotes(fact.whole_text), entries, transcript)
    ]


def _entry_for(fact: Fact | FactReport, quotes: set[str], entries: list[_Entry], transcript: str) -> _Entry | None:
    """An id follows a fact whose wording changes, but in another session it can mean another fact."""
    words, source = {_digest(f"{fact.owner} {quote}") for quote in quotes}, _digest(transcript)
    for entry in entries:
        has_its_words = entry.words in words and fact.kind in (entry.kind, *SPOKEN_KINDS)
        if has_its_words or (entry.id, entry.transcript) == (fact.id, source):
            return entry
    return None


def _possible_quotes(text: str, message: str = "") -> set[str]:
    """How these words may have been quoted: whole, by sentence, or with their neighbours."""
    own = _sentences_of(text)
    said = [sentence for paragraph in message.split("\n\n") for sentence in sentences(paragraph)]
    quotes = {text, *own}
    for at in (at for at, sentence in enumerate(said) if sentence in own):
        for start in range(max(0, at - _LONGEST_RUN), at + 1):
            for end in range(at + 1, start + _LONGEST_RUN + 1):
                quotes |= {" ".join(said[start:end]), SKIP.join(said[start:end])}
    return quotes


def _sentences_of(text: str) -> list[str]:
    parts = (sentence for part in text.strip("… ").split(SKIP) for sentence in sentences(part))
    return [sentence for sentence in parts if len(sentence) >= _SHORTEST_SENTENCE]


def _entries(root: Path) -> list[_Entry]:
    path = list_path(root)
    return parse(read_text(path), path, _Forgotten).fact if os.path.exists(path) else []


def _save(root: Path, entries: list[_Entry]) -> None:
    import tomli_w

    table = {"format": 1, "fact": [entry.model_dump() for entry in entries]}
    write_atomically(list_path(root), tomli_w.dumps(table).encode())


def _digest(text: str) -> str:
    return sha256(ascii(text).encode()).hexdigest()[:24]
