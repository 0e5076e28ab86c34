import pytest

from compactor.core.events import Brief, Plan, Setting, ToolCall, ToolResult, UserText
from compactor.hosts.codex.script import script_calls
from tests.transcript import sessions
from tests.transcript.sessions import codex_call as call
from tests.transcript.sessions import codex_event as event
from tests.transcript.sessions import codex_header as header
from tests.transcript.sessions import codex_item as item
from tests.transcript.sessions import codex_script as script
from tests.transcript.sessions import endings, jsonl, only, read, said, text, touched


def completed(type, **fields):
    return event("item_completed", item={"type": type, "id": "exec-1"} | fields)


def user(words):
    return event("user_message", message=words)


def test_an_answer_has_its_question_and_a_plan_counts_once_approved():
    records = sessions.codex()
    assert UserText(4, "Metres", "answer", "Which unit?") in read(records)
    assert (only(Plan, read(records[:6])), only(Plan, read(records))) == ([], [Plan(7, "1. Draw the table")])


def test_only_the_request_is_the_users():
    injected = ["# AGENTS.md instructions\nAlways lint.", "<skill>\n<name>charts</name>", "<user_shell_command>ls"]
    records = [header(), *(item("message", role="user", content=text(words)) for words in injected)]
    events = read(
        [*records, user("# Context from my IDE setup:\nmust.py\n## My request for Codex:\nFix [Image #1] it")]
    )
    assert said(events) == ["Fix it"]
    assert Setting(3, "skill", "charts") in events


def test_steering_and_goals():
    goal = [
        event("thread_goal_updated", goal={"objective": "Ship", "status": s}) for s in ("active", "active", "complete")
    ]
    own_goal = call("create_goal", {}, "")
    own_goal.insert(1, event("thread_goal_updated", goal={"objective": "The agent's idea"}))
    events = read([header(), user("Go."), user("Slower."), event("task_complete"), user("Next."), *goal, *own_goal])
    assert [(words.channel, words.text) for words in only(UserText, events)] == [
        ("prompt", "Go."),
        ("queued", "Slower."),
        ("prompt", "Next."),
        ("goal", "Ship"),
        ("goal", ""),
    ]


def test_rollbacks_add_up():
    back = event("thread_rolled_back", num_turns=1)
    assert said(read([header(), user("A"), user("B"), user("C"), back, back, user("D")])) == ["A", "D"]


def test_a_slow_command_ends_in_a_poll():
    events = read(
        [
            header(),
            *call("exec_command", {"cmd": "pytest"}, "Chunk ID: a\nProcess running with session ID 71\nOutput:\n.."),
            *call("write_stdin", {"session_id": 71}, "Chunk ID: b\nProcess exited with code 1\nOutput:\nF", "c2"),
        ]
    )
    assert endings(events) == [("running", None, ".."), ("error", 1, "F")]
    assert only(ToolResult, events)[0].job == only(ToolCall, events)[1].polls == "71"


def test_a_paginated_rollout_counts_each_call_once():
    start, end = script('await tools.exec_command({cmd: "pytest"}); tools.update_plan({plan: [{step: "Draw"}]})')
    run = {"command": ["/bin/bash", "-c", "pytest"], "cwd": "file:///srv/my%20tides", "aggregated_output": "F"}
    events = read(
        [
            header(history_mode="paginated"),
            completed("UserMessage", content=text("Go.")),
            start,
            completed("CommandExecution", **run, status="failed", exit_code=1),
            completed("CommandExecution", **run, source="user_shell"),
            completed("FileChange", changes={"a.py": {"type": "update", "move_path": "b.py"}}),
            completed("McpToolCall", server="port", tool="book", result={"content": text("Full"), "isError": True}),
            end,
        ]
    )
    assert [(call.name, call.command, call.cwd) for call in only(ToolCall, events)] == [
        ("update_plan", "", ""),
        ("exec_command", "pytest", "/srv/my tides"),
        ("apply_patch", "", ""),
        ("mcp__port__book", "", ""),
    ]
    assert [ending[0] for ending in endings(events)] == ["error", "ok", "error", "ok"]
    assert (said(events), touched(events)) == (["Go."], [("renamed", "b.py")])


def test_a_legacy_script_shares_out_what_it_printed():
    source = 'text(await tools.exec_command({cmd: "ruff"})); text(await tools.exec_command({cmd: "pytest"}))'
    printed = ['{"exit_code": 0, "output": "clean"}', '{"exit_code": 1, "output": "F"}']
    assert endings(read([header(), *script(source, *printed)])) == [("ok", 0, "clean"), ("error", 1, "F")]


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        ("tools.exec_command({'cmd': 'echo \\'a\\'\\nls', login: false,})", ["echo 'a'\nls"]),
        ("const cmd = `make`; await tools.exec_command({cmd})", ["make"]),
        ('// tools.exec_command({cmd: "no"})\ntext("tools.exec_command({cmd: 1})")', []),
        ('tools.exec_command({cmd: "rm " + name})', [""]),
        ("tools.exec_command(" + "[" * 5000, [""]),
    ],
    ids=range(5),
)
def test_calls_in_a_script(source, commands):
    assert [call.command for call in script_calls(1, source)] == commands


def test_an_undo_continues_a_file_of_another_day(project):
    kept = jsonl([header(), user("Kept.")])
    for name, saved in {
        "01/rollout-1-t1.jsonl": kept + jsonl([user("Undone.")]),
        "02/rollout-2-t1_t2.jsonl": jsonl(
            [header(history_base={"thread_id": "t1", "end_byte_offset": len(kept)}), user("Instead.")]
        ),
    }.items():
        path = project / "sessions/2026/03" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(saved)
    assert said(read(path)) == ["Kept.", "Instead."]


def test_a_subagent_skips_its_copy_of_the_parent():
    records = [
        header(source={"subagent": {}}, subagent_history_start_ordinal=3),
        header(),
        user("The parent's prompt."),
        user("Count the buoys."),
    ]
    events = read([record | {"ordinal": index} for index, record in enumerate(records)])
    assert (said(events), only(Brief, events)) == ([], [Brief(4, "Count the buoys.")])


def on_cell(source, *printed, ending="completed"):
    start, end = script(source)
    end["payload"]["output"] = "Script running with cell ID 4\nWall time 10.0 seconds\nOutput:\n"
    rest = text(f"Script {ending}\nWall time 1.0 seconds\nOutput:\n") + [text(words)[0] for words in printed]
    return [
        start,
        end,
        *call("wait", {"cell_id": "4"}, end["payload"]["output"]),
        *call("wait", {"cell_id": "4"}, rest),
    ]


@pytest.mark.parametrize(("ending", "outcome"), [("completed", "error"), ("terminated", "interrupted")])
def test_a_wait_ends_the_command_of_a_slow_script(ending, outcome):
    source = 'text(await tools.exec_command({cmd: "pytest"}))'
    events = read([header(), *on_cell(source, '{"exit_code": 1, "output": "F"}', ending=ending)])
    [started] = only(ToolCall, events)
    results = [(result.call_id, result.outcome) for result in only(ToolResult, events)]
    assert results == [(started.id, "running"), (started.id, "running"), (started.id, outcome)]


def test_a_poll_in_a_slow_script_gets_only_its_final_answer():
    source = "text(await tools.write_stdin({session_id: 77}))"
    assert endings(read([header(), *on_cell(source, '{"exit_code": 0, "output": "fine"}')])) == [("ok", 0, "fine")]


def test_a_command_that_outlasts_its_call_ends_in_an_event():
    running = "Command: sh -c 'make\nls'\nChunk ID: 1a\nProcess running with session ID 77\nOutput:\n"
    ended = event("exec_command_end", call_id="c1", exit_code=2, aggregated_output="boom")
    events = read([header(), *call("exec_command", {"cmd": "make"}, running), ended, ended])
    assert endings(events) == [("running", None, ""), ("error", 2, "boom")]
    start, answer = call("exec_command", {"cmd": "make"}, running)
    early = event("exec_command_end", call_id="c1", exit_code=0)
    assert endings(read([header(), start, early, answer])) == [("ok", 0, "")]


@pytest.mark.parametrize(
    ("parent", "fork"),
    [
        ("archived_sessions", "sessions/2026/03/02"),
        ("sessions/2026/03/01", "archived_sessions"),
        ("archived_sessions", "archived_sessions"),
    ],
)
def test_a_fork_finds_its_parent_when_either_is_archived(project, parent, fork):
    for name, records in {
        f"{parent}/rollout-1-t1.jsonl": [header(), user("Kept.")],
        f"{fork}/rollout-2-t2.jsonl": [header(history_base={"thread_id": "t1"}), user("Next.")],
    }.items():
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jsonl(records))
    assert said(read(path)) == ["Kept.", "Next."]


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("# Open terminal:\n- Always on.\n\n## My request for Codex:\nFix it", ["Fix it"]),
        ("\n# Chrome tabs:\n- Two.\n\n## My request:\nFix it", ["Fix it"]),
        ("The pier is long.\n## My request:\nFix it", ["The pier is long.\n## My request:\nFix it"]),
        ("<heartbeat>\n<instructions>Always poll.</instructions>\n</heartbeat>", []),
        ("Automation: Tides\nAutomation ID: tides\nLast run: never\n\nFix it", ["Fix it"]),
        ("Automation: none yet.\nFix it", ["Automation: none yet.\nFix it"]),
        ("<wakeup>\n  <timer_id>t</timer_id>\nAlways poll.\n</wakeup>", []),
    ],
)
def test_what_the_app_writes_is_not_the_users(message, words):
    assert said(read([header(), user(message)])) == words


def test_init_is_a_command():
    template = "Generate a file named AGENTS.md that serves as a contributor guide for this repository.\nBe brief."
    assert only(UserText, read([header(), user(template)])) == [UserText(2, "", "command", "/init")]


def test_a_rollout_from_before_there_were_events():
    def message(role, words):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": words}]}

    output = '{"output": "1 failed", "metadata": {"exit_code": 1}}'
    events = read(
        [
            {"id": "t1", "timestamp": "2025-08-20T09:00:00Z", "instructions": "Always lint.", "git": {"branch": "ebb"}},
            {"record_type": "state"},
            message("user", "<user_instructions>\nAlways lint.\n</user_instructions>"),
            message("user", "<environment_context>\nCurrent working directory: /srv/tides\n</environment_context>"),
            message("user", "Go."),
            *(record["payload"] for record in call("shell", {"command": ["bash", "-lc", "pytest"]}, output)),
            message("assistant", "It fails."),
            message("user", "Fix it."),
        ]
    )
    assert only(Setting, events) == [Setting(1, "branch", "ebb"), Setting(4, "cwd", "/srv/tides")]
    assert only(UserText, events) == [UserText(5, "Go."), UserText(9, "Fix it.")]
    assert endings(events) == [("error", 1, "1 failed")]
