"""Writes small Claude Code transcripts, record by record."""

import json


class ClaudeSession:
    def __init__(self, cwd="/srv/shop", session_id="s1", branch="main"):
        self.records = []
        self.parent = None
        self.common = {"cwd": str(cwd), "sessionId": session_id, "gitBranch": branch, "version": "2.1.358"}

    def add(self, type, **fields):
        uuid = f"{self.common['sessionId']}-{len(self.records) + 1}"
        self.records.append({"parentUuid": self.parent, "type": type, "uuid": uuid} | self.common | fields)
        self.parent = uuid
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def agent(self, text):
        return self.add("assistant", message={"role": "assistant", "content": [{"type": "text", "text": text}]})

    def call(self, name, arguments):
        self.call_id = f"toolu_{len(self.records)}"
        block = {"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}
        return self.add("assistant", message={"role": "assistant", "content": [block]})

    def tool(self, name, arguments, result="ok", error=False, **fields):
        self.call(name, arguments)
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": result, "is_error": error}
        return self.user([block], **fields)

    def bash(self, command, output="", exit_code=0):
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.tool("Bash", {"command": command}, text, error=bool(exit_code))

    def edit(self, path, new="x = 1"):
        arguments = {"file_path": f"{self.common['cwd']}/{path}", "old_string": "", "new_string": new}
        return self.tool("Edit", arguments)

    def attachment(self, type, **fields):
        return self.add("attachment", attachment={"type": type} | fields)

    def compact(self, summary="Some work happened."):
        before, self.parent = self.parent, None
        self.add("system", subtype="compact_boundary", logicalParentUuid=before)
        return self.user(summary, isCompactSummary=True)

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records), encoding="utf-8")
        return path
