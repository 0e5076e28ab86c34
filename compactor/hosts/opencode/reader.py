"""OpenCode's messages, as its API lists them or as `opencode export` writes them.

A record with `info` and no `parts` is the session's own, which an export has around its messages.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Brief, Event, FileTouch, Outcome, ToolCall, ToolResult
from compactor.transcript.fields import integer, string, table, tables, text_of, texts_of
from compactor.transcript.memory import Settings, fingerprint
from compactor.transcript.ownership import compaction, user_words
from compactor.transcript.protocol import Record
from compactor.transcript.tools import describe_call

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
    settings: Settings = field(default_factory=Settings)

    @staticmethod
    def recognises(record: Record) -> bool:
        info = table(record.get("info"))
        return ("role" in info and "parts" in record) or string(info.get("id")).startswith("ses_")

    def read(self, line: int, record: Record) -> Iterator[Event]:
        info, parts = table(record.get("info")), tables(record.get("parts"))
        if "role" not in info:
            self.is_subagent = bool(info.get("parentID"))
            self.reverted_from = string(table(info.get("revert")).get("messageID"))
            yield from self.settings.change(line, "cwd", info.get("directory"))
            return
        self.is_reverted |= bool(self.reverted_from) and info.get("id") == self.reverted_from
        if self.is_reverted:
            return
        self.checkpoint = string(info.get("id"))
        yield from self.settings.change(line, "cwd", table(info.get("path")).get("cwd"))
        if info["role"] == "user":
            yield from self._user(line, info, parts)
        elif info.get("summary") is not True:
            self.is_replaying = False
            yield from self._assistant(line, parts)
        elif not info.get("error"):
            yield from compaction(line, text_of([part for part in parts if part.get("type") == "text"]))

    def _user(self, line: int, info: Record, parts: list[Record]) -> Iterator[Event]:
        yield from self.settings.change(line, "mode", info.get("agent"))
        self.is_users_shell = text_of(parts) == _USERS_SHELL
        self.is_replaying |= any(part.get("type") == "compaction" and part.get("overflow") for part in parts)
        typed = texts_of([p for p in parts if p.get("type") == "text" and not (p.get("synthetic") or p.get("ignored"))])
        if not typed:
            return
        text = "\n".join(typed)
        previous, self.last_prompt = self.last_prompt, fingerprint(text)
        if self.is_subagent:
            yield Aside(line, text) if previous else Brief(line, text)
        elif not (self.is_replaying and previous == self.last_prompt):
            yield from user_words(line, typed, id=self.checkpoint)

    def _assistant(self, line: int, parts: list[Record]) -> Iterator[Event]:
        events: list[Event] = []
        for part in parts:
            if part.get("type") == "text" and not part.get("synthetic") and (text := string(part.get("text"))):
                events.append(AgentText(line, text))
            elif part.get("type") == "tool" and self.is_users_shell:
                events.append(Aside(line, string(table(part.get("state")).get("output"))))
            elif part.get("type") == "tool":
                events += self._tool(line, part, table(part.get("state")))
        # The host also lists what changed on disk in each step. That goes first, since the calls say more.
        effects = [effect for event in events if isinstance(event, ToolCall) for effect in event.effects]
        edited = {effect.path for effect in effects if isinstance(effect, FileTouch) and effect.how != "read"}
        for part in parts:
            if part.get("type") == "patch" and not self.is_users_shell:
                yield from (
                    FileTouch(line, path, "modified") for path in texts_of(part.get("files")) if path not in edited
                )
        yield from events

    def _tool(self, line: int, part: Record, state: Record) -> Iterator[Event]:
        call = describe_call(line, string(part.get("callID")), string(part.get("tool")), table(state.get("input")))
        details, error = table(state.get("metadata")), string(state.get("error"))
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
            for question, chosen in zip(tables(call.arguments.get("questions")), answers, strict=False):
                yield from user_words(line, texts_of(chosen), "answer", string(question.get("question")))


def _outcome(state: Record, details: Record, error: str) -> Outcome:
    if error.startswith(_REJECTED):
        return "rejected"
    if error.startswith("Tool execution aborted") or ("exit" in details and details["exit"] is None):
        return "interrupted"
    return "error" if state.get("status") == "error" or details.get("exit") else "ok"
