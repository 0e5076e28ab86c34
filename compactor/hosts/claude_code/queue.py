"""Messages typed mid-turn, in the versions that log them only as operations on a queue."""

from dataclasses import dataclass, field

from compactor.transcript.fields import version_numbers
from compactor.transcript.reader_state import PendingText

_LAST_WITHOUT_ATTACHMENTS = (2, 1, 99)  # 2.1.49 writes none and 2.1.119 does; between them, repeats are dropped


@dataclass
class Queue:
    version: str = ""
    is_only_copy: bool = False
    waiting: PendingText = field(default_factory=PendingText)  # by line

    def note_version(self, version: str) -> None:
        if version == self.version:
            return
        self.version = version[:20]
        self.is_only_copy = (0,) < version_numbers(self.version) <= _LAST_WITHOUT_ATTACHMENTS

    def delivered(self, line: int, operation: str, text: str) -> tuple[int, str] | None:
        """The line and text of the message that this operation hands to the running turn, if any."""
        first = next(iter(self.waiting.keys), "")
        if operation == "enqueue" and not text.startswith(("<task-notification>", '{"task')):
            self.waiting.put(str(line), text)
        elif operation == "remove" and first:
            text = self.waiting.take(first)
            return None if text.startswith("/") else (int(first), text)
        elif operation == "dequeue":  # it becomes a prompt, with a record of its own
            self.waiting.drop(first)
        elif operation.startswith("pop"):  # the user took the queue back to edit it
            self.waiting = PendingText()
        return None
