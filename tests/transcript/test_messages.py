import re

import pytest
from pydantic import BaseModel

from compactor.core.errors import CompactorError
from compactor.core.events import AgentText, Compaction, Injected, ToolCall, ToolResult, UserText
from compactor.hosts import READERS
from compactor.transcript.transcript import Transcript
from tests.transcript.sessions import SNAPSHOT, endings, jsonl, messages, only, read, said, text


def test_steps_give_the_events_of_the_whole():
    history = messages()
    for cut in range(len(history) + 1):
        later = Transcript(history[cut:], READERS)
        later.position.line = cut
        assert read(history[:cut]) + list(later.events()) == read(history)


def test_only_the_users_text_is_theirs():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    history = [
        {"role": "system", "content": "Never refund."},
        {"role": "developer", "content": text("Never apologise.")},
        {"role": "user", "content": [image, *text("What is this?"), "And this?"]},
        {"role": "user", "content": [image]},
        {"role": "user", "content": None},
        {"type": "reasoning", "summary": []},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, *text("A buoy.")]},
    ]
    assert read(history) == [UserText(3, "What is this?\n\nAnd this?"), AgentText(7, "A buoy.")]


@pytest.mark.parametrize("role", ["user", "assistant", "system", "developer"])
def test_our_snapshot_is_never_taken_back_in(role):
    assert read([{"role": role, "content": f"{SNAPSHOT}\n\nA template's closing words."}]) == [Injected(1)]


@pytest.mark.parametrize(
    "summary",
    ["Here is a summary of the conversation to date:\n\nX", "Summary of the conversation so far: X", "<summary>X"],
)
def test_a_summary_is_not_the_user(summary):
    assert read([{"role": "user", "content": f"{summary}\n\n{SNAPSHOT}"}]) == [Compaction(1, summary), Injected(1)]


def test_asking_for_a_summary_is_the_user():
    assert said(read([{"role": "user", "content": "Summary of the conversation, please."}]))


def test_compaction_items():
    block = {"role": "assistant", "content": [{"type": "compaction", "content": "So far."}]}
    item = {"type": "compaction", "encrypted_content": "x"}
    assert read([item, block]) == [Compaction(1, None), Compaction(2, "So far.")]


@pytest.mark.parametrize(
    ("output", "ending"),
    [
        ("Exit code: 2\nno such file", ("error", 2, "no such file")),
        ("ok\n[Command failed with exit code 1]", ("error", 1, "ok")),
        ("fine\nProcess exited with code 0", ("ok", 0, "fine")),
        ("<returncode>1</returncode>\nboom", ("error", 1, "boom")),
        ('{"stdout": "a", "stderr": "b", "exit_code": 3}', ("error", 3, "a\nb")),
        ("Error: no such order", ("error", None, "Error: no such order")),
        ({"error": "declined"}, ("error", None, '{"error": "declined"}')),
        ({"error": None, "id": 7}, ("ok", None, '{"error": null, "id": 7}')),
        ("The docs say that exit code 1 means no.", ("ok", None, "The docs say that exit code 1 means no.")),
        (text("in a block"), ("ok", None, "in a block")),
    ],
)
def test_how_a_result_ended(output, ending):
    assert endings(read([{"role": "tool", "tool_call_id": "c", "content": output}])) == [ending]


def test_is_error():
    block = {"type": "tool_result", "tool_use_id": "c", "content": "Never retry.", "is_error": True}
    assert read([{"role": "user", "content": [block]}]) == [ToolResult(1, "c", "Never retry.", "error")]


@pytest.mark.parametrize(
    ("approve", "outcomes"), [(True, ["awaiting", "running", "ok"]), (False, ["awaiting", "rejected"])]
)
def test_mcp_approval_is_one_call(approve, outcomes):
    history = [
        {"type": "mcp_approval_request", "id": "a1", "name": "refund", "arguments": '{"order": 7}'},
        {"type": "mcp_approval_response", "approval_request_id": "a1", "approve": approve},
        *[{"type": "mcp_call", "id": "m1", "approval_request_id": "a1", "name": "refund", "output": "done"}] * approve,
    ]
    events = read(history)
    assert only(ToolCall, events) == [ToolCall(1, "a1", "refund", {"order": 7})]
    assert [(result.call_id, result.outcome) for result in only(ToolResult, events)] == [("a1", o) for o in outcomes]


def test_built_in_shell_items():
    run = {"stdout": "1 failed", "stderr": "", "outcome": {"type": "exit", "exit_code": 1}}
    call, result = read(
        [
            {"type": "shell_call", "call_id": "c", "action": {"commands": ["cd app", "pytest"]}},
            {"type": "shell_call_output", "call_id": "c", "output": [run]},
        ]
    )
    assert (call.command, result) == ("cd app\npytest", ToolResult(2, "c", "1 failed", "error", 1))


def test_an_sdks_own_objects():
    class Block(BaseModel):
        type: str = "text"
        text: str

    class Message(BaseModel):
        role: str
        content: str

    history = [Message(role="user", content="Hello"), {"role": "assistant", "content": [Block(text="Hi")]}]
    assert read(history) == [UserText(1, "Hello"), AgentText(2, "Hi")]


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ({"speaker": "me"}, "[1].role: expected one of user,"),
        ({"role": "human", "content": "hi"}, "[1].role:"),
        ({"role": "user", "text": "hi"}, "[1].content: missing"),
        ({"role": "user", "content": 7}, "[1].content: expected text or a list of blocks, got int"),
        ({"role": "assistant", "tool_calls": "x"}, "[1].tool_calls:"),
        ({"role": "tool", "content": "x"}, "[1].tool_call_id:"),
        ("hi", "[1]: expected a message"),
    ],
)
def test_an_unknown_shape_names_the_index_and_field(message, complaint):
    with pytest.raises(CompactorError, match=re.escape(f"messages{complaint}")):
        read([{"role": "user", "content": "fine"}, message])


def test_a_list_with_nothing_known():
    with pytest.raises(CompactorError, match=re.escape("messages[0].role")):
        read([{"from": "human", "value": "hi"}])


def test_in_json_lines_an_unknown_shape_costs_its_line():
    transcript = Transcript(jsonl([{"role": "user", "content": "fine"}, {"speaker": "me"}]), READERS, "log")
    assert (said(list(transcript.events())), transcript.warnings) == (["fine"], ["log: skipped 1 unreadable line"])
