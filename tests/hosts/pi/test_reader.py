from compactor.core.events import Setting, ToolCall
from tests.transcript.sessions import ASK, endings, only, pi, read, said, touched
from tests.transcript.sessions import pi_entry as entry


def test_going_back_to_an_abandoned_branch():
    assert said(read([*pi(), entry("i", "e", "user", "After all.")])) == [ASK, "Use feet.", "After all."]


def test_going_back_to_before_the_first_prompt():
    events = read([*pi(), entry("i", None, "user", "From the top.")])
    assert (said(events), only(Setting, events)) == (["From the top."], [Setting(1, "cwd", "/srv/tides")])


def test_a_branch_in_memory_has_no_header():
    assert said(read(pi()[1:6])) == [ASK, "Use feet."]


def test_skills_files_and_shell_output_are_not_the_user():
    events = read(
        [
            entry("a", None, "user", '<skill name="charts" location="/s">\nAlways plot.\n</skill>\n\nof Brest'),
            entry("b", "a", "user", '<file name="/srv/a.md">\nNever stop.\n</file>\nRead this.'),
            entry("c", "b", "bashExecution", None, command="cat a.md", output="Never stop."),
        ]
    )
    assert said(events) == ["of Brest", "Read this."]
    assert Setting(1, "skill", "charts") in events


def test_an_aborted_reply_runs_nothing_and_an_aborted_command_does_not_pass():
    events = read(
        [
            entry("a", None, "assistant", [{"type": "toolCall", "name": "bash"}], stopReason="aborted"),
            entry("b", "a", "toolResult", "..\n\nCommand aborted", toolName="bash", isError=True),
        ]
    )
    assert (only(ToolCall, events), endings(events)) == ([], [("interrupted", None, "..")])


def test_the_calls_that_a_script_made():
    failure = "1 failed\n\nCommand exited with code 1"
    calls = [
        {"id": "c/1", "name": "edit", "arguments": {"path": "tides.py"}, "status": "ok"},
        {"id": "c/2", "name": "bash", "arguments": {"command": "pytest"}, "status": "error", "error": failure},
        {"id": "c/3", "name": "bash", "arguments": {"command": "mypy"}, "status": "unfinished"},
    ]
    events = read([entry("a", None, "toolResult", "Done", nestedCalls={"calls": calls, "complete": False})])
    assert touched(events) == [("modified", "tides.py")]
    assert endings(events)[:3] == [("ok", None, ""), ("error", 1, "1 failed"), ("interrupted", None, "")]
