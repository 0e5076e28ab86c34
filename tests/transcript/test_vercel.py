"""tests/integrations/test_vercel.py has messages that the real package wrote."""

import pytest

from compactor.core.events import AgentText, ToolCall, ToolResult, UserText
from tests.transcript.sessions import only, read

CALL = {"toolCallId": "c1", "toolName": "bash", "input": {"command": "pytest"}}


def ending(history):
    return [(result.outcome, result.text) for result in only(ToolResult, read(history))]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"output": {"type": "text", "value": "3 passed"}}, ("ok", "3 passed")),
        ({"output": {"type": "json", "value": {"exitCode": 1, "stdout": "1 failed"}}}, ("error", "1 failed")),
        ({"output": {"type": "error-text", "value": "no"}}, ("error", "no")),
        ({"output": {"type": "error-json", "value": {"code": 7}}}, ("error", '{"code": 7}')),
        ({"output": {"type": "execution-denied", "reason": "not now"}}, ("rejected", "not now")),
        ({"output": {"type": "content", "value": [{"type": "text", "text": "a"}, {"type": "file"}]}}, ("ok", "a")),
        ({"output": {"type": "content", "value": [{"type": "image-data", "data": "AAAA"}]}}, ("ok", "")),
        ({"result": "no", "isError": True}, ("error", "no")),
    ],
)
def test_a_model_messages_result(fields, expected):
    history = [
        {"role": "assistant", "content": [{"type": "reasoning", "text": "Hm."}, {"type": "tool-call", **CALL}]},
        {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c1", **fields}]},
    ]
    call, result = read(history)
    assert (call.id, call.command, result.call_id) == ("c1", "pytest", "c1")
    assert ending(history) == [expected]


def test_a_call_waits_for_its_approval_and_then_for_its_result():
    request = {"type": "tool-approval-request", "approvalId": "a1", "toolCallId": "c1"}
    history = [
        {"role": "assistant", "content": [{"type": "tool-call", **CALL}, request]},
        {"role": "tool", "content": [{"type": "tool-approval-response", "approvalId": "a1", "approved": True}]},
    ]
    assert ending(history) == [("awaiting", "")]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"state": "input-available"}, []),
        ({"state": "approval-requested", "approval": {"id": "a1"}}, [("awaiting", "")]),
        ({"state": "approval-responded", "approval": {"approved": False, "reason": "no"}}, [("rejected", "no")]),
        ({"state": "output-denied"}, [("rejected", "")]),
        ({"state": "output-error", "errorText": "boom"}, [("error", "boom")]),
        ({"state": "output-available", "output": "so far", "preliminary": True}, []),
        ({"state": "output-available", "output": {"id": 7}}, [("ok", '{"id": 7}')]),
    ],
)
@pytest.mark.parametrize("naming", [{"type": "tool-bash"}, {"type": "dynamic-tool", "toolName": "bash"}])
def test_a_ui_messages_tool_part(naming, fields, expected):
    history = [{"role": "assistant", "parts": [{**naming, "toolCallId": "c1", "input": CALL["input"], **fields}]}]
    assert [call.command for call in only(ToolCall, read(history))] == ["pytest"]
    assert ending(history) == expected


def test_a_ui_message_is_read_in_order_and_only_its_text_is_said():
    done = {"type": "tool-invocation", "toolInvocation": {**CALL, "state": "result", "result": "ok"}}
    unsaid = [{"type": "step-start"}, {"type": "reasoning", "text": "Hm."}, {"type": "data-note", "text": "Never."}]
    events = read(
        [
            {"id": "1", "role": "user", "parts": [*unsaid, {"type": "text", "text": "Fix it."}]},
            {"id": "2", "role": "assistant", "parts": [*unsaid, done, {"type": "text", "text": "Fixed."}]},
        ]
    )
    assert list(map(type, events)) == [UserText, ToolCall, ToolResult, AgentText]
    assert (events[0].text, events[-1].text) == ("Fix it.", "Fixed.")
