"""Qwen Code's chat log: an envelope like Claude Code's around messages like Gemini CLI's."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Brief, Channel, Event, UserText
from compactor.hosts.qwen_code.tools import notification, tool_result
from compactor.transcript.fields import as_dict, dicts_in, string, text_of, texts_of
from compactor.transcript.gemini_text import REFERENCED_FILES
from compactor.transcript.protocol import Output, Record, Rewind
from compactor.transcript.reader_state import Settings
from compactor.transcript.record_tree import RecordTree
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import compaction, user_words

_CHANNELS: dict[str, Channel] = {"": "prompt", "mid_turn_user_message": "queued"}  # by subtype
_HOOK_CONTEXT = "<qwen:"


@dataclass
class Reader:
    checkpoint: str = ""
    is_briefed: bool = False  # in a subagent's log
    unanswered: int = 0  # the user's messages since the model last spoke
    settings: Settings = field(default_factory=Settings)
    tree: RecordTree = field(default_factory=RecordTree)

    @staticmethod
    def recognises(record: Record) -> bool:
        return "parentUuid" in record and ("systemPayload" in record or "parts" in as_dict(record.get("message")))

    def read(self, line: int, record: Record) -> Iterator[Output]:
        kind, uuid, parent = record.get("type"), string(record.get("uuid")), string(record.get("parentUuid"))
        self.tree.add(line, uuid)
        if kind == "system":
            yield from self._system(line, record, parent)
            return
        self.checkpoint = uuid
        yield from self.settings.change(line, "cwd", record.get("cwd"))
        yield from self.settings.change(line, "branch", record.get("gitBranch"))
        parts = dicts_in(as_dict(record.get("message")).get("parts"))
        if kind == "user":
            events = list(self._user(line, record, parts))
            self.unanswered += sum(isinstance(event, UserText) for event in events)
            yield from events
        elif kind == "assistant":
            self.unanswered = 0
            yield from _assistant(line, parts, string(record.get("timestamp")))
        elif kind == "tool_result":
            yield from tool_result(line, record, parts)

    def _system(self, line: int, record: Record, parent: str) -> Iterator[Output]:
        match record.get("subtype"):
            case "chat_compression":
                history = dicts_in(as_dict(record.get("systemPayload")).get("compressedHistory"))
                # A prompt that sets off a compaction is logged before it, but joins the history only afterwards.
                yield from compaction(line, text_of(history[0].get("parts")) if history else "", self.unanswered)
            case "rewind" if not parent:
                yield Rewind(line, 0)
            case "rewind" if self.tree.knows(parent):
                yield Rewind(line, self.tree.lines[parent])

    def _user(self, line: int, record: Record, parts: list[Record]) -> Iterator[Event]:
        sent = "\n".join(text for text in texts_of(parts) if not text.lstrip().startswith(_HOOK_CONTEXT))
        channel = _CHANNELS.get(string(record.get("subtype")))
        if record.get("isSidechain"):
            yield Aside(line, sent) if self.is_briefed else Brief(line, sent)
            self.is_briefed = True
        elif channel and record.get("provenance", "real_user") == "real_user":
            typed = string(as_dict(record.get("systemPayload")).get("displayText")) or sent
            yield from user_words(line, typed.partition(REFERENCED_FILES)[0], channel, id=self.checkpoint)
        elif "<task-notification>" in sent:
            yield from notification(line, sent)
        else:
            yield Aside(line, sent)


def _assistant(line: int, parts: list[Record], time: str) -> Iterator[Event]:
    if text := text_of([part for part in parts if not part.get("thought")]):
        yield AgentText(line, text)
    for part in parts:
        if call := as_dict(part.get("functionCall")):
            yield describe_call(line, call.get("id"), call.get("name"), call.get("args"), time)
