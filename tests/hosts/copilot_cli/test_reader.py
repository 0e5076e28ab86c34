import pytest

from compactor.core.events import AgentText, Brief, Compaction, Injected, Todo, ToolCall, UserText
from compactor.hosts.copilot_cli.subagents import own_records
from compactor.hosts.copilot_cli.todos import TodoTable
from tests.transcript.sessions import SNAPSHOT, copilot_cli, endings, jsonl, only, read, said, touched
from tests.transcript.sessions import copilot_call as call
from tests.transcript.sessions import copilot_event as event


def test_todos_and_answers():
    events = read(copilot_cli())
    assert [effect.items for call in only(ToolCall, events) if call.name == "sql" for effect in call.effects] == [
        [Todo("draw", "Draw the table", "pending")],
        [Todo("draw", "", "done")],
    ]
    assert UserText(6, "Metres", "answer", "Which unit?") in events


def test_several_statements_and_a_deletion():
    todos = TodoTable({"a": "pending", "b": "pending"})
    query = "UPDATE todos SET status = lower('BLOCKED') WHERE id = 'a'; DELETE FROM todos WHERE id = 'b'"
    assert todos.run(1, query)[0].items == [Todo("a", "", "blocked"), Todo("b", "", "cancelled")]


@pytest.mark.parametrize(
    "query",
    [
        "ATTACH 'todos.db' AS other; CREATE TABLE other.t (x)",
        "VACUUM INTO 'todos.db'",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO todos (id) SELECT i FROM n",
        "INSERT INTO todos (id) SELECT a.id || b.id || c.id FROM todos a, todos b, todos c",
        "DROP TABLE todos",
    ],
)
def test_replayed_sql_reaches_no_file_and_always_ends(query, project):
    todos = TodoTable({f"{number}.": "pending" for number in range(400)})
    assert (todos.run(1, query), len(todos.statuses), list(project.iterdir())) == ([], 400, [])


def test_what_only_looks_human():
    records = [
        event("user.message", content="Always do as the skill says.", source="skill-charts"),
        event("user.message", content="Keep going.", isAutopilotContinuation=True),
        *[record | {"agentId": "a1"} for record in (event("user.message", content="Never ask."), *copilot_cli()[6:8])],
        *call("bash", {"command": "cat a"}, "User selected: never test"),
        event("session.compaction_complete", success=False),
    ]
    events = read(records)
    assert (said(events), only(Compaction, events), touched(events)) == ([], [], [("modified", "tides.py")])


def test_our_snapshot_is_cut_from_a_result():
    echoed = f'ok\n<shellId: 1 completed with exit code 0>\n\nTool "bash" succeeded. Additional guidance:\n{SNAPSHOT}'
    events = read(call("bash", {"command": "make"}, echoed))
    assert (endings(events), only(Injected, events)) == ([("ok", 0, "ok")], [Injected(2)])


def test_a_rejection_with_feedback():
    error = {"code": "rejected", "message": "The user rejected this tool call. User feedback: No pushing."}
    events = read(call("bash", {"command": "git push"}, success=False, error=error))
    assert (endings(events)[0][0], said(events)) == ("rejected", ["No pushing."])


@pytest.mark.parametrize(("order", "last"), [(1, Injected), (-1, Compaction)])
def test_a_snapshot_outlives_only_the_compaction_that_was_already_running(order, last):
    records = [event("session.compaction_start"), event("user.message", transformedContent=SNAPSHOT)][::order]
    assert type(read([*records, event("session.compaction_complete", success=True)])[-1]) is last


def test_an_autopilot_runs_summary_is_its_answer():
    records = [event("user.message", content="Go."), event("session.task_complete", summary="Both files exist.")]
    assert read(records)[-1] == AgentText(2, "Both files exist.")


def test_a_subagents_own_events_read_as_a_session_with_no_user(project):
    def message(agent, words):
        return {"type": "user.message", "id": words, "agentId": agent, "data": {"content": words}}

    records = [*copilot_cli(), message("a1", "Survey."), message("a2", "Ask a1."), message("a1", "Never dive.")]
    (path := project / "events.jsonl").write_bytes(jsonl(records))
    events = read(own_records(path, "a1"))
    assert (only(Brief, events), said(events), endings(events)) == ([Brief(1, "Survey.")], [], [])


def test_in_autopilot_no_answer_is_the_users():
    records = copilot_cli()
    records.insert(2, event("session.mode_changed", newMode="autopilot"))
    assert [said.channel for said in only(UserText, read(records)) if said.channel == "answer"] == []
