from compactor.core.events import AgentText, Compaction, ToolCall, ToolResult, UserText
from compactor.hosts import READERS
from compactor.testing import Conversation
from compactor.transcript.transcript import Transcript


def test_each_step_is_read_as_its_event():
    chat = Conversation().user("Fix it.").agent("Looking.").shell("pytest", "1 failed", 1).edit("a.py").compaction("S")
    chat.tool("send_mail", {"to": "a"}, result=None)
    wanted = (UserText, AgentText, ToolCall, ToolResult, Compaction)
    user, agent, shell, failed, edit, _, compaction, unanswered = (
        event for event in Transcript(chat.records, READERS).events() if isinstance(event, wanted)
    )
    assert (user.text, agent.text, compaction.summary) == ("Fix it.", "Looking.", "S")
    assert (shell.command, failed.exit_code, failed.text) == ("pytest", 1, "1 failed")
    assert edit.effects[0].path == "/project/a.py"
    assert unanswered.arguments == {"to": "a"}


def test_the_written_file_gives_the_same_snapshot(cli, project):
    chat = Conversation().user("Rename the café module.")
    assert "café" in chat.snapshot().text
    assert cli("snapshot", chat.write(project / "chat.jsonl")).stdout == chat.snapshot().text + "\n"
