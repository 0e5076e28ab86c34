"""Codex CLI's rollouts. Both formats log each thing twice: as the model saw it, and as an event.

Words come from the events, which leave out what the host itself puts in user-role messages.
Until September 2025 there were no events: a rollout was a header, and the model's items with no envelope.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from compactor.core.events import AgentText, Aside, Brief, Event, Injected, Plan, Setting, UserText
from compactor.core.marker import split_snapshot
from compactor.hosts.codex.tools import Tools
from compactor.transcript.fields import as_dict, integer, is_file_name, string, text_of
from compactor.transcript.protocol import Include, Output, Record, Rewind
from compactor.transcript.reader_state import PendingText, Settings, fingerprint
from compactor.transcript.user_messages import compaction, user_words

_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
# An editor or the app puts its context under headings or in tags, and the user's words under a last heading.
_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user", "# Selected text", "# Diff comments")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.M)
_OTHER_CONTEXT = re.compile(r"<|# [^\n]{1,100}:\r?\n")
# An automation's prompt is the user's, but the lines above it are the app's.
_AUTOMATION = re.compile(r"Automation: .*\nAutomation ID: .*\n(?:(?:Automation \w+|Last run): .*\n)*")
_INIT = "Generate a file named AGENTS.md that serves as a contributor guide"
_EARLY_CWD = re.compile(r"<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)")
_IMAGE = re.compile(r"\[Image #\d+\] ?")
_SKILL = re.compile(r"<skill>\s*<name>([^<\n]{1,100})</name>")
# The host types these for the user when a plan is approved.
_APPROVAL = "Implement the plan."
_APPROVALS_WITH_PLAN = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")
_MOST_TURNS = 1000


@dataclass
class Reader:
    checkpoint: str = ""
    has_header: bool = False
    is_early: bool = False  # it has no events
    is_subagent: bool = False
    own_from: int = 0  # the ordinal at which a subagent's copy of its parent's history ends
    briefed: bool = False
    is_working: bool = False  # a turn has had its prompt and has not ended
    model_line: int = 0  # where the model's copy of the latest user message is
    turn_lines: list[int] = field(default_factory=list)
    goal: str = ""  # its fingerprint
    proposed: PendingText = field(default_factory=PendingText)
    settings: Settings = field(default_factory=Settings)
    tools: Tools = field(default_factory=Tools)

    @staticmethod
    def recognises(record: Record) -> bool:
        return (record.get("type") in _RECORDS and isinstance(record.get("payload"), dict)) or _is_early(record)

    def read(self, line: int, record: Record) -> Iterator[Output]:
        kind, payload = record.get("type"), as_dict(record.get("payload"))
        if kind == "session_meta":
            yield from self._header(line, payload)
        elif self.own_from and (integer(record.get("ordinal")) or 0) < self.own_from:
            return
        elif kind == "event_msg":
            yield from self._event(line, payload, string(record.get("timestamp")))
        elif kind == "response_item":
            yield from self._model_item(line, payload, string(record.get("timestamp")))
        elif kind == "turn_context":
            yield from self._context(line, payload)
        elif kind == "compacted":
            yield from compaction(line, string(payload.get("message")))
        elif _is_early(record):
            self.is_early = True
            yield from self._header(line, record)
        elif self.is_early:
            yield from self._early_item(line, record)

    def _early_item(self, line: int, item: Record) -> Iterator[Event]:
        role, text = item.get("role"), text_of(item.get("content"))
        if role == "assistant" and text:
            yield AgentText(line, text)
        elif role == "user" and (folder := _EARLY_CWD.match(text)):
            yield from self.settings.change(line, "cwd", folder[1])
        elif role == "user":
            self.is_working = False
            yield from self._user(line, text)
        else:
            yield from self._model_item(line, item, "")

    def _header(self, line: int, header: Record) -> Iterator[Output]:
        if self.has_header:
            return
        self.has_header = True
        self.tools.is_paginated = header.get("history_mode") == "paginated"
        self.is_subagent = "subagent" in as_dict(header.get("source"))
        self.own_from = integer(header.get("subagent_history_start_ordinal")) or 0
        base = as_dict(header.get("history_base"))
        if is_file_name(thread := string(base.get("thread_id"))) and not self.is_subagent:
            end = integer(base.get("end_byte_offset"))
            yield Include(line, f"*{thread}.jsonl", until_offset=end, day_tree="sessions", archive="archived_sessions")
        yield from self.settings.change(line, "cwd", header.get("cwd"))
        yield from self.settings.change(line, "branch", as_dict(header.get("git")).get("branch"))

    def _context(self, line: int, context: Record) -> Iterator[Setting]:
        yield from self.settings.change(line, "cwd", context.get("cwd"))
        yield from self.settings.change(line, "mode", as_dict(context.get("collaboration_mode")).get("mode"))

    def _event(self, line: int, event: Record, time: str) -> Iterator[Output]:
        if event.get("type") == "item_completed":
            event = as_dict(event.get("item"))
        match event.get("type"):
            case "user_message" | "UserMessage":
                yield from self._user(line, string(event.get("message")) or text_of(event.get("content")))
            case "agent_message" | "AgentMessage":
                self.is_working &= event.get("phase") == "commentary"
                if text := string(event.get("message")) or text_of(event.get("content")):
                    yield AgentText(line, text)
            case "task_started" | "task_complete" | "turn_started" | "turn_complete" | "turn_aborted":
                self.is_working = False
            case "Plan":
                self.proposed.put("plan", text := string(event.get("text")))
                yield AgentText(line, text)
            case "thread_settings_applied":
                yield from self._context(line, as_dict(event.get("thread_settings")))
            case "thread_goal_updated" | "thread_goal_cleared" if not self.is_subagent:
                yield from self._goal(line, as_dict(event.get("goal")))
            case "thread_rolled_back" if self.turn_lines and (turns := integer(event.get("num_turns")) or 0) > 0:
                yield Rewind(line, self.turn_lines[-turns:][0] - 1)
                del self.turn_lines[-turns:]
            case _:
                yield from self.tools.finished(line, event, time)

    def _model_item(self, line: int, item: Record, time: str) -> Iterator[Event]:
        if item.get("type") == "agent_message" and self.is_subagent and not self.briefed:
            self.briefed = True
            yield Brief(line, f"Task from the parent agent, encrypted by the host: {string(item.get('recipient'))}")
        elif item.get("type") != "message":
            yield from self.tools.model_item(line, item, time)
        elif item.get("role") == "developer" and split_snapshot(text_of(item.get("content")))[1]:
            yield Injected(line)
        elif item.get("role") == "user":
            self.model_line, text = line, text_of(item.get("content"))
            if skill := _SKILL.match(text):
                yield Setting(line, "skill", skill[1])
            elif text.startswith(("<user_shell_command>", "<subagent_notification>")):
                yield Aside(line, text)

    def _user(self, line: int, text: str) -> Iterator[Event]:
        line = self.model_line if self.model_line == line - 1 else line
        self.turn_lines = [*self.turn_lines[-_MOST_TURNS:], line]
        was_working, self.is_working = self.is_working, True
        if self.is_subagent:
            yield Aside(line, text) if self.briefed else Brief(line, text)
            self.briefed = True
        elif text.strip() == _APPROVAL and "plan" in self.proposed:
            yield Plan(line, self.proposed.take("plan"))
        elif text.startswith(_APPROVALS_WITH_PLAN):
            yield Plan(line, text.partition("\n")[2].strip())
        elif text.startswith(_INIT):
            yield Aside(line, text)
            yield UserText(line, "", "command", "/init")
        else:
            if start := _end_of_context(text):
                yield Aside(line, text[:start])
            yield from user_words(line, _IMAGE.sub("", text[start:]), "queued" if was_working else "prompt")

    def _goal(self, line: int, goal: Record) -> Iterator[UserText]:
        """The record is written again whenever its token count changes."""
        objective = "" if goal.get("status") in ("complete", "completed") else string(goal.get("objective"))
        mark = objective and fingerprint(objective)
        if mark != self.goal and not self.tools.is_setting_goal:
            yield UserText(line, objective, "goal")
        self.goal = mark


def _is_early(record: Record) -> bool:
    """Whether it is the header of a rollout with no events, or one of the state lines between its items."""
    if "type" in record or "role" in record:
        return False
    is_header = "id" in record and "timestamp" in record and ("instructions" in record or "git" in record)
    return is_header or record.get("record_type") == "state"


def _end_of_context(text: str) -> int:
    """Where the user's own words start."""
    if header := _AUTOMATION.match(text):
        return header.end()
    opening, headings = text.lstrip(), list(_REQUEST.finditer(text))
    if not headings:
        return len(text) if opening.startswith(_CONTEXT) else 0
    last = headings[-1]
    is_hosts = "Codex" in last[0] or opening.startswith((*_CONTEXT, last[0])) or _OTHER_CONTEXT.match(opening)
    return last.end() if is_hosts else 0
