"""Finding undone turns in a transcript whose records form a tree."""

from dataclasses import dataclass, field

from compactor.transcript.protocol import Rewind


@dataclass
class RecordTree:
    lines: dict[str, int] = field(default_factory=dict)  # by record id
    last_prompt: int = 0  # its line

    def knows(self, record_id: str) -> bool:
        return record_id in self.lines

    def add(self, line: int, record_id: str, parent_id: str, is_prompt: bool) -> Rewind | None:
        """Note a record. A prompt whose parent comes before the previous prompt shows that the user went back."""
        parent_line = self.lines.get(parent_id) if parent_id else 0
        self.lines[record_id] = line
        if not is_prompt:
            return None
        previous, self.last_prompt = self.last_prompt, line
        return Rewind(line, parent_line) if parent_line and parent_line < previous else None

    def add_leaf(self, line: int, record_id: str, parent_id: str) -> Rewind | None:
        """Like `add`, for formats in which each record's parent is the one before it unless the user went back."""
        starts_over = not parent_id and self.last_prompt > 0
        rewind = self.add(line, record_id, parent_id, is_prompt=True)
        return Rewind(line, 0) if starts_over else rewind
