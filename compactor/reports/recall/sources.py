"""Everything that can be searched, with whose words it is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from compactor.core.bounded import keep_latest
from compactor.core.events import AgentText, Aside, Brief, Compaction, Event, Restart, ToolCall, ToolResult, UserText
from compactor.core.facts import Owner
from compactor.core.snapshot import Snapshot
from compactor.text.masks import MASK
from compactor.text.secrets.finder import secret_fields
from compactor.text.strings import holds_any

_OWN_COMMANDS = ("compactor recall ", "compactor.exe recall ")


@dataclass(slots=True)
class Passage:
    line: int
    owner: Owner
    source: str  # what sort of text it is
    text: str
    tool: str = ""  # the name of the one that was called, which is searched too


def in_facts(snapshot: Snapshot) -> Iterator[Passage]:
    for fact in snapshot.facts:
        source = f"retired {fact.kind}" if fact.retired else fact.kind
        yield Passage(fact.line, fact.owner, source, ": ".join(filter(None, [fact.label, fact.whole_text])))


def in_events(events: Iterable[Event]) -> Iterator[Passage | Restart]:
    """Earlier searches are passed over, or they would find themselves."""
    tools: dict[str, str | None] = {}
    for event in events:
        match event:
            case ToolResult() if (tool := tools.get(event.call_id, "")) is not None:
                yield Passage(event.line, "tool", f"{tool or 'tool'} output", event.text, tool)
            case ToolCall():
                is_search = holds_any(event.command[:500], _OWN_COMMANDS)
                tools[event.id] = None if is_search else event.name
                keep_latest(tools, 256)
                if not is_search:
                    text = event.command or _text_of(event.arguments)
                    yield Passage(event.line, "agent", f"{event.name} call", text, event.name)
            case UserText():
                yield Passage(event.line, "user", "message", event.text)
            case AgentText() | Brief():
                yield Passage(event.line, "agent", "message", event.text)
            case Aside():
                yield Passage(event.line, "system", "paste or notice", event.text)
            case Compaction(summary=str(summary)):
                yield Passage(event.line, "agent", "summary", summary)
            case Restart():
                yield event


def _text_of(value: Any, depth: int = 6) -> str:
    if isinstance(value, dict):
        secret = secret_fields(value)  # the rest are many and long, so they are redacted only once found
        shown = {key: MASK if key in secret else item for key, item in value.items() if depth}
        return "\n".join(f'{key}: "{_text_of(item, depth - 1)}"' for key, item in shown.items())
    if isinstance(value, list):
        return "\n".join(_text_of(item, depth - 1) for item in value) if depth else ""
    return str(value)
