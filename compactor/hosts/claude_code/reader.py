"""Claude Code's transcript: JSON Lines that form a tree, with much bookkeeping between."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from msgspec import UNSET

from compactor.core.events import (
    AgentText,
    Aside,
    Brief,
    Channel,
    Event,
    Injected,
    Plan,
    Setting,
    UserText,
)
from compactor.core.marker import split_snapshot
from compactor.hosts.claude_code.entries import Entry, details_of, entry_of
from compactor.hosts.claude_code.queue import Queue
from compactor.hosts.claude_code.tools import notification, tag, tool_call, tool_result
from compactor.transcript.fields import is_file_name, split_blocks, string, table, tables, text_of, texts_of
from compactor.transcript.lineage import Lineage
from compactor.transcript.memory import Settings, fingerprint
from compactor.transcript.ownership import compaction, user_words
from compactor.transcript.protocol import Include, Record, Signal
from compactor.transcript.tools import is_work

_BOOKKEEPING = ("queue-operation", "file-history-snapshot", "permission-mode", "last-prompt")  # files open with these
_PLAN_PROMPT = "Implement the following plan:"  # the host writes this when a plan is approved with a fresh context
_SUMMARY = "This session is being continued from a previous conversation"
_HOST_PROMPTS = (
    "<local-command-",
    "<bash-",
    "Caveat: The messages below",
    "Base directory for this skill:",
    "Stop hook feedback:",
)
_SUMMARY_SOURCE = re.compile(r"read the full transcript at: [^\n]{0,1000}?[/\\]([\w-]{1,100})\.jsonl")

# These steer the host itself, so their arguments are no request to the agent.
_HOST_COMMANDS = frozenset(
    """add-dir agents branch btw clear color compact config context copy cost doctor effort exit export fast goal
    help hooks ide login logout mcp memory model output-style permissions plugin plugins quit reload-plugins
    rename resume rewind sandbox skills stats status statusline tasks terminal-setup theme todos usage vim""".split()
)


@dataclass
class Reader:
    SHAPE: ClassVar[type] = Entry

    checkpoint: str = ""
    session: str = ""
    is_subagent: bool = False
    started: bool = False  # a message has been read
    cut_from: str = ""  # the record before the boundary at which this file starts, if it is a fork
    goal: str = ""  # its fingerprint
    queue: Queue = field(default_factory=Queue)
    delivered: str = ""  # the fingerprint of the last message taken from the queue
    settings: Settings = field(default_factory=Settings)
    lineage: Lineage = field(default_factory=Lineage)

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        is_message = kind in ("user", "assistant") and isinstance(record.get("message"), dict)
        return is_message or "parentUuid" in record or "leafUuid" in record or kind in _BOOKKEEPING

    def __post_init__(self) -> None:
        self._surroundings: tuple[object, ...] = ()  # as the last message gave them

    def read(self, line: int, record: Record | Entry) -> Iterator[Signal]:
        entry = record if isinstance(record, Entry) else entry_of(record)
        kind, uuid = entry.type, entry.uuid
        if not self.started and kind in ("user", "assistant"):
            self.is_subagent = entry.is_sidechain is True and entry.agent_id is not UNSET
        if entry.is_sidechain and not self.is_subagent:
            yield from _subagent_work(line, entry)
            return
        if self.lineage.knows(uuid):
            return  # a resumed session can write its history a second time
        is_prompt = False
        if kind == "user":
            results, text = split_blocks(entry.message.content, "tool_result")
            is_prompt = not results and _is_prompt(entry, text)
        if uuid and (rewind := self.lineage.add(line, uuid, entry.parent_uuid or "", is_prompt)):
            yield rewind
        if kind == "assistant":
            yield from self._settings(line, entry)
            yield from _assistant(line, entry)
            self.checkpoint, self.started, self.delivered = uuid, True, ""
        elif kind == "user":
            self.queue.note_version(entry.version)
            yield from self._settings(line, entry)
            yield from self._results(line, entry, results)
            if text:
                yield from self._user(line, entry, text, "feedback" if results else "prompt")
            self.checkpoint, self.started = uuid, True
        elif kind == "progress":
            if entry.data and isinstance(entry.data.message, Entry):
                yield from _subagent_work(line, entry.data.message)
        elif kind == "attachment":
            yield from self._attachment(line, table(entry.attachment), uuid)
        elif kind == "queue-operation" and self.queue.is_only_copy:
            yield from self._queue_operation(line, entry)
        elif not self.started and entry.subtype == "compact_boundary":
            self.cut_from = entry.logical_parent_uuid or ""

    def _settings(self, line: int, entry: Entry) -> list[Setting]:
        changes: list[Setting] = []
        session, cwd, branch = surroundings = entry.session_id, entry.cwd, entry.git_branch
        if surroundings != self._surroundings:
            self._surroundings, self.session = surroundings, session or self.session
            changes += *self.settings.change(line, "cwd", cwd), *self.settings.change(line, "branch", branch)
        if entry.permission_mode is not UNSET:
            changes += self.settings.change(line, "mode", entry.permission_mode)
        return changes

    def _results(self, line: int, entry: Entry, blocks: list[Record]) -> Iterator[Signal]:
        for block in blocks:
            for event in tool_result(line, block, entry):
                if isinstance(event, Setting) and event.name == "mode":
                    yield from self.settings.change(line, "mode", "")
                else:
                    yield event
        details = details_of(entry)
        if details.agent_id and details.status != "async_launched":
            yield from self._subagent_edits(line, string(details.agent_id))

    def _user(self, line: int, entry: Entry, text: str, channel: Channel) -> Iterator[Signal]:
        if entry.is_compact_summary or text.startswith(_SUMMARY):
            yield from self._summary(line, text, entry)
        elif entry.is_meta or text.startswith(_HOST_PROMPTS):
            yield Aside(line, text)
        elif text.startswith(_PLAN_PROMPT):
            yield Plan(line, text.removeprefix(_PLAN_PROMPT).partition("If you need specific details from")[0])
        else:
            yield from self._spoken(line, entry.message.content, channel, entry.origin, entry.uuid)

    def _spoken(self, line: int, content: object, channel: Channel, origin: object, uuid: str) -> Iterator[Signal]:
        """Text in a place where the human speaks, though others do too."""
        text = text_of(content)
        if text.lstrip().startswith("<task-notification>"):
            yield notification(line, text)
            yield from self._subagent_edits(line, tag(text, "task-id"))
        elif self.delivered and self.delivered == fingerprint(text):
            self.delivered = ""
        elif table(origin).get("kind", "human") != "human":
            yield Aside(line, text)
        elif self.is_subagent:
            yield Aside(line, text) if self.started else Brief(line, text)
        elif text.lstrip().startswith("<command-") and (command := tag(text, "command-name").lstrip("/")):
            if command not in _HOST_COMMANDS:
                yield from user_words(line, tag(text, "command-args"), "command", f"/{command}", uuid)
        else:
            yield from user_words(line, texts_of(content), channel, id=uuid)

    def _queue_operation(self, line: int, entry: Entry) -> Iterator[Event]:
        if string(entry.content).startswith("<task-notification>"):
            yield notification(line, entry.content)
        if (message := self.queue.delivered(line, entry.operation, text_of(entry.content))) and not self.is_subagent:
            self.delivered = fingerprint(message[1])
            yield from user_words(*message, "queued")

    def _summary(self, line: int, text: str, entry: Entry) -> Iterator[Signal]:
        if self.cut_from:
            named = _SUMMARY_SOURCE.search(text)
            parent = (named and named[1]) or string(table(entry.forked_from).get("sessionId"))
            if is_file_name(parent):
                yield Include(line, f"{parent}.jsonl", until_id=self.cut_from)
            self.cut_from = ""
        yield from compaction(line, text)

    def _attachment(self, line: int, attachment: Record, uuid: str) -> Iterator[Signal]:
        match attachment.get("type"):
            case "queued_command" if attachment.get("commandMode") in (None, "prompt", "task-notification"):
                if not attachment.get("isMeta"):
                    yield from self._spoken(line, attachment.get("prompt"), "queued", attachment.get("origin"), uuid)
            case "goal_status" if not self.is_subagent:
                condition = "" if attachment.get("met") else string(attachment.get("condition"))
                if (mark := condition and fingerprint(condition)) != self.goal:  # it is repeated at each check
                    self.goal = mark
                    yield UserText(line, condition, "goal", id=uuid)
            case "plan_mode":
                yield from self.settings.change(line, "mode", "plan")
                yield Setting(line, "plan file", string(attachment.get("planFilePath")))
            case "plan_mode_exit":
                yield from self.settings.change(line, "mode", "")
            case "hook_additional_context" | "hook_success" if split_snapshot(text_of(attachment.get("content")))[1]:
                yield Injected(line)

    def _subagent_edits(self, line: int, agent: str) -> Iterator[Include]:
        if is_file_name(agent) and is_file_name(self.session):
            yield Include(line, f"{self.session}/subagents/agent-{agent}.jsonl", edits_only=True)


def _is_prompt(entry: Entry, text: str) -> bool:
    if entry.is_meta or entry.is_compact_summary:
        return False
    return not text.startswith(("<local-command", "[Request interrupted", "<task-notification"))


def _assistant(line: int, entry: Entry) -> Iterator[Event]:
    if entry.is_api_error_message or entry.message.model == "<synthetic>":
        return
    calls, text = split_blocks(entry.message.content, "tool_use")
    if text:
        yield AgentText(line, text)
    for block in calls:
        yield tool_call(line, block, entry)


def _subagent_work(line: int, entry: Entry) -> Iterator[Event]:
    """Older versions keep a subagent's records in the parent's file."""
    for block in tables(entry.message.content):
        if block.get("type") == "tool_use":
            yield from filter(is_work, [tool_call(line, block, entry)])
        elif block.get("type") == "tool_result":
            yield from filter(is_work, tool_result(line, block, entry))
