"""Which agent is compacting, on versions that send a subagent's compaction as if it were its parent's.

An agent compacts only when it is about to call the model, so its file ends in a prompt or a tool result.
If several agents are at that point, it is taken to be the one with the fullest context.
"""

import time
from dataclasses import dataclass
from pathlib import Path

from compactor.transcript.edges import last_records
from compactor.transcript.fields import as_dict, dicts_in, string, text_of, version_numbers

_NAMES_THE_AGENT = (2, 1, 358)  # the oldest version known to send `agent_id`; 2.1.280 does not
_TAIL = 1024 * 1024
_LONGEST_SUMMARY = 15 * 60  # seconds; an agent that has been quiet for longer was killed


@dataclass(frozen=True)
class _Ending:
    awaits_model: bool
    context_tokens: int
    version: tuple[int, ...]


def recent_subagents(transcript: Path) -> list[Path]:
    files = (transcript.with_suffix("") / "subagents").glob("agent-*.jsonl")
    return [path for path in files if path.stat().st_mtime > time.time() - _LONGEST_SUMMARY]


def compacting_subagent(transcript: Path) -> str:
    """Its id, or "" for the parent."""
    parent = _ending(transcript)
    if not parent.version or parent.version >= _NAMES_THE_AGENT:
        return ""
    endings = {"": parent} | {path.stem.removeprefix("agent-"): _ending(path) for path in recent_subagents(transcript)}
    waiting = [agent for agent, ending in endings.items() if ending.awaits_model]
    return max(waiting, key=lambda agent: endings[agent].context_tokens, default="")


def _ending(path: Path) -> _Ending:
    records = [record for record in last_records(path, _TAIL) if record.get("type") in ("user", "assistant")]
    last = records[-1] if records else {}
    is_interrupt = text_of(as_dict(last.get("message")).get("content")).startswith("[Request interrupted")
    blocks = [block for record in records for block in dicts_in(as_dict(record.get("message")).get("content"))]
    running = {block.get("id") for block in blocks if block.get("name") in ("Agent", "Task")}
    running -= {block.get("tool_use_id") for block in blocks}
    usage = next((found for r in reversed(records) if (found := as_dict(as_dict(r.get("message")).get("usage")))), {})
    return _Ending(
        awaits_model=last.get("type") == "user" and not is_interrupt and not running,
        context_tokens=sum(n for key, n in usage.items() if key.endswith("input_tokens") and isinstance(n, int)),
        version=version_numbers(string(last.get("version"))),
    )
