"""Finding undone turns in a transcript whose records form a tree."""

from dataclasses import dataclass, field

from compactor.transcript.protocol import Rewind

_KEPT_BETWEEN_READS = 256


@dataclass
class Lineage:
    lines: dict[str, int] = field(default_factory=dict)
    last_prompt: int = 0
    trimmed: bool = False

    def knows(self, record_id: str) -> bool:
        return record_id in self.lines

    def add(self, line: int, record_id: str, parent_id: str, is_prompt: bool) -> Rewind | None:
        """Note a record. A prompt that hangs above the previous prompt has undone that one."""
        parent_line = self.lines.get(parent_id) if parent_id else 0
        self.lines[record_id] = line
        if self.trimmed and (parent_line is None or (is_prompt and not parent_id)):
            return Rewind(line, 0)  # only a read from the start can tell, and any rewind forces one
        if not is_prompt:
            return None
        previous, self.last_prompt = self.last_prompt, line
        return Rewind(line, parent_line) if parent_line and parent_line < previous else None

    def add_leaf(self, line: int, record_id: str, parent_id: str) -> Rewind | None:
        """The same where every record hangs from the one before it, unless the user went back."""
        starts_over = not parent_id and self.last_prompt > 0
        rewind = self.add(line, record_id, parent_id, is_prompt=True)
        return Rewind(line, 0) if starts_over else rewind

    def trim(self) -> None:
        if len(self.lines) > _KEPT_BETWEEN_READS:
            self.lines = dict(list(self.lines.items())[-_KEPT_BETWEEN_READS:])
            self.trimmed = True
