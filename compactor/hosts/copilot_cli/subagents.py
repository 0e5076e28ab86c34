"""A Copilot CLI subagent has no transcript of its own: its events are among its parent's, marked with its id."""

from pathlib import Path

from compactor.transcript.fields import as_dict, parse_dict
from compactor.transcript.protocol import Record


def own_records(transcript: Path, agent_id: str) -> list[Record]:
    """Its events, unmarked, so that they read as a session of their own."""
    mark = agent_id.encode(errors="replace")
    with transcript.open("rb") as file:
        records = (parse_dict(line) for line in file if mark in line)
        return [_unmarked(record, agent_id) for record in records if record.get("agentId") == agent_id]


def _unmarked(record: Record, agent_id: str) -> Record:
    data = as_dict(record.get("data")) | {"parentToolCallId": None}
    if record.get("type") == "user.message":
        data["source"] = f"agent-{agent_id}"  # no human writes to it, whatever this version records
    return record | {"agentId": None, "data": data}
