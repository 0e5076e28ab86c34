"""The labelled cases. The labels are here; the transcripts are other people's, and stay in a folder of yours."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

LABELS = Path(__file__).with_name("labels")
KINDS = ("goal", "constraint", "decision", "task", "file", "failure")
WINDOW = 400


@dataclass
class Case:
    labels: dict
    transcript: Path

    @property
    def id(self):
        return self.labels["id"]


def cases(folder):
    labelled = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(LABELS.glob("*.labels.json"))]
    return [Case(c, Path(folder, f"{c['id']}.jsonl.gz")) for c in labelled]


def fold(text):
    return " ".join(text.casefold().replace("’", "'").split())


def holds(text, keys):
    """A fact is kept when one window of the text has a term from each of its key groups."""
    text = fold(text)
    groups = [[fold(term) for term in group] for group in keys]
    starts = {found.start() for group in groups for term in group for found in re.finditer(re.escape(term), text)}
    return any(all(any(term in text[at : at + WINDOW] for term in group) for group in groups) for at in starts)
