"""Finding undone turns in a transcript whose records form a tree."""

from dataclasses import dataclass, field

from compactor.transcript.protocol import Rewind


@dataclass
class RecordTree:
    lines: dict[str, int] = field(default_factory=dict)  # by record id
    last_prompt: int = 0  # its line

    def knows(self, record_id: str) -> bool:
        return record_id in self.lines

    def add(self, line: int, record_id: str) -> None:
        self.lines[record_id] = line

    def add_prompt(self, line: int, record_id: str, parent_id: str) -> Rewind | None:
        """A prompt whose parent comes before the previous prompt shows that the user went back."""
        parent_line = self.lines.get(parent_id) if parent_id else 0
        self.lines[record_id] = line
        previous, self.last_prompt = self.last_prompt, line
        return Rewind(line, parent_line) if parent_line and parent_line < previous else None

    def add_leaf(self, line: int, record_id: str, parent_id: str) -> Rewind | None:
        """For formats in which each record's parent is the one before it, unless the user went back."""
        starts_over = not parent_id and self.last_prompt > 0
        rewind = self.add_prompt(line, record_id, parent_id)
        return Rewind(line, 0) if starts_over else rewind
