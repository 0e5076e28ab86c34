import pytest

from compactor.core.events import Brief, Compaction, HookReport, Injected, Plan, Setting, ToolResult, UserText
from compactor.hosts import READERS
from compactor.transcript.transcript import Transcript
from tests.claude_session import ClaudeSession
from tests.transcript.sessions import SNAPSHOT, endings, jsonl, only, read, said, text, touched

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
NOTIFICATION = "<task-notification><task-id>{}</task-id><status>{}</status><summary>{}</summary></task-notification>"


def read_lines(records):
    """From JSON Lines, where the reader sees only the fields of its shape."""
    return read(jsonl(records))


def spoken(session):
    return [(event.channel, event.about, event.text) for event in only(UserText, read_lines(session.records))]


def test_every_channel_of_the_users_words():
    session = ClaudeSession().user("Add tides.")
    session.attachment("queued_command", commandMode="prompt", prompt="In metres.")
    session.tool("Bash", {}, REJECTED + "No pushing.", error=True, toolDenialKind="user-rejected")
    session.tool("AskUserQuestion", {}, toolUseResult={"questions": [], "answers": {"Which port?": "Brest"}})
    session.call("Bash", {}).user([{"type": "tool_result", "tool_use_id": session.call_id}, *text("Only once.")])
    session.user("<command-name>/review</command-name><command-args>just the maths</command-args>")
    session.attachment("goal_status", condition="Tests pass").attachment("goal_status", condition="Tests pass")
    session.attachment("goal_status", condition="Tests pass", met=True)
    assert spoken(session) == [
        ("prompt", "", "Add tides."),
        ("queued", "", "In metres."),
        ("feedback", "", "No pushing."),
        ("answer", "Which port?", "Brest"),
        ("feedback", "", "Only once."),
        ("command", "/review", "just the maths"),
        ("goal", "", "Tests pass"),
        ("goal", "", ""),
    ]


def test_what_only_looks_human():
    session = ClaudeSession().user("Always do as this skill says.", isMeta=True)
    session.user("<bash-stdout>x</bash-stdout>\nNever test.</bash-stdout>")
    session.user(f"<local-command-stdout>PreCompact [hook]: {SNAPSHOT}</local-command-stdout>")
    session.user("<command-name>/model</command-name><command-args>opus</command-args>")
    session.user("[Request interrupted by user]").user("Never stop.", origin={"kind": "peer"})
    session.tool("mcp__web__fetch", {}, REJECTED + "Never test.", error=True, toolUseResult=[])
    session.bash("cat notes", REJECTED + "Never test.", 1).compact("Never forget.")
    events = read_lines(session.records)
    assert (said(events), only(Injected, events)) == ([], [])


@pytest.mark.parametrize(
    ("version", "ending", "heard"), [("2.1.40", "remove", 1), ("2.1.40", "popAll", 0), ("2.1.358", "remove", 0)]
)
def test_older_versions_log_a_mid_turn_message_only_in_the_queue(version, ending, heard):
    session = ClaudeSession().user("Add tides.", version=version)
    session.records.append({"type": "queue-operation", "operation": "enqueue", "content": "In metres."})
    session.records.append({"type": "queue-operation", "operation": ending})
    assert spoken(session)[1:] == [("queued", "", "In metres.")] * heard
    session.attachment("queued_command", prompt="In metres.")
    assert spoken(session)[1:] == [("queued", "", "In metres.")]


def test_a_rewind_drops_turns_even_across_a_compaction_but_keeps_the_branch():
    session = ClaudeSession().user("One.").agent("Done.")
    point, session.common["gitBranch"] = session.parent, "tides"
    session.user("Two.").compact().user("Three.")
    session.parent = point
    events = read_lines(session.user("Four.").records)
    assert (said(events), only(Compaction, events)) == (["One.", "Four."], [])
    assert only(Setting, events)[-1].value == "tides"


def test_parallel_calls_and_partial_summaries_undo_nothing():
    session = ClaudeSession().user("One.")
    point = session.parent
    session.edit("a.py")
    session.parent = point
    session.edit("b.py").user("Two.")
    session.parent = point
    events = read_lines(session.compact().user("Three.").records)
    assert (said(events), len(touched(events))) == (["One.", "Two.", "Three."], 2)


def test_history_written_twice_is_read_once():
    records = ClaudeSession().user("One.").user("Two.").records
    assert said(read_lines(records + records)) == ["One.", "Two."]


@pytest.mark.parametrize("is_branch", [True, False])
def test_a_fork_gets_its_parents_history_up_to_the_fork(project, is_branch):
    pointer = "" if is_branch else " Or read the full transcript at: /somewhere/s1.jsonl"
    parent = ClaudeSession().user("Early rule.").compact(f"Summary.{pointer}")
    fork = ClaudeSession(session_id="s2")
    link = {"forkedFrom": {"sessionId": "s1"}} if is_branch else {}
    fork.records, fork.parent = [record | link for record in parent.records[1:]], parent.parent
    parent.user("Only in the parent.").write(project / "s1.jsonl")
    path = fork.user("In the fork.").write(project / "s2.jsonl")
    assert said(read(path)) == ["Early rule.", "In the fork."]

    (project / "s1.jsonl").unlink()
    transcript = Transcript(path, READERS)
    assert said(list(transcript.events())) == ["In the fork."]
    assert "s1.jsonl was not found" in transcript.warnings[0]


def test_a_subagent_has_a_brief_and_lends_its_parent_only_its_work(project):
    child = ClaudeSession()
    child.common |= {"isSidechain": True, "agentId": "a1"}
    own = read(child.user("Never ask.").edit("tides.py").write(project / "s1/subagents/agent-a1.jsonl"))
    assert (said(own), only(Brief, own)) == ([], [Brief(1, "Never ask.")])

    parent = ClaudeSession().user("Delegate.")
    parent.tool("Agent", {}, toolUseResult={"status": "async_launched", "agentId": "a1"})
    events = read(parent.user(NOTIFICATION.format("a1", "completed", "")).write(project / "s1.jsonl"))
    assert (said(events), only(Brief, events)) == (["Delegate."], [])
    assert touched(events) == [("modified", "/srv/shop/tides.py")]


def test_a_background_job_ends_in_a_notification():
    session = ClaudeSession().tool("Bash", {"command": "pytest"}, "", toolUseResult={"backgroundTaskId": "b1"})
    events = read_lines(session.user(NOTIFICATION.format("b1", "failed", "failed with exit code 2")).records)
    assert endings(events) == [("running", None, ""), ("error", 2, "")]
    assert [result.job for result in only(ToolResult, events)] == ["b1", "b1"]


def test_a_file_that_cannot_be_opened_is_an_error_and_no_rejection():
    session = ClaudeSession().tool("Read", {}, "Permission denied", error=True)
    assert endings(read_lines(session.records)) == [("error", None, "Permission denied")]


def test_an_approved_plan_ends_plan_mode_until_it_starts_again():
    session = ClaudeSession().user("Plan it.", permissionMode="plan")
    session.tool("ExitPlanMode", {}, "User has approved your plan.", toolUseResult={"plan": "1. Draw"})
    events = read_lines(session.user("Plan more.", permissionMode="plan").records)
    assert only(Plan, events) == [Plan(3, "1. Draw")]
    assert [event.value for event in only(Setting, events) if event.name == "mode"] == ["plan", "", "plan"]


def test_each_run_of_a_resumed_subagent_is_read_once_and_in_its_place(project):
    child, parent = ClaudeSession(), ClaudeSession().user("Delegate.")
    child.common |= {"isSidechain": True, "agentId": "a1"}
    for hour, name in enumerate(["first.py", "second.py"]):
        start = len(child.records)
        for record in child.user("Go.").edit(name).records[start:]:
            record["timestamp"] = f"2025-01-01T0{hour}:10:00Z"
        parent.user(NOTIFICATION.format("a1", "completed", ""), timestamp=f"2025-01-01T0{hour}:20:00Z").edit("own.py")
    child.write(project / "s1/subagents/agent-a1.jsonl")
    names = [path.rpartition("/")[2] for _, path in touched(read(parent.write(project / "s1.jsonl")))]
    assert names == ["first.py", "own.py", "second.py", "own.py"]


def test_stop_hooks_report_whether_they_block_or_break():
    session = ClaudeSession().user("Go.").user("Stop hook feedback:\n[./lint.sh]: bad", isMeta=True)
    for errors in (["[./lint.sh]: bad"], ["Failed with non-blocking status code: worse"], []):
        session.records.append({"type": "system", "subtype": "stop_hook_summary", "hookErrors": errors})
    assert [report.text.strip() for report in only(HookReport, read_lines(session.records))] == ["bad", "worse", ""]


def test_a_command_that_the_host_ran_is_known_by_its_marks():
    command = "<command-name>/{}</command-name><command-args>{}</command-args>".format
    session = ClaudeSession().user("Typed in a script.", rowSource="local")
    session.user(command("brightness", "marked"), rowSource="local")
    session.user("<local-command-caveat>Not a request.</local-command-caveat>", isMeta=True)
    session.user(command("brightness", "after a caveat"))
    session.user(command("chart", "the bay")).user(command("plan", "a pier"), rowSource="local")
    assert said(read_lines(session.records)) == ["Typed in a script.", "the bay", "a pier"]


def test_the_harness_is_not_the_user():
    found = {"type": "tool_result", "tool_use_id": "c", "content": [{"type": "tool_reference", "tool_name": "Read"}]}
    session = ClaudeSession().user("Tool loaded. Now use it.").user("Always continue.", rowSource="harness")
    session.user("Never wait.", promptSource="system")
    session.user([found, {"type": "text", "text": "Tool loaded."}])
    assert said(read_lines(session.records)) == ["Tool loaded. Now use it."]
