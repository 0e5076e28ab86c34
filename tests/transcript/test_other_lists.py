"""Message lists in the shapes of Bedrock, Gemini and LangChain, and what is skipped or refused."""

import json
import sys
from subprocess import check_output

import pytest

from compactor.core.errors import CompactorError
from compactor.core.events import AgentText, Compaction, ToolCall, ToolResult
from compactor.hosts import READERS
from compactor.transcript.transcript import Transcript
from tests.transcript.sessions import ASK, RULE, claude_code, endings, jsonl, only, read, said, text, touched


def read_with_warnings(source):
    transcript = Transcript(source, READERS, "log")
    return list(transcript.events()), transcript.warnings


def pairs(events):
    """Each result's text, by the arguments of its call."""
    calls = {call.id: call for call in only(ToolCall, events)}
    return [(*calls[result.call_id].arguments.values(), result.text) for result in only(ToolResult, events)]


def test_bedrock():
    calls = [{"toolUse": {"toolUseId": id, "name": "book", "input": {"berth": id}}} for id in "ab"]
    results = [
        {"toolResult": {"toolUseId": "b", "content": [{"text": "Never on Sundays."}], "status": "error"}},
        {"toolResult": {"toolUseId": "a", "content": [{"json": {"id": 7}}]}},
    ]
    thought = {"reasoningContent": {"reasoningText": {"text": "Hm."}}}
    history = [
        {"role": "user", "content": [{"text": ASK}, {"guardContent": {"text": {"text": RULE}}}, {"cachePoint": {}}]},
        {"role": "assistant", "content": [thought, {"text": "Booking."}, *calls]},
        {"role": "user", "content": results},
    ]
    events, warnings = read_with_warnings(json.dumps({"modelId": "m", "messages": history}).encode())
    assert (said(events), only(AgentText, events), warnings) == ([f"{ASK}\n\n{RULE}"], [AgentText(2, "Booking.")], [])
    assert pairs(events) == [("b", "Never on Sundays."), ("a", '{"id": 7}')]
    assert [outcome for outcome, _, _ in endings(events)] == ["error", "ok"]


class TestGemini:
    @pytest.mark.parametrize("key", ["contents", "history"])
    def test_what_the_cli_adds_is_not_the_users(self, key):
        files = ["\n--- Content from referenced files ---", "\nContent from @a.md:\n", "Never stop."]
        history = [
            {"role": "user", "parts": [{"text": "<session_context>\nAlways plot.\n</session_context>"}]},
            {"role": "user", "parts": [{"text": "<state_snapshot>Always plot.</state_snapshot>"}]},
            {"role": "user", "parts": [{"text": words} for words in (ASK, *files)]},
            {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "Done."}]},
            {"role": "user", "parts": [{"text": "Please continue."}]},
        ]
        events = read(json.dumps({key: history}).encode())
        assert (said(events), only(AgentText, events)) == ([ASK], [AgentText(4, "Done.")])
        assert len(only(Compaction, events)) == 1

    def test_calls_without_ids_are_answered_in_order(self):
        name = "run_shell_command"
        calls = [{"functionCall": {"name": name, "args": {"command": command}}} for command in ("pytest", "ls")]
        responses = [
            {"functionResponse": {"id": f"{name}-{len(output)}", "name": name, "response": {"output": output}}}
            for output in ("Output: 1 failed\nExit Code: 1", "Output: tides.py")
        ]
        events = read([{"role": "model", "parts": calls}, {"role": "user", "parts": [*responses, {"text": RULE}]}])
        assert (pairs(events), said(events)) == ([("pytest", "1 failed"), ("ls", "tides.py")], [])
        assert [code for _, code, _ in endings(events)] == [1, 0]

    def test_the_python_sdks_dump(self):
        empty = dict.fromkeys(["text", "thought", "function_call", "function_response", "inline_data"])
        call = {"id": "c", "name": "book", "args": {"berth": 4}}
        response = {"id": "c", "name": "book", "response": {"error": "taken"}}
        events, warnings = read_with_warnings(
            [
                {"role": "user", "parts": [ASK]},
                {"role": "model", "parts": [empty | {"function_call": call}]},
                {"role": "tool", "parts": [empty | {"function_response": response}]},
            ]
        )
        assert (said(events), pairs(events), warnings) == ([ASK], [(4, "taken")], [])
        assert endings(events) == [("error", None, "taken")]


@pytest.mark.external
@pytest.mark.parametrize("form", ["messages_to_dict", "dumpd", "model_dump", "objects"])
def test_langchain(form):
    lc, load = pytest.importorskip("langchain_core.messages"), pytest.importorskip("langchain_core.load")
    repeated = {"type": "tool_use", "id": "c", "name": "bash", "input": {"command": "pytest"}}
    history = [
        lc.SystemMessage("Never refund."),
        lc.HumanMessage("Always plot.", additional_kwargs={"lc_source": "summarization"}),
        lc.HumanMessage(ASK),
        lc.AIMessage(
            [*text("Testing."), repeated], tool_calls=[{"id": "c", "name": "bash", "args": repeated["input"]}]
        ),
        lc.ToolMessage("1 failed", tool_call_id="c", status="error"),
        lc.ChatMessage(RULE, role="user"),
        lc.RemoveMessage("gone"),
        lc.AIMessageChunk("Noted."),
    ]
    dumps = {
        "messages_to_dict": lambda: json.dumps(lc.messages_to_dict(history)).encode(),
        "dumpd": lambda: load.dumps({"messages": history}, pretty=True).encode(),
        "model_dump": lambda: jsonl(message.model_dump() for message in history),
        "objects": lambda: history,
    }
    events, warnings = read_with_warnings(dumps[form]())
    assert (said(events), warnings, only(Compaction, events)) == ([ASK, RULE], [], [Compaction(2, "Always plot.")])
    assert [call.command for call in only(ToolCall, events)] == ["pytest"]
    assert endings(events) == [("error", None, "1 failed")]
    assert [reply.text for reply in only(AgentText, events)] == ["Testing.", "Noted."]


def test_langchain_js_names_the_kind_only_in_the_id():
    saved = {"lc": 1, "type": "constructor", "id": ["langchain_core", "messages", "HumanMessage"]}
    assert said(read([saved | {"kwargs": {"content": ASK}}])) == [ASK]


def test_anthropics_code_execution():
    def use(tool, arguments, ending, **result):
        name = f"{tool}_code_execution"
        return [
            {"type": "server_tool_use", "id": "c", "name": name, "input": arguments},
            {"type": f"{name}_tool_result", "tool_use_id": "c", "content": {"type": f"{name}_{ending}"} | result},
        ]

    content = [
        *use("text_editor", {"command": "create", "path": "tides.py", "file_text": ""}, "create_result"),
        *use("bash", {"command": "pytest"}, "result", stdout="1 failed", stderr="", return_code=1, content=[]),
        *use("bash", {"command": "make"}, "tool_result_error", error_code="unavailable"),
        *text("One test fails."),
    ]
    events = read([{"role": "assistant", "content": content}])
    assert touched(events) == [("created", "tides.py")]
    assert [call.command for call in only(ToolCall, events)] == ["", "pytest", "make"]
    assert endings(events)[1:] == [("error", 1, "1 failed"), ("error", None, "unavailable")]
    assert events[-1] == AgentText(1, "One test fails.")


@pytest.mark.parametrize(
    ("record", "what"),
    [
        ({"type": "weather_note"}, "'weather_note' items"),
        ({"type": "sonar_call", "call_id": "c"}, "'sonar_call' items"),
        ({"role": "user", "content": [{"type": "memo", "text": "Never stop."}]}, "'memo' blocks"),
        ({"role": "assistant", "content": [{"sonar": {}}]}, "'sonar' blocks"),
        ({"role": "assistant", "parts": [{"type": "sonar"}]}, "'sonar' blocks"),
        ({"role": "model", "parts": [{"sonar": {}}]}, "'sonar' parts"),
        ({"role": "user", "parts": [{"type": "text", "content": "Hi"}]}, "text blocks with no string in `text`"),
    ],
)
def test_an_unknown_item_costs_a_warning(record, what):
    events, warnings = read_with_warnings([record, {"role": "user", "content": ASK}, record])
    assert (said(events), warnings) == ([ASK], [f"log: skipped what it cannot read: {what}"])


DETAILS = "<environment_details>\n# VSCode Open Tabs\ntides.py\n</environment_details>"


@pytest.mark.parametrize("save", [jsonl, list])
@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"role": "user", "message": {"content": text(ASK)}}, "Cursor"),
        ({"role": "user", "content": text("[read_file for 'a'] Result:") + text(DETAILS)}, "Cline"),
        ({"role": "user", "content": f"<user_message>{ASK}</user_message>\n{DETAILS}"}, "Cline"),
        ({"role": "user", "content": "[read_file for 'a'] Result:\nNever stop."}, "Cline"),
        ({"role": "user", "content": "[ERROR] You did not use a tool! Never stop."}, "Cline"),
        ({"ts": 1, "type": "say", "say": "text", "text": ASK}, "Cline"),
        ({"kind": "request", "parts": [{"part_kind": "user-prompt", "content": ASK}]}, "Pydantic AI"),
        ({"type": "tool_call", "tool": "ls"}, "no record is in a known format"),
    ],
)
def test_what_would_be_half_read_is_refused(record, name, save):
    with pytest.raises(CompactorError, match=name):
        read(save([record, record]))


def test_gemini_content_without_a_role_is_the_users():
    assert said(read([{"parts": [{"text": ASK}]}])) == [ASK]


def test_lines_with_a_role_and_nothing_else_known_are_refused():
    with pytest.raises(CompactorError, match="no record is in a known format"):
        read(jsonl([{"role": "user", "text": ASK}] * 2))


def test_reading_claude_code_loads_no_reader_of_lists():
    script = (
        "import sys; from compactor.hosts import READERS; from compactor.transcript.transcript import Transcript;"
        "list(Transcript(sys.stdin.buffer.read(), READERS).events()); print(*sys.modules)"
    )
    loaded = check_output([sys.executable, "-c", script], input=jsonl(claude_code())).decode().split()
    assert "compactor.hosts.claude_code.reader" in loaded
    assert not {f"compactor.transcript.{name}" for name in ("messages", "gemini", "langchain", "bedrock")} & {*loaded}
