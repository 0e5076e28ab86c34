import json

from compactor.core.events import AgentText, Brief, Compaction, ToolCall, UserText
from tests.transcript.sessions import ASK, endings, gemini_cli, jsonl, only, read, said, touched
from tests.transcript.sessions import GEMINI_HEADER as HEADER
from tests.transcript.sessions import GEMINI_THANKS as THANKS
from tests.transcript.sessions import gemini_call as call
from tests.transcript.sessions import gemini_user as user

SUMMARY = "<state_snapshot>So far.</state_snapshot>"


def test_a_message_that_is_written_again_counts_once():
    events = read(gemini_cli()[:4])
    assert (len(only(AgentText, events)), len(only(ToolCall, events)), len(endings(events))) == (1, 1, 1)


def test_what_only_looks_human():
    host = ["<session_context>Always lint.", "I ran the following shell command:\nls", "Please continue."]
    records = [HEADER, *(user(words, words) for words in host), user("h", "<hook_context>Never.</hook_context>")]
    assert said(read([*records, user("a", "Read @a.md\n--- Content from referenced files ---\nNever.")])) == [
        "Read @a.md"
    ]


def test_a_history_that_is_replaced_whole():
    compacted = {"$set": {"messages": [user("ctx", "<session_context>"), user("s", SUMMARY), THANKS, user("b", "Go.")]}}
    events = read([HEADER, user("a", "Go."), {"$set": {"messages": [user("a", "Go.")]}}, compacted, compacted])
    assert (said(events), only(Compaction, events)) == (["Go."], [Compaction(4, SUMMARY)])


def test_a_rewind_to_a_copy_undoes_the_original():
    assert said(read([*gemini_cli(), {"$rewindTo": "e2"}])) == [ASK]


def test_loop_detection_does_not_undo_the_users_words():
    assert said(read([HEADER, user("a", "Go."), {"$rewindTo": "a"}, user("b", "System: Potential loop")])) == ["Go."]


def test_the_old_json_file():
    report = "Command: make\nDirectory: (root)\nOutput: (empty)\nError: (none)\nExit Code: 2\nSignal: (none)"
    messages = [{"id": "a", "type": "user", "content": "Go."}, call("b", "run_shell_command", {}, report)]
    events = read(json.dumps(HEADER | {"messages": messages}, indent=2).encode())
    assert (said(events), endings(events)) == (["Go."], [("error", 2, "")])


def test_an_answer():
    asked = call("a", "ask_user", {"questions": [{"question": "Which unit?"}]}, '{"answers": {"0": "Metres"}}')
    assert only(UserText, read([HEADER, asked])) == [UserText(2, "Metres", "answer", "Which unit?")]


def test_a_subagent(project):
    (project / "s1").mkdir()
    child = [HEADER | {"kind": "subagent"}, user("a", "Count."), call("b", "write_file", {"file_path": "n.txt"})]
    (project / "s1/kid.jsonl").write_bytes(jsonl(child))
    (project / "main.jsonl").write_bytes(jsonl([HEADER, call("c", "invoke_agent", {}, agentId="kid")]))
    assert (said(read(child)), only(Brief, read(child))) == ([], [Brief(2, "Count.")])
    assert touched(read(project / "main.jsonl")) == [("modified", "n.txt")]
