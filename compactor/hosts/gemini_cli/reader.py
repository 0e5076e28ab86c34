"""Gemini CLI's chat log: a list of changes, in which a message is written again each time that it grows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Brief
from compactor.hosts.gemini_cli import ACKNOWLEDGEMENT
from compactor.hosts.gemini_cli.tools import ENDINGS, tool_call, tool_result
from compactor.transcript.fields import as_dict, dicts_in, is_file_name, string, text_of, texts_of
from compactor.transcript.gemini_text import LOOP_WARNING, REFERENCED_FILES, is_host_prompt
from compactor.transcript.protocol import Include, Output, Record, Rewind
from compactor.transcript.reader_state import PendingText, Settings, fingerprint, remember
from compactor.transcript.user_messages import compaction, user_words

_MOST_PROMPTS = 1000


@dataclass
class Reader:
    checkpoint: str = ""
    session: str = ""
    is_subagent: bool = False
    is_copying: bool = False  # a compaction is writing the kept turns again, under new ids
    last_prompt_line: int = 0  # if the last message was one
    rewind_line: int = 0  # if no message has followed the rewind
    acknowledgement: str = ""  # the id of the latest
    prompt_lines: dict[str, int] = field(default_factory=dict)  # by id, and by fingerprint for the copies
    reply_lines: dict[str, int] = field(default_factory=dict)
    replies_read: dict[str, bool] = field(default_factory=dict)
    calls_ended: dict[str, bool] = field(default_factory=dict)
    last_prompt: PendingText = field(default_factory=PendingText)
    settings: Settings = field(default_factory=Settings)

    @staticmethod
    def recognises(record: Record) -> bool:
        return ("projectHash" in record and "sessionId" in record) or record.get("type") == "gemini" or "$set" in record

    def read(self, line: int, record: Record) -> Iterator[Output]:
        if "type" in record:
            yield from self._message(line, record)
            return
        self.is_copying = False
        if "sessionId" in record:
            self.session, self.is_subagent = string(record["sessionId"]), record.get("kind") == "subagent"
            yield from self.settings.change(line, "cwd", next(iter(texts_of(record.get("directories"))), None))
        elif target := string(record.get("$rewindTo")):
            if start := self.prompt_lines.get(target) or self.reply_lines.get(target):
                self.rewind_line = line
                yield Rewind(line, start - 1)
        else:
            yield from self._replaced(line, dicts_in(as_dict(record.get("$set")).get("messages")))

    def _replaced(self, line: int, messages: list[Record]) -> Iterator[Output]:
        """Some versions write the whole live history at a start, a resume and a compaction."""
        is_all_new = not self.prompt_lines
        index = next((index for index, message in enumerate(messages[:3]) if _acknowledges(message)), 0)
        if index and string(messages[index].get("id")) != self.acknowledgement:
            self.acknowledgement = self.checkpoint = string(messages[index].get("id"))
            yield from compaction(line, text_of(messages[index - 1].get("content")))
        for message in messages[index + 1 if index else 0 :]:
            if is_all_new:
                yield from self._message(line, message)
            else:
                self._note_copy(message)

    def _message(self, line: int, message: Record) -> Iterator[Output]:
        kind, message_id = message.get("type"), string(message.get("id")) or f"line-{line}"
        if kind not in ("user", "gemini") or message_id == self.acknowledgement:
            return
        self.checkpoint = message_id
        prompt_line, self.last_prompt_line = self.last_prompt_line, 0
        self.is_copying &= "displayContent" not in message and "thoughts" not in message
        if _acknowledges(message):
            self.acknowledgement, self.is_copying = message_id, True
            if prompt_line:  # only now does it show that the last message was a summary
                yield Rewind(line, prompt_line - 1)
                yield from compaction(line, self.last_prompt.take("text"))
        elif self.is_copying:
            self._note_copy(message)
        elif kind == "gemini":
            yield from self._reply(line, message, message_id)
        elif message_id not in self.prompt_lines:
            yield from self._user(line, message, message_id)

    def _note_copy(self, message: Record) -> None:
        if original := self.prompt_lines.get(fingerprint(text_of(message.get("content")))):
            remember(self.prompt_lines, string(message.get("id")), original, 2 * _MOST_PROMPTS)

    def _user(self, line: int, message: Record, message_id: str) -> Iterator[Output]:
        sent, shown = text_of(message.get("content")), text_of(message.get("displayContent"))
        if not sent and not shown:
            return
        is_first = not self.prompt_lines
        rewind_line, self.rewind_line = self.rewind_line, 0
        if not shown and sent.lstrip().startswith("<") and "</state_snapshot>" in sent:
            yield from compaction(line, sent)
        elif not shown and is_host_prompt(sent):
            if rewind_line and sent.startswith(LOOP_WARNING):
                yield Rewind(line, rewind_line - 1)  # the host undid the turn, not the user, so their words stand
            yield Aside(line, sent)
        else:
            self.last_prompt_line = line
            self.last_prompt.put("text", sent)
            for key in (message_id, fingerprint(sent)):
                remember(self.prompt_lines, key, line, 2 * _MOST_PROMPTS)
            if self.is_subagent:
                yield Brief(line, sent) if is_first else Aside(line, sent)
            else:
                yield from user_words(line, (shown or sent).partition(REFERENCED_FILES)[0], id=message_id)

    def _reply(self, line: int, message: Record, message_id: str) -> Iterator[Output]:
        remember(self.reply_lines, message_id, self.reply_lines.get(message_id, line))
        content = message.get("content")
        text = text_of([part for part in dicts_in(content) if not part.get("thought")] or string(content))
        if text and message_id not in self.replies_read:
            remember(self.replies_read, message_id, True)
            yield AgentText(line, text)
        for call in dicts_in(message.get("toolCalls")):
            key = f"{message_id}/{string(call.get('id'))}"
            if key not in self.calls_ended:
                yield tool_call(line, call, string(message.get("timestamp")))
            had_ended, has_ended = self.calls_ended.get(key, False), string(call.get("status")) in ENDINGS
            remember(self.calls_ended, key, had_ended or has_ended)
            if has_ended and not had_ended:
                yield from tool_result(line, call, is_main_agent=not self.is_subagent)
                if is_file_name(agent := string(call.get("agentId"))) and is_file_name(self.session):
                    yield Include(line, f"{self.session}/{agent}.jsonl", edits_only=True)


def _acknowledges(message: Record) -> bool:
    return message.get("type") == "gemini" and text_of(message.get("content")).startswith(ACKNOWLEDGEMENT)
