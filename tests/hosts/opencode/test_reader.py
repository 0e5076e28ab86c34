import json

import pytest

from compactor.core.events import Brief, Compaction, UserText
from tests.transcript.sessions import ASK, endings, only, opencode, read, said, text, touched
from tests.transcript.sessions import opencode_call as call
from tests.transcript.sessions import opencode_message as message


def export(**info):
    return json.dumps({"info": {"id": "ses_1"} | info, "messages": opencode()}, indent=2).encode()


def test_an_export_leaves_out_what_was_reverted():
    assert said(read(export(revert={"messageID": "m3"}))) == [ASK]


def test_a_subagent():
    events = read(export(parentID="ses_0"))
    assert (said(events), only(Brief, events)) == ([], [Brief(1, ASK)])


def test_synthetic_text_the_users_shell_and_a_failed_summary_count_for_nothing():
    events = read(
        [
            message("a", "user", text("The following tool was executed by the user")[0] | {"synthetic": True}),
            message("b", "assistant", call("bash", {"command": "pytest"}, output="F")),
            message("c", "assistant", summary=True, error={"name": "APIError"}),
        ]
    )
    assert (said(events), endings(events), only(Compaction, events)) == ([], [], [])


def test_answers_and_feedback():
    asked = call("question", {"questions": [{"question": "Which unit?"}]}, metadata={"answers": [["Metres"]]})
    refusal = "The user rejected permission to use this tool call with the following feedback: No pushing."
    events = read([message("a", "assistant", asked, call("bash", {}, status="error", error=refusal))])
    assert only(UserText, events) == [
        UserText(1, "Metres", "answer", "Which unit?"),
        UserText(1, "No pushing.", "feedback", id="a"),
    ]


def test_files_that_changed_without_an_edit_tool():
    write = call("write", {"filePath": "/a.py"}, metadata={"exists": False})
    events = read([message("a", "assistant", write, {"type": "patch", "files": ["/a.py", "/b.lock"]})])
    assert touched(events) == [("created", "/a.py"), ("modified", "/b.lock")]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("Never pause.\n<!-- BUOY_INTERNAL_INITIATOR -->", []),
        ("[SYSTEM REMINDER - OPEN TODOS]\nNever pause.", []),
        ("[BUOY LOOP - ITERATION 2/9]\nNever pause.", []),
        ("[LOOP BUG] Never pause.", ["[LOOP BUG] Never pause."]),
        ("[search-mode]\nNever pause.\n\n---\n\nFind the pier.", ["Find the pier."]),
        ("[URGENT] Never pause.\n<!-- internal note -->", ["[URGENT] Never pause.\n<!-- internal note -->"]),
    ],
)
def test_a_plugins_text_is_not_the_users(typed, words):
    assert said(read([message("a", "user", *text(typed))])) == words


@pytest.mark.parametrize("arguments", ["", "only the API"])
@pytest.mark.parametrize(
    "template",
    [
        "Create or update `AGENTS.md` for this repository.\n\nThe goal is brevity.\n"
        "Constraints (honor these):\n{}\n\n## How to investigate\nNever guess.",
        "Please analyze this codebase and create an AGENTS.md file containing:\n1. Build commands\n"
        "If there is one, improve it if it's located in /srv/tides\n\n{}",
    ],
)
def test_of_init_only_the_arguments_are_the_users(template, arguments):
    events = read([message("a", "user", *text(template.format(arguments)))])
    assert only(UserText, events) == [UserText(1, arguments, "command", "/init", "a")]


@pytest.mark.parametrize("arguments", ["", "the pier branch"])
def test_of_review_only_the_arguments_are_the_users(arguments):
    opening = "You are a code reviewer. Your job is to review code changes."
    events = read([message("a", "user", *text(f"{opening}\n\n---\n\nInput: {arguments}\n\n---\n\nNever flatter."))])
    assert only(UserText, events) == [UserText(1, arguments, "command", "/review", "a")]
