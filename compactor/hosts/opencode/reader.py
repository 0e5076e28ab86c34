"""OpenCode's messages, as its API lists them or as `opencode export` writes them.

A record with `info` and no `parts` is the session's own, which an export has around its messages.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Brief, Event, FileTouch, Outcome, ToolCall, ToolResult, UserText
from compactor.hosts.opencode.prompts import prompt_events
from compactor.transcript.fields import as_dict, blocks_of, dicts_in, integer, string, text_of, texts_of
from compactor.transcript.protocol import Record
from compactor.transcript.reader_state import Settings, fingerprint
from compactor.transcript.tools import describe_call, edited_paths
from compactor.transcript.user_messages import compaction, user_words

_USERS_SHELL = "The following tool was executed by the user"
_REJECTED = "The user rejected permission"
_FEEDBACK = "with the following feedback: "


@dataclass
class Reader:
    checkpoint: str = ""
    is_subagent: bool = False
    reverted_from: str = ""  # the first message that the user has undone
    is_reverted: bool = False
    last_prompt: str = ""  # its fingerprint
    is_replaying: bool = False  # after an overflow the host stores the last prompt again
    is_users_shell: bool = False
    unsummarised: list[str] = field(default_factory=list)  # for each of the user's turns, its message's id
    tail_start: str = ""  # the first message that this compaction keeps from the summariser
    settings: Settings = field(default_factory=Settings)

    @staticmethod
    def recognises(record: Record) -> bool:
        info = as_dict(record.get("info"))
        return ("role" in info and "parts" in record) or string(info.get("id")).startswith("ses_")

    def read(self, line: int, record: Record) -> Iterator[Event]:
        for event in self._events(line, record):
            if isinstance(event, UserText):
                self.unsummarised.append(self.checkpoint)
            yield event

    def _events(self, line: int, record: Record) -> Iterator[Event]:
        info, parts = as_dict(record.get("info")), dicts_in(record.get("parts"))
        if "role" not in info:
            self.is_subagent = bool(info.get("parentID"))
            self.reverted_from = string(as_dict(info.get("revert")).get("messageID"))
            yield from self.settings.change(line, "cwd", info.get("directory"))
            return
        self.is_reverted |= bool(self.reverted_from) and info.get("id") == self.reverted_from
        if self.is_reverted:
            return
        self.checkpoint = string(info.get("id"))
        yield from self.settings.change(line, "cwd", as_dict(info.get("path")).get("cwd"))
        if info["role"] == "user":
            yield from self._user(line, info, parts)
        elif info.get("summary") is not True:
            self.is_replaying = False
            yield from self._assistant(line, parts)
        elif not info.get("error"):
            yield from self._summary(line, text_of(blocks_of(parts, "text")))

    def _summary(self, line: int, text: str) -> Iterator[Event]:
        kept = [id for id in self.unsummarised if self.tail_start and id >= self.tail_start]  # ids ascend
        yield from compaction(line, text, len(kept))
        self.unsummarised = kept

    def _user(self, line: int, info: Record, parts: list[Record]) -> Iterator[Event]:
        yield from self.settings.change(line, "mode", info.get("agent"))
        self.is_users_shell = text_of(parts) == _USERS_SHELL
        for part in blocks_of(parts, "compaction"):
            self.is_replaying |= bool(part.get("overflow"))
            self.tail_start = string(part.get("tail_start_id"))
        typed = texts_of([p for p in blocks_of(parts, "text") if not (p.get("synthetic") or p.get("ignored"))])
        if not typed:
            return
        text = "\n".join(typed)
        previous, self.last_prompt = self.last_prompt, fingerprint(text)
        if self.is_subagent:
            yield Aside(line, text) if previous else Brief(line, text)
        elif not (self.is_replaying and previous == self.last_prompt):
            yield from prompt_events(line, typed, self.checkpoint)

    def _assistant(self, line: int, parts: list[Record]) -> Iterator[Event]:
        events = [event for part in parts for event in self._part(line, part)]
        if not self.is_users_shell:
            yield from _other_changes(line, parts, events)  # first, so that what the calls say of a file wins
        yield from events

    def _part(self, line: int, part: Record) -> Iterator[Event]:
        if part.get("type") == "text" and not part.get("synthetic") and (text := string(part.get("text"))):
            yield AgentText(line, text)
        elif part.get("type") == "tool" and self.is_users_shell:
            yield Aside(line, string(as_dict(part.get("state")).get("output")))
        elif part.get("type") == "tool":
            yield from self._tool(line, part, as_dict(part.get("state")))

    def _tool(self, line: int, part: Record, state: Record) -> Iterator[Event]:
        call = describe_call(line, part.get("callID"), part.get("tool"), state.get("input"))
        details, error = as_dict(state.get("metadata")), string(state.get("error"))
        for effect in call.effects:
            if isinstance(effect, FileTouch) and details.get("exists") is False:
                effect.how = "created"
        yield call
        if state.get("status") not in ("completed", "error"):
            return
        text = error or string(state.get("output"))
        outcome = _outcome(state, details, error)
        yield ToolResult(line, call.id, "" if text == "(no output)" else text, outcome, integer(details.get("exit")))
        if outcome == "rejected":
            yield from user_words(line, error.partition(_FEEDBACK)[2], "feedback", id=self.checkpoint)
        elif call.name == "question" and isinstance(answers := details.get("answers"), list):
            for question, chosen in zip(dicts_in(call.arguments.get("questions")), answers, strict=False):
                yield from user_words(line, texts_of(chosen), "answer", string(question.get("question")))


def _other_changes(line: int, parts: list[Record], events: list[Event]) -> list[FileTouch]:
    """The files that the host saw change on disk, and that no tool call names."""
    edited = {path for event in events if isinstance(event, ToolCall) for path in edited_paths(event)}
    changed = [path for patch in blocks_of(parts, "patch") for path in texts_of(patch.get("files"))]
    return [FileTouch(line, path, "modified") for path in changed if path not in edited]


def _outcome(state: Record, details: Record, error: str) -> Outcome:
    if error.startswith(_REJECTED):
        return "rejected"
    if error.startswith("Tool execution aborted") or ("exit" in details and details["exit"] is None):
        return "interrupted"
    return "error" if state.get("status") == "error" or details.get("exit") else "ok"
