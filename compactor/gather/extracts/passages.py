"""A message or a call as a policy's patterns see it: bounded, and redacted before anything is taken from it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from compactor.gather.calls import ToolUse
from compactor.gather.extracts.data import leaves, parsed, values_at, written
from compactor.gather.extracts.keys import MISSING, digest_of, subject_of
from compactor.gather.extracts.outcomes import Outcome, is_read_of_a_record, outcome_of
from compactor.text.redact import Redactor
from compactor.text.sentences import sentences
from compactor.text.strings import head

_LONGEST = 20_000


class Text(Struct, dict=True):
    raw: str
    redact: Redactor
    name: str = ""  # its key, where it is a value in a call

    @cached_property
    def clean(self) -> str:
        return written(self.name, self.raw, self.redact)

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for paragraph in self.clean.split("\n\n") for sentence in sentences(paragraph)]


class TextPassage:
    def __init__(self, source: Literal["user", "agent"], line: int, text: str, redact: Redactor) -> None:
        self.source, self.line = source, line
        self._text = Text(head(text, _LONGEST), redact)

    def texts(self, paths: list[str]) -> Iterator[Text]:
        yield self._text


class CallPassage:
    source: Literal["tool"] = "tool"

    def __init__(self, use: ToolUse, redact: Redactor) -> None:
        self.use, self.line, self.redact = use, use.call.line, redact

    @cached_property
    def result(self) -> Any:
        return parsed(self.use.result.text) if self.use.result else None

    @cached_property
    def outcome(self) -> Outcome:
        outcome = outcome_of(self.use, self.result)
        return Outcome("done") if outcome.status != "done" and is_read_of_a_record(self.use, self.result) else outcome

    def meets(self, conditions: dict[str, Any]) -> bool:
        for path, wanted in conditions.items():
            choices = set(map(digest_of, wanted if isinstance(wanted, list) else [wanted]))
            if choices.isdisjoint(map(digest_of, self.plain_values(path))):
                return False
        return True

    def subject(self, key: list[str]) -> str:
        parts = [self.plain_values(path) for path in key]
        return subject_of(value for part in parts for value in part) if all(parts) else MISSING

    def plain_values(self, path: str) -> list[str]:
        return [text for _, value in self.values([path]) for _, text in leaves(value)]

    def values(self, paths: list[str]) -> Iterator[tuple[str, Any]]:
        for path in paths:
            root, *steps = path.split(".")
            if root == "result":
                yield from values_at(self.result, steps, root)
            else:  # each host has its own name and shape for a shell's script
                command = {"command": self.use.call.command} if self.use.call.command else {}
                yield from values_at(self.use.call.arguments | command, steps, root)

    def texts(self, paths: list[str]) -> Iterator[Text]:
        for name, value in self.values(paths or ["arguments", "result"]):
            yield from (Text(head(text, _LONGEST), self.redact, key) for key, text in leaves(value, name))


Passage = TextPassage | CallPassage
