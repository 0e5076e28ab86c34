"""A transcript, written step by step. It goes through a real reader, as any other transcript does."""

import json
import os
from pathlib import Path, PurePosixPath
from typing import Any, Self

from compactor.core.snapshot import Snapshot

_FOLDER = PurePosixPath("/project")


class Conversation:
    """Each step adds to the conversation and returns it, so that steps can be chained."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []  # in Claude Code's format, which can express every step

    def user(self, text: str) -> Self:
        return self._add("user", text)

    def agent(self, text: str) -> Self:
        return self._add("assistant", [{"type": "text", "text": text}])

    def tool(
        self, name: str, arguments: dict[str, Any] | None = None, result: Any = "ok", *, error: bool = False
    ) -> Self:
        """A call and its result, which is text or JSON data. With `result=None` no result ever arrives."""
        call_id = f"call_{len(self.records) + 1}"
        self._add("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments or {}}])
        if result is None:
            return self
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        return self._add("user", [{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": error}])

    def shell(self, command: str, output: str = "", exit_code: int = 0) -> Self:
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.tool("Bash", {"command": command}, text, error=bool(exit_code))

    def edit(self, path: str, new_text: str = "") -> Self:
        return self.tool("Edit", {"file_path": str(_FOLDER / path), "old_string": "", "new_string": new_text})

    def compaction(self, summary: str = "Some work was done.") -> Self:
        """The host replaces the history with `summary`."""
        return self._add("user", summary, isCompactSummary=True)

    def snapshot(self, policy: str | os.PathLike[str] = "coding", budget: int | str | None = None) -> Snapshot:
        from compactor.api import snapshot

        return snapshot(self.records, policy=policy, budget=budget)

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Save it as a file that every command takes."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record, default=str) + "\n" for record in self.records), encoding="utf-8")
        return path

    def _add(self, role: str, content: Any, **fields: Any) -> Self:
        parent = self.records[-1]["uuid"] if self.records else None
        record = {"parentUuid": parent, "uuid": f"message-{len(self.records) + 1}", "type": role, "cwd": str(_FOLDER)}
        self.records.append(record | fields | {"message": {"role": role, "content": content}})
        return self
