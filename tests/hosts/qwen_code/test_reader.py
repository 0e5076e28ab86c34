from compactor.core.events import AgentText, Brief, UserText
from tests.transcript.sessions import ASK, endings, only, qwen_chain, read, said, touched
from tests.transcript.sessions import qwen_call as call
from tests.transcript.sessions import qwen_record as record


def test_what_only_looks_human():
    context = "<qwen:user-prompt-submit-context>Never.</qwen:user-prompt-submit-context>"
    records = qwen_chain(
        record("user", "Read @a.md", "\n--- Content from referenced files ---", "Never."),
        record("user", "Go on.", context),
        record("user", "Never stop.", subtype="cron", provenance="system"),
        record("user", "Never rest.", provenance="goal_runtime"),
        record(
            "user", "The user says: use feet.", subtype="mid_turn_user_message", systemPayload={"displayText": "ft"}
        ),
    )
    assert [(said.text, said.channel) for said in only(UserText, read(records))] == [
        ("Read @a.md", "prompt"),
        ("Go on.", "prompt"),
        ("ft", "queued"),
    ]


def test_thoughts_are_not_the_agents_words():
    reply = record("assistant", {"text": "Hmm.", "thought": True}, "Done.")
    assert only(AgentText, read(qwen_chain(reply))) == [AgentText(1, "Done.")]


def test_a_rewind_to_the_very_start():
    records = qwen_chain(record("user", "Use feet."), record("system", subtype="rewind"), record("user", ASK))
    records[1]["parentUuid"] = None
    assert said(read(records)) == [ASK]


def test_an_exit_code_that_notices_follow():
    report = "Output: 1 failed\nExit Code: 1\nSignal: (none)\n\nNote: it ran for long."
    records = call("run_shell_command", {"command": "pytest"}, report, {"exitCode": 1, "output": "1 failed"})
    assert endings(read(qwen_chain(*records))) == [("error", 1, "1 failed")]


def test_a_background_job_and_its_end():
    started = call("run_shell_command", {"command": "make"}, "Background shell started.\nid: bg_1\npid: 9")
    ended = "<task-notification>\n<task-id>bg_1</task-id>\n<status>failed</status>\n<exit-code>2</exit-code>"
    events = read(qwen_chain(*started, record("user", ended, subtype="notification", provenance="system")))
    assert [(event.outcome, event.exit_code, event.job) for event in events[1:]] == [
        ("running", None, "bg_1"),
        ("error", 2, "bg_1"),
    ]


def test_a_new_file_and_an_answer():
    written = call("write_file", {"file_path": "/n.txt"}, "Successfully created it.", {"filePath": "/n.txt"})
    display = {"type": "ask_user_question_answers", "answers": [{"question": "Which unit?", "answer": "Metres"}]}
    events = read(qwen_chain(*written, *call("ask_user_question", {}, "", display)))
    assert ("created", "/n.txt") in touched(events)
    assert only(UserText, events) == [UserText(4, "Metres", "answer", "Which unit?")]


def test_a_subagents_task_is_not_the_users_word():
    events = read(qwen_chain(record("user", "Count.", isSidechain=True), record("user", "More.", isSidechain=True)))
    assert (said(events), only(Brief, events)) == ([], [Brief(1, "Count.")])
