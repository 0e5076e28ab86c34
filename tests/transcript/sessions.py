"""One small session in each format, and the means to look at its events."""

import json

from compactor.core.events import FileTouch, Restart, ToolCall, ToolResult, UserText
from compactor.core.marker import first_line
from compactor.hosts import READERS
from compactor.transcript.transcript import Transcript
from tests.claude_session import ClaudeSession

SNAPSHOT = f'{first_line(1)}\n## Instructions the user gave\n- "Never deploy on a Friday."'
PATCH = "*** Begin Patch\n*** Update File: tides.py\n@@\n-pass\n+def height(hour):\n*** End Patch"
ASK = "Add a tide table, in metres (±0.1)."
RULE = "Leave the harbour list alone."


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def live(events):
    events = list(events)
    restarts = [index for index, event in enumerate(events) if isinstance(event, Restart)]
    return events[restarts[-1] + 1 :] if restarts else events


def read(source):
    return live(Transcript(source, READERS).events())


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def said(events):
    return [event.text for event in only(UserText, events)]


def endings(events):
    return [(result.outcome, result.exit_code, result.text) for result in only(ToolResult, events)]


def touched(events):
    effects = [effect for call in only(ToolCall, events) for effect in call.effects]
    return [(touch.how, touch.path) for touch in only(FileTouch, effects + events)]


def text(words):
    return [{"type": "text", "text": words}]


def claude_code():
    session = ClaudeSession().user(ASK).edit("tides.py").bash("pytest", "1 failed", 1)
    fork_point = session.parent
    session.user("Use feet.").agent("Feet it is.")
    session.parent = fork_point
    session.user("Keep metres.", version="2.1.40")
    session.records.append({"type": "queue-operation", "operation": "enqueue", "content": RULE})
    session.records.append({"type": "queue-operation", "operation": "remove"})
    return session.agent("Noted.").compact().attachment("hook_additional_context", content=[SNAPSHOT]).records


def codex_event(type, **fields):
    return {"type": "event_msg", "payload": {"type": type} | fields}


def codex_item(type, **fields):
    return {"type": "response_item", "payload": {"type": type} | fields}


def codex_call(name, arguments, output, id="c1"):
    return [
        codex_item("function_call", name=name, arguments=json.dumps(arguments), call_id=id),
        codex_item("function_call_output", call_id=id, output=output),
    ]


def codex_header(**fields):
    return {"type": "session_meta", "payload": {"id": "t1", "cwd": "/srv/tides", "git": {"branch": "main"}} | fields}


def codex_script(source, *printed):
    output = [{"type": "input_text", "text": words} for words in ("Script completed\nOutput:\n", *printed)]
    return [
        codex_item("custom_tool_call", name="exec", input=source, call_id="js"),
        codex_item("custom_tool_call_output", call_id="js", output=output),
    ]


def codex():
    question = {"questions": [{"id": "unit", "question": "Which unit?"}]}
    return [
        codex_header(),
        codex_event("user_message", message=ASK),
        *codex_call("request_user_input", question, '{"answers": {"unit": {"answers": ["Metres"]}}}'),
        codex_event("item_completed", item={"type": "Plan", "text": "1. Draw the table"}),
        codex_event("task_complete"),
        codex_event("user_message", message="Implement the plan."),
        *codex_call("apply_patch", {"input": PATCH}, "Exit code: 0\nOutput:\nSuccess."),
        *codex_script('text(await tools.exec_command({cmd: "pytest"}))', '{"exit_code": 1, "output": "1 failed"}'),
        codex_event("user_message", message="Use feet."),
        codex_event("thread_rolled_back", num_turns=1),
        codex_event("user_message", message=RULE),
        {"type": "compacted", "payload": {"message": "Some work happened."}},
        codex_item("message", role="developer", content=text(SNAPSHOT)),
    ]


def pi_entry(id, parent, role, content, **fields):
    return {"type": "message", "id": id, "parentId": parent, "message": {"role": role, "content": content} | fields}


def pi():
    calls = [
        {"type": "toolCall", "id": "c1", "name": "write", "arguments": {"path": "tides.py", "content": ""}},
        {"type": "toolCall", "id": "c2", "name": "bash", "arguments": {"command": "pytest"}},
    ]
    failure = text("1 failed\n\nCommand exited with code 1")
    return [
        {"type": "session", "version": 3, "id": "s1", "cwd": "/srv/tides"},
        pi_entry("a", None, "user", text(ASK)),
        pi_entry("b", "a", "assistant", calls),
        pi_entry("c", "b", "toolResult", text("Written."), toolCallId="c1", toolName="write"),
        pi_entry("d", "c", "toolResult", failure, toolCallId="c2", toolName="bash", isError=True),
        pi_entry("e", "d", "user", text("Use feet.")),
        pi_entry("f", "d", "user", text(RULE)),
        {"type": "compaction", "id": "g", "parentId": "f", "summary": "Some work happened."},
        {"type": "custom", "id": "h", "parentId": "g", "customType": "compactor", "data": {"text": SNAPSHOT}},
    ]


def copilot_event(type, **data):
    return {"type": type, "data": data, "id": f"{type}-{len(str(data))}"}


def copilot_call(name, arguments, content="", **completion):
    return [
        copilot_event("tool.execution_start", toolCallId=name, toolName=name, arguments=arguments),
        copilot_event(
            "tool.execution_complete", toolCallId=name, **{"success": True, "result": {"content": content}} | completion
        ),
    ]


def copilot_cli():
    return [
        copilot_event("session.start", context={"cwd": "/srv/tides", "branch": "main"}),
        copilot_event("user.message", content=ASK),
        *copilot_call("sql", {"query": "INSERT INTO todos (id, title) VALUES ('draw', 'Draw the table')"}),
        *copilot_call("ask_user", {"question": "Which unit?"}, "User selected: Metres"),
        *copilot_call("edit", {"path": "tides.py", "new_str": ""}),
        *copilot_call("bash", {"command": "pytest"}, "1 failed\n<shellId: 0 completed with exit code 1>"),
        *copilot_call("sql", {"query": "UPDATE todos SET status = 'done'"}),
        copilot_event("session.compaction_complete", success=True, summaryContent="Some work happened."),
        copilot_event("user.message", content=RULE, transformedContent=f"{RULE}\n<system_reminder>{SNAPSHOT}"),
    ]


def gemini_user(id, words, **fields):
    return {"id": id, "type": "user", "content": [{"text": words}]} | fields


def gemini_call(id, name, arguments, output="", status="success", **fields):
    call = {"id": id, "name": name, "args": arguments, "status": status} | fields
    call["result"] = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": id, "type": "gemini", "content": "On it.", "thoughts": [], "toolCalls": [call]}


GEMINI_HEADER = {"sessionId": "s1", "projectHash": "ab12", "kind": "main"}
GEMINI_THANKS = {"id": "ack", "type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]}


def gemini_cli():
    failure = "<untrusted_context>\nOutput: 1 failed\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>"
    return [
        GEMINI_HEADER,
        gemini_user("a", ASK),
        gemini_call("b", "replace", {"file_path": "tides.py"}, status="scheduled"),
        gemini_call("b", "replace", {"file_path": "tides.py"}),
        gemini_call("c", "run_shell_command", {"command": "pytest"}, failure),
        gemini_user("d", "Use feet."),
        {"$rewindTo": "d"},
        gemini_user("e", RULE),
        gemini_user("summary", "Some work happened."),
        GEMINI_THANKS,
        gemini_user("e2", RULE),
        {"$patch": {"removeIds": ["a", "b", "c", "e"]}},
    ]


def qwen_record(type, *parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"type": type} | ({"message": {"parts": parts}} if parts else {"systemPayload": {}}) | fields


def qwen_call(name, arguments, output="", display=None):
    response = {"functionResponse": {"id": name, "name": name, "response": {"output": output}}}
    return [
        qwen_record("assistant", {"functionCall": {"id": name, "name": name, "args": arguments}}),
        qwen_record("tool_result", response, toolCallResult={"status": "success", "resultDisplay": display}),
    ]


def qwen_chain(*records):
    return [{"uuid": f"q{n}", "parentUuid": f"q{n - 1}" if n else None} | record for n, record in enumerate(records)]


def qwen_code():
    history = [{"role": "user", "parts": [{"text": "Some work happened."}]}]
    return qwen_chain(
        qwen_record("user", ASK, provenance="real_user"),
        *qwen_call("edit", {"file_path": "tides.py"}),
        *qwen_call("run_shell_command", {"command": "pytest"}, "Command: pytest\nOutput: 1 failed\nExit Code: 1"),
        qwen_record("user", "Use feet."),
        qwen_record("system", subtype="rewind", parentUuid="q4"),
        qwen_record("user", RULE),
        qwen_record("system", subtype="chat_compression", systemPayload={"compressedHistory": history}),
    )


def opencode_message(id, role, *parts, **info):
    return {"info": {"id": id, "role": role} | info, "parts": list(parts)}


def opencode_call(tool, arguments, **state):
    return {"type": "tool", "callID": tool, "tool": tool, "state": {"status": "completed", "input": arguments} | state}


def opencode():
    failure = opencode_call("bash", {"command": "pytest"}, output="1 failed", metadata={"exit": 1})
    return [
        opencode_message("m1", "user", *text(ASK)),
        opencode_message("m2", "assistant", opencode_call("apply_patch", {"patchText": PATCH}), failure),
        opencode_message("m3", "user", *text(RULE)),
        opencode_message("m4", "user", {"type": "compaction", "auto": True, "overflow": True}),
        opencode_message("m5", "assistant", *text(f"Some work happened.\n\n{SNAPSHOT}"), summary=True),
        opencode_message("m6", "user", *text(RULE)),
    ]


def messages():
    """The three shapes, mixed."""
    call = {"id": "c1", "type": "function", "function": {"name": "edit_file", "arguments": '{"path": "tides.py"}'}}
    use = {"type": "tool_use", "id": "c1", "name": "bash", "input": {"command": "pytest"}}
    return [
        {"role": "system", "content": "Always answer in verse."},
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Saved."},
        {"role": "assistant", "content": [use]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "1 failed\nExit code: 1"}],
        },
        {"type": "function_call", "call_id": "c2", "name": "look_up", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c2", "output": "High at noon."},
        {"role": "user", "content": "Here is a summary of the conversation to date:\nSome work happened."},
        {"role": "user", "content": SNAPSHOT},
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": RULE}]},
    ]


SESSIONS = {
    "claude-code": claude_code,
    "codex": codex,
    "copilot-cli": copilot_cli,
    "gemini-cli": gemini_cli,
    "opencode": opencode,
    "pi": pi,
    "qwen-code": qwen_code,
    "messages": messages,
}
