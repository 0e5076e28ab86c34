"""The labelled cases. The labels are here; the transcripts are other people's, and stay in a folder of yours."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

LABELS = Path(__file__).with_name("labels")
KINDS = ("goal", "constraint", "decision", "task", "file", "failure")
WINDOW = 400


@dataclass
class Case:
    labels: dict
    transcript: Path
    is_held_out: bool

    @property
    def id(self):
        return self.labels["id"]


def cases(folder):
    labelled = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(LABELS.glob("*.labels.json"))]
    held_out = _held_out_repositories(labelled)
    return [Case(c, Path(folder, f"{c['id']}.jsonl.gz"), c["source"]["repo"] in held_out) for c in labelled]


def _held_out_repositories(labelled):
    """In the order of their names' hashes, each that keeps a third of Claude Code's cases and of the others'."""

    def fits(repositories):
        groups = ([c for c in labelled if (c["host"] == "claude-code") == is_claude] for is_claude in (True, False))
        return all(3 * sum(c["source"]["repo"] in repositories for c in group) <= len(group) for group in groups)

    chosen = set()
    for name in sorted({c["source"]["repo"] for c in labelled}, key=lambda name: sha256(name.encode()).digest()):
        if fits(chosen | {name}):
            chosen.add(name)
    return chosen


def fold(text):
    return " ".join(text.casefold().replace("’", "'").split())


def holds(text, keys):
    """A fact is kept when one window of the text has a term from each of its key groups."""
    text = fold(text)
    groups = [[fold(term) for term in group] for group in keys]
    starts = {found.start() for group in groups for term in group for found in re.finditer(re.escape(term), text)}
    return any(all(any(term in text[at : at + WINDOW] for term in group) for group in groups) for at in starts)
