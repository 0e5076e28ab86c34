"""pi's session: a tree of entries, from its file or as the live branch in memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Event, Injected, Setting, ToolResult
from compactor.core.marker import split_snapshot
from compactor.transcript.fields import as_dict, blocks_of, dicts_in, string, text_of, texts_of
from compactor.transcript.protocol import Output, Record, Skipped
from compactor.transcript.reader_state import Settings
from compactor.transcript.record_tree import RecordTree
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import compaction, user_words

_ENTRIES = ("message", "compaction", "custom", "custom_message", "model_change", "thinking_level_change")
_ENDING = re.compile(r"\s*Command (?:exited with code (-?\d{1,10})|aborted|timed out after [\d.]+ seconds)")
_SKILL = re.compile(r'<skill name="([^"\n]{1,100})"')


@dataclass
class Reader:
    checkpoint: str = ""
    is_working: bool = False  # the last reply called a tool, so a message now is steering
    settings: Settings = field(default_factory=Settings)
    tree: RecordTree = field(default_factory=RecordTree)

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind == "session":
            return "cwd" in record
        return kind in _ENTRIES and ("parentId" in record or "role" in as_dict(record.get("message")))

    def read(self, line: int, record: Record) -> Iterator[Output]:
        kind, entry_id = record.get("type"), string(record.get("id"))
        if entry_id and "parentId" in record:
            if rewind := self.tree.add_leaf(line, entry_id, string(record["parentId"])):
                yield rewind
            if kind != "custom":
                self.checkpoint = entry_id
        if kind == "session":
            yield from self.settings.change(line, "cwd", record.get("cwd"))
        elif kind == "message":
            yield from self._message(line, as_dict(record.get("message")), entry_id, string(record.get("timestamp")))
        elif kind == "compaction":
            yield from compaction(line, string(record.get("summary")))
        elif kind in ("custom", "custom_message"):
            text = string(as_dict(record.get("data")).get("text")) or text_of(record.get("content"))
            if split_snapshot(text)[1]:
                yield Injected(line)

    def _message(self, line: int, message: Record, entry_id: str, time: str) -> Iterator[Event | Skipped]:
        role, content = message.get("role"), message.get("content")
        if role == "user":
            if skill := _SKILL.match(text_of(content)):
                yield Setting(line, "skill", skill[1])
            yield from user_words(line, texts_of(content), "queued" if self.is_working else "prompt", id=entry_id)
        elif role == "assistant":
            if text := text_of(content):
                yield AgentText(line, text)
            was_cut = message.get("stopReason") in ("aborted", "error")  # its calls are never run
            blocks = [] if was_cut else blocks_of(content, "toolCall")
            self.is_working = bool(blocks)
            for block in blocks:
                yield describe_call(line, block.get("id"), block.get("name"), block.get("arguments"), time)
        elif role == "toolResult":
            yield from _nested_calls(line, as_dict(message.get("nestedCalls")), time)
            yield _result(line, message, time)
        elif role == "bashExecution":
            yield Aside(line, f"{string(message.get('command'))}\n{string(message.get('output'))}")


def _nested_calls(line: int, nested: Record, time: str) -> Iterator[Event | Skipped]:
    """The calls that a script made. pi keeps no output of theirs, but for the start of an error."""
    for call in dicts_in(nested.get("calls")):
        yield describe_call(line, call.get("id"), call.get("name"), call.get("arguments"), time)
        ending = {"toolCallId": call.get("id"), "toolName": call.get("name"), "content": call.get("error")}
        result = _result(line, ending | {"isError": call.get("status") == "error"}, time)
        if call.get("status") not in ("ok", "error"):
            result.outcome = "interrupted"
        yield result
    if nested.get("complete") is False:
        yield Skipped(line, "a script's calls that pi did not record in full")


def _result(line: int, message: Record, time: str) -> ToolResult:
    text = text_of(message.get("content"))
    result = ToolResult(line, string(message.get("toolCallId")), text, time=time)
    output, _, last = text.rpartition("\n")
    # Early versions did not set `isError` for a command that failed.
    if message.get("toolName") == "bash" and (ending := _ENDING.fullmatch(last)):
        result.text, result.exit_code = output.rstrip(), int(ending[1]) if ending[1] else None
        result.outcome = "error" if ending[1] else "interrupted"
    elif text.startswith(("Skipped due to queued", "Operation aborted")):
        result.outcome = "interrupted"
    elif message.get("isError"):
        result.outcome = "error"
    if result.text == "(no output)":
        result.text = ""
    return result
