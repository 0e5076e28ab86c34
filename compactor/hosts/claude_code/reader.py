"""Claude Code's transcript: JSON Lines that form a tree, with much bookkeeping between."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Brief, Channel, Event, HookReport, Injected, Plan, Setting, UserText
from compactor.core.marker import split_snapshot
from compactor.hosts.claude_code.queue import Queue
from compactor.hosts.claude_code.shape import Entry
from compactor.hosts.claude_code.tools import notification, tag, tool_call, tool_result
from compactor.transcript.fields import as_dict, blocks_of, dicts_in, is_file_name, string, text_of, texts_of
from compactor.transcript.protocol import Include, Output, Record
from compactor.transcript.reader_state import Settings, fingerprint, remember
from compactor.transcript.record_tree import RecordTree
from compactor.transcript.tools import is_work
from compactor.transcript.user_messages import compaction, user_words

_BOOKKEEPING = ("queue-operation", "file-history-snapshot", "permission-mode", "last-prompt")  # files open with these
_PLAN_PROMPT = "Implement the following plan:"  # the host writes this when a plan is approved with a fresh context
_SUMMARY = "This session is being continued from a previous conversation"
_HOOK_BLOCKED = "Stop hook feedback:"
_HOOK_BROKE = "Failed with non-blocking status code:"
_CAVEATS = ("<local-command-caveat>", "Caveat: The messages below")  # these stand before a command that the host ran
_HOST_PROMPTS = (
    "<local-command-",
    "<bash-",
    *_CAVEATS,
    "Base directory for this skill:",
    _HOOK_BLOCKED,
)
_MOST_KEPT = 8  # prompts; a compaction keeps only the last round
_SUMMARY_SOURCE = re.compile(r"read the full transcript at: [^\n]{0,1000}?[/\\]([\w-]{1,100})\.jsonl")

# These steer the host itself, so their arguments are no request to the agent. Newer versions mark any such command.
_HOST_COMMANDS = frozenset(
    """add-dir agents branch btw clear color compact config context copy cost doctor effort exit export fast goal
    help hooks ide login logout mcp memory model output-style permissions plugin plugins quit reload-plugins
    rename resume rewind sandbox skills stats status statusline tasks terminal-setup theme todos usage vim""".split()
)


@dataclass
class Reader:
    SHAPE = Entry  # a field that is not named there cannot be read here, or in tools.py

    checkpoint: str = ""
    session: str = ""
    is_subagent: bool = False
    started: bool = False  # a message has been read
    forked_at: str = ""  # in a fork: the id of the last record that it shares with its parent
    last_prompts: list[str] = field(default_factory=list)  # their ids
    kept_turns: int = 0  # how many of them the latest compaction kept from its summariser
    goal: str = ""  # its fingerprint
    follows_caveat: bool = False
    queue: Queue = field(default_factory=Queue)
    delivered: str = ""  # the fingerprint of the last message taken from the queue
    subagents_read: dict[str, str] = field(default_factory=dict)  # by id, the time up to which its file was read
    settings: Settings = field(default_factory=Settings)
    tree: RecordTree = field(default_factory=RecordTree)

    def __post_init__(self) -> None:
        # Every message repeats its session, folder and branch. This is not saved.
        self._last_place: tuple[object, ...] = ()

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        is_message = kind in ("user", "assistant") and isinstance(record.get("message"), dict)
        return is_message or "parentUuid" in record or "leafUuid" in record or kind in _BOOKKEEPING

    def read(self, line: int, record: Record) -> Iterable[Output]:
        kind, uuid = record.get("type"), string(record.get("uuid"))
        if not self.started and kind in ("user", "assistant"):
            self.is_subagent = record.get("isSidechain") is True and "agentId" in record
        if record.get("isSidechain") and not self.is_subagent:
            return _subagent_work(line, record)
        if self.tree.knows(uuid):
            return ()  # a resumed session can write its history a second time
        if kind == "user":
            return self._user(line, record, uuid)
        if uuid:
            self.tree.add(line, uuid)
        if kind == "assistant":
            self.checkpoint, self.started, self.delivered = uuid, True, ""
            return self._settings(line, record) + _assistant(line, record)
        if kind == "progress":
            inner = as_dict(record.get("data")).get("message")
            return _subagent_work(line, inner) if isinstance(inner, dict) else ()
        return self._bookkeeping(line, record)

    def _bookkeeping(self, line: int, record: Record) -> Iterator[Output]:
        match record.get("type"):
            case "attachment":
                yield from self._attachment(line, as_dict(record.get("attachment")), record)
            case "queue-operation" if self.queue.is_only_copy:
                yield from self._queue_operation(line, string(record.get("operation")), record.get("content"))
            case "system" if record.get("subtype") == "stop_hook_summary":
                yield from _hook_summary(line, texts_of(record.get("hookErrors")))
            case _ if record.get("subtype") == "compact_boundary":
                self._boundary(record)

    def _boundary(self, record: Record) -> None:
        if not self.started:
            self.forked_at = string(record.get("logicalParentUuid"))
        kept = texts_of(as_dict(as_dict(record.get("compactMetadata")).get("preservedMessages")).get("uuids"))
        self.kept_turns = sum(uuid in kept for uuid in self.last_prompts)

    def _settings(self, line: int, record: Record) -> list[Event]:
        changes: list[Event] = []
        if (place := (record.get("sessionId"), record.get("cwd"), record.get("gitBranch"))) != self._last_place:
            session, cwd, branch = self._last_place = place
            self.session = string(session) or self.session
            changes += [*self.settings.change(line, "cwd", cwd), *self.settings.change(line, "branch", branch)]
        if "permissionMode" in record:
            changes += self.settings.change(line, "mode", record["permissionMode"])
        return changes

    def _user(self, line: int, record: Record, uuid: str) -> Iterator[Output]:
        content = _content(record)
        results, text = blocks_of(content, "tool_result"), text_of(content)
        if uuid and (results or not _is_prompt(record, text)):
            self.tree.add(line, uuid)
        elif uuid and (rewind := self.tree.add_prompt(line, uuid, string(record.get("parentUuid")))):
            yield rewind
        yield from self._settings(line, record)
        self.queue.note_version(string(record.get("version")))
        yield from self._results(line, record, results)
        if text:
            yield from self._user_text(line, record, text, "feedback" if results else "prompt")
        self.checkpoint, self.started = uuid, True
        self.follows_caveat = string(content).startswith(_CAVEATS)

    def _user_text(self, line: int, record: Record, text: str, channel: Channel) -> Iterator[Output]:
        if record.get("isCompactSummary") or text.startswith(_SUMMARY):
            yield from self._summary(line, text, record)
        elif record.get("isMeta") or text.startswith(_HOST_PROMPTS):
            yield Aside(line, text)
            if text.startswith(_HOOK_BLOCKED) and not self.goal:  # a goal's hook gives a model's opinion
                yield HookReport(line, re.sub(r"^\s*\[.{0,1000}?\]: ", "", text.removeprefix(_HOOK_BLOCKED)))
        elif text.startswith(_PLAN_PROMPT):
            yield Plan(line, text.removeprefix(_PLAN_PROMPT).partition("If you need specific details from")[0])
        else:
            for event in self._typed_text(line, _content(record), channel, record.get("origin"), record):
                if isinstance(event, UserText):
                    self.last_prompts = [*self.last_prompts[-_MOST_KEPT:], string(record.get("uuid"))]
                yield event

    def _results(self, line: int, record: Record, blocks: list[Record]) -> Iterator[Output]:
        for block in blocks:
            for event in tool_result(line, block, record):
                if isinstance(event, Setting) and event.name == "mode":
                    yield from self.settings.change(line, "mode", "")
                else:
                    yield event
        details = as_dict(record.get("toolUseResult"))
        if "agentId" in details and details.get("status") != "async_launched":
            yield from self._subagent_edits(line, string(details.get("agentId")), record)

    def _typed_text(
        self, line: int, content: object, channel: Channel, origin: object, record: Record
    ) -> Iterator[Output]:
        """Text where the user types, though the host and other agents write there too."""
        text, uuid = text_of(content), string(record.get("uuid"))
        if text.lstrip().startswith("<task-notification>"):
            yield notification(line, text)
            yield from self._subagent_edits(line, tag(text, "task-id"), record)
        elif self.delivered and self.delivered == fingerprint(text):
            self.delivered = ""
        elif as_dict(origin).get("kind", "human") != "human":
            yield Aside(line, text)
        elif self.is_subagent:
            yield Aside(line, text) if self.started else Brief(line, text)
        elif text.lstrip().startswith("<command-") and (command := tag(text, "command-name").lstrip("/")):
            if not self._is_hosts_command(command, text, record):
                yield from user_words(line, tag(text, "command-args"), "command", f"/{command}", uuid)
        elif channel == "prompt" and (record.get("rowSource") == "harness" or record.get("promptSource") == "system"):
            yield Aside(line, text)
        else:
            yield from user_words(line, texts_of(content), channel, id=uuid)

    def _is_hosts_command(self, command: str, text: str, record: Record) -> bool:
        """A command that becomes a prompt opens with another tag. `/plan` passes its arguments on to the agent."""
        is_marked = self.follows_caveat or record.get("rowSource") == "local"
        is_local = is_marked and text.lstrip().startswith("<command-name>") and command != "plan"
        return is_local or command in _HOST_COMMANDS

    def _queue_operation(self, line: int, operation: str, content: object) -> Iterator[Event]:
        if string(content).startswith("<task-notification>"):
            yield notification(line, string(content))
        if (message := self.queue.delivered(line, operation, text_of(content))) and not self.is_subagent:
            self.delivered = fingerprint(message[1])
            yield from user_words(*message, "queued")

    def _summary(self, line: int, text: str, record: Record) -> Iterator[Output]:
        if self.forked_at:
            named = _SUMMARY_SOURCE.search(text)
            parent = (named and named[1]) or string(as_dict(record.get("forkedFrom")).get("sessionId"))
            if is_file_name(parent):
                yield Include(line, f"{parent}.jsonl", until_id=self.forked_at)
            self.forked_at = ""
        yield from compaction(line, text, self.kept_turns)

    def _attachment(self, line: int, attachment: Record, record: Record) -> Iterator[Output]:
        match attachment.get("type"):
            case "queued_command" if attachment.get("commandMode") in (None, "prompt", "task-notification"):
                prompt, origin = attachment.get("prompt"), attachment.get("origin")
                if not attachment.get("isMeta"):
                    yield from self._typed_text(line, prompt, "queued", origin, record)
            case "goal_status" if not self.is_subagent:
                condition = "" if attachment.get("met") else string(attachment.get("condition"))
                if (mark := condition and fingerprint(condition)) != self.goal:  # it is repeated at each check
                    self.goal = mark
                    yield UserText(line, condition, "goal", id=string(record.get("uuid")))
            case "plan_mode":
                yield from self.settings.change(line, "mode", "plan")
                yield Setting(line, "plan file", string(attachment.get("planFilePath")))
            case "plan_mode_exit":
                yield from self.settings.change(line, "mode", "")
            case "hook_additional_context" | "hook_success" if split_snapshot(text_of(attachment.get("content")))[1]:
                yield Injected(line)

    def _subagent_edits(self, line: int, agent: str, record: Record) -> Iterator[Include]:
        """Its work since it last reported, which the record says that it has done again."""
        if is_file_name(agent) and is_file_name(self.session):
            after, now = self.subagents_read.get(agent, ""), string(record.get("timestamp"))
            remember(self.subagents_read, agent, now)
            path = f"{self.session}/subagents/agent-{agent}.jsonl"
            yield Include(line, path, edits_only=True, after_time=after, until_time=now)


def _hook_summary(line: int, errors: list[str]) -> Iterator[HookReport]:
    """A hook that blocked has already spoken, in a message of its own."""
    broken = [error.removeprefix(_HOOK_BROKE) for error in errors if error.startswith(_HOOK_BROKE)]
    if broken or not errors:
        yield HookReport(line, "\n".join(broken))


def _content(record: Record) -> object:
    return as_dict(record.get("message")).get("content")


def _is_prompt(record: Record, text: str) -> bool:
    if record.get("isMeta") or record.get("isCompactSummary"):
        return False
    return not text.startswith(("<local-command", "[Request interrupted", "<task-notification"))


def _assistant(line: int, record: Record) -> list[Event]:
    message = as_dict(record.get("message"))
    if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        return []
    content = message.get("content")
    events: list[Event] = [AgentText(line, text)] if (text := text_of(content)) else []
    for block in blocks_of(content, "tool_use"):
        events.append(tool_call(line, block, record))
    return events


def _subagent_work(line: int, record: Record) -> Iterator[Event]:
    """Older versions keep a subagent's records in the parent's file."""
    for block in dicts_in(_content(record)):
        if block.get("type") == "tool_use":
            yield from filter(is_work, [tool_call(line, block, record)])
        elif block.get("type") == "tool_result":
            yield from filter(is_work, tool_result(line, block, record))
