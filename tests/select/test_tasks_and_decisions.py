import pytest

import compactor
from compactor.testing import Conversation
from tests.claude_session import ClaudeSession
from tests.shown import retired, shown

PLAN = "# Plan\n1. Parse the header row\n2. Stream the records\n\n## Decisions\n- Dates stay as ISO strings"


def begun():
    return Conversation().user("Write the CSV importer.")


def todos(**statuses):
    return {"todos": [{"content": text.replace("_", " "), "status": status} for text, status in statuses.items()]}


def planned(approved=True):
    session = ClaudeSession().user("Write the CSV importer.")
    if approved:
        return session.tool(
            "ExitPlanMode", {"plan": PLAN}, "User has approved your plan.", toolUseResult={"plan": PLAN}
        )
    return session.tool(
        "ExitPlanMode", {"plan": PLAN}, "The user doesn't want to proceed with this tool use.", error=True
    )


def test_each_todo_list_replaces_the_last():
    chat = begun().tool("TodoWrite", todos(Parse_rows="in_progress", Add_a_spinner="pending"))
    snapshot = chat.tool("TodoWrite", todos(Parse_rows="completed", Write_docs="pending")).snapshot()
    assert shown(snapshot, "task") == ["Write docs"]


def test_minor_facts_are_explained_and_shown_only_with_full_detail(tmp_path):
    chat = begun().tool("TodoWrite", todos(Parse_rows="completed")).tool("Read", {"file_path": "/project/rows.csv"})
    chat.agent("The header row holds a byte order mark.").user("Add a progress bar.").edit("bar.py")
    minor = {fact.text: fact.reason for fact in chat.snapshot().facts if fact.reason.startswith("not essential")}
    assert minor == {
        "Parse rows": "not essential: finished",
        "rows.csv": "not essential: only read",
        "The header row holds a byte order mark.": "not essential: later work may have overtaken it",
    }
    (tmp_path / "full.toml").write_text('extends = "coding"\ndetail = "full"')
    assert [text for text in minor if text in chat.snapshot().text] == []
    assert [text for text in minor if text not in chat.snapshot(tmp_path / "full.toml").text] == []


def test_a_failed_todo_call_changes_nothing():
    assert shown(begun().tool("TodoWrite", todos(Parse_rows="pending"), error=True).snapshot(), "task") == []


def test_tasks_are_updated_by_the_id_in_their_result():
    chat = begun()
    for number, subject in enumerate(["Parse rows", "Write docs", "Add a spinner"], 1):
        chat.tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
    chat.tool("TaskUpdate", {"taskId": "1", "status": "completed"}).tool(
        "TaskUpdate", {"taskId": "3", "status": "deleted"}
    )
    assert shown(chat.snapshot(), "task") == ["Write docs"]
    assert retired(chat.snapshot(), "task") == {"Add a spinner": "retired: cancelled"}


def test_an_approved_plan_gives_tasks_and_decisions():
    snapshot = compactor.snapshot(planned().records)
    assert shown(snapshot, "task") == ["Parse the header row", "Stream the records"]
    assert shown(snapshot, "decision") == ["Dates stay as ISO strings"]


def test_a_session_that_opens_with_a_plan_has_it_as_its_goal_and_not_as_the_users_words():
    plan = "# Import orders\n\n## Context\nOrders are typed in by hand.\n\n## Notes\n- Amounts must stay in cents"
    snapshot = Conversation().user(f"Implement the following plan:\n\n{plan}").snapshot()
    assert shown(snapshot, "goal") == ["Import orders"]
    assert "Orders are typed in by hand." in snapshot.text
    assert shown(snapshot, "decision") == ["Amounts must stay in cents"]
    assert ({fact.owner for fact in snapshot.facts}, snapshot.warnings) == ({"agent"}, [])


STEPS = ["Parse the header row", "Stream the records"]


def open_tasks(session):
    return [f.text for f in compactor.snapshot(session.records).facts if f.kind == "task" and f.state != "dropped"]


def test_a_plan_outlasts_any_number_of_short_replies():
    session = planned()
    for reply in ["6380", "why lazily?", "ok", "keep going"] * 5:
        session.edit("importer.py").agent("That is set.").user(reply)
    assert open_tasks(session) == ["The approved plan may be partly done already.", *STEPS]


@pytest.mark.parametrize(
    "words", ["scrap that", "Actually, forget the plan.", "never mind", "we're not doing this", "let's drop it"]
)
def test_a_plan_ends_when_the_user_calls_it_off(words):
    snapshot = compactor.snapshot(planned().agent("Starting.").user(words).records)
    assert shown(snapshot, "task") == shown(snapshot, "decision") == []
    assert retired(snapshot, "task") == dict.fromkeys(STEPS, f'retired: called off: "{words}"')


@pytest.mark.parametrize("words", ["don't forget the header row", "should we skip the header row?", "skip the linter"])
def test_other_words_call_nothing_off(words):
    assert open_tasks(planned().agent("Starting.").user(words)) == STEPS


@pytest.mark.parametrize("report", ["Both steps are finished.", "Done. Rows stream.", "I've implemented the plan."])
def test_a_plan_ends_when_it_is_reported_done(report):
    session = planned().edit("importer.py").agent(report)
    assert open_tasks(session) == []
    earlier = compactor.snapshot(session.user("thanks").records)
    later = compactor.snapshot(ClaudeSession().agent("You are welcome.").records, previous=earlier)
    assert shown(later, "task") == []


def test_one_finished_step_does_not_end_a_plan():
    assert STEPS[1] in open_tasks(planned().edit("importer.py").agent("Done with step 1."))


def test_a_plan_that_was_left_for_other_work_can_be_taken_up_again():
    session = planned().agent("Starting.").user("Now translate the footer into Dutch.")
    assert open_tasks(session) == []
    assert open_tasks(session.agent("Translated.").user("ok, back to the plan")) == STEPS


def test_a_plans_review_notes_are_neither_steps_nor_decisions():
    plan = f"{PLAN}\n\n## Design review findings\n1. Quoting is untested\n- The reader must be rewritten"
    snapshot = Conversation().user(f"Implement the following plan:\n\n{plan}").snapshot()
    assert "Quoting" not in snapshot.text
    assert "rewritten" not in snapshot.text


def test_a_long_plan_says_how_many_steps_are_left_out():
    steps = "\n".join(f"{number}. Port table {number}" for number in range(1, 16))
    assert "has 3 more steps" in Conversation().user(f"Implement the following plan:\n\n{steps}").snapshot().text


@pytest.mark.parametrize("words", ["skip the spinner", "The spinner is out of scope.", "we don't need a spinner"])
def test_the_user_can_call_off_one_todo_and_ask_for_it_again(words):
    chat = begun().tool("TodoWrite", todos(Parse_rows="pending", Add_a_spinner="pending")).user(words)
    assert shown(chat.snapshot(), "task") == ["Parse rows"]
    assert "Add a spinner" in shown(chat.agent("Fine.").user("Add the spinner after all.").snapshot(), "task")


def test_a_todo_list_outlasts_nods_and_one_errand_but_not_a_change_of_work():
    chat = begun().tool("TodoWrite", todos(Parse_rows="pending"))
    for _ in range(50):
        chat.agent("Still at it.").user("ok")
    chat.user("Translate the footer into Dutch.").agent("Translated.")
    assert "Parse rows (listed 51 turns ago)" in chat.snapshot().text
    assert shown(chat.user("Write a Dockerfile for staging.").snapshot(), "task") == []


def test_a_proposal_is_a_question_until_it_is_accepted_and_then_open_work():
    chat = begun().agent("Here is the plan:\n1. Parse the header row\n2. Stream the records\n\nShall I go ahead?")
    assert shown(chat.snapshot(), "task") == []
    assert chat.snapshot().text.splitlines()[-2:] == [
        '- Proposed: "Here is the plan: 1. Parse the header row 2. Stream the records"',
        '- Put to the user: "Shall I go ahead?"',
    ]
    assert shown(chat.user("yes please").snapshot(), "task") == STEPS
    assert shown(chat.edit("importer.py").agent("All done.").snapshot(), "task") == []


def test_a_list_that_is_cut_says_so():
    steps = "\n".join(f"- Port the table number {number} and then compare its row counts" for number in range(12))
    assert "(5 more items not shown)" in begun().agent(f"Next steps:\n{steps}").snapshot().text


def test_a_yes_to_part_of_a_list_does_not_accept_the_rest():
    chat = begun().agent("Next steps:\n1. Parse the header row\n2. Drop the old table\n\nShall I go ahead?")
    assert shown(chat.user("yes, only the parsing").snapshot(), "task") == []


def test_a_claim_stands_until_an_edit_overtakes_it():
    claim = "The importer reads every row twice and never closes the file handle."
    chat = begun().agent(claim).shell("ls")
    assert shown(chat.snapshot(), "note") == [claim]
    assert shown(chat.edit("importer.py").snapshot(), "note") == []


def test_a_rejected_plan_gives_nothing():
    assert "header row" not in compactor.snapshot(planned(approved=False).records).text


def test_what_the_agent_leaves_undone_is_a_task_until_the_user_speaks_again():
    chat = begun().agent("Rows load.\n\n**Remaining:**\n- Handle quoted commas\n\nI haven't run the large fixture yet.")
    assert set(shown(chat.snapshot(), "task")) == {"Handle quoted commas", "I haven't run the large fixture yet."}
    assert shown(chat.user("Do the logo first.").snapshot(), "task") == []


def test_narration_is_no_task_and_an_explanation_no_decision():
    chat = begun().agent("Let me rebase the importer branch.").shell("ls")
    snapshot = chat.agent("The parser uses a buffer because rows can span several lines.").snapshot()
    assert shown(snapshot, "task") == shown(snapshot, "decision") == []


def test_status_from_mid_work_and_a_disputed_claim_are_not_kept():
    chat = begun().agent("The importer build is still compiling its fixtures.")
    for number in range(4):
        chat.shell("ls").agent(f"Step {number}.")
    chat.agent("The pull request already covers the delimiter fix.").user("no it doesn't, that one was merged")
    assert shown(chat.snapshot(), "note") == []


def test_a_job_picked_from_a_menu_is_no_decision():
    chat = begun().agent("1. Commit and open the pull request\n2. Keep going\n\nWhich?").user("1").agent("Opened.")
    assert shown(chat.user("Now add a progress bar.").snapshot(), "decision") == []


def test_the_users_choice_is_a_decision_beside_their_request():
    snapshot = Conversation().user("Write the CSV importer. We decided on SQLite for the cache.").snapshot()
    assert shown(snapshot, "decision") == ["We decided on SQLite for the cache."]
    assert shown(snapshot, "goal") == ["Write the CSV importer."]


def test_the_agents_choice_is_a_decision_with_its_reason():
    choice = "I'll use the csv module instead of pandas because it streams."
    assert shown(begun().agent(choice).edit("importer.py").snapshot(), "decision") == [choice]
    assert shown(begun().agent(choice.replace(".", ":")).edit("importer.py").snapshot(), "decision") == []


def test_a_proposal_is_a_decision_only_once_it_is_accepted():
    chat = begun().agent("We could go with:\n1. Skip malformed rows\n2. Abort on malformed rows\n\nWhich one?")
    assert shown(chat.snapshot(), "decision") == []
    snapshot = chat.user("1").edit("importer.py").agent("Done.").user("Now add a progress bar.").snapshot()
    assert '## Decisions\n- "1" (offered: "1. Skip malformed rows")' in snapshot.text


def test_an_answered_question_is_a_decision():
    answers = {"questions": [], "answers": {"Which delimiter?": "Semicolon"}}
    session = ClaudeSession().user("Write the CSV importer.").tool("AskUserQuestion", {}, toolUseResult=answers)
    snapshot = compactor.snapshot(session.edit("importer.py").records)
    assert '## Decisions\n- "Semicolon" (asked: "Which delimiter?")' in snapshot.text
    assert shown(snapshot, "goal") == ["Write the CSV importer."]


def test_a_checklist_in_a_message_is_open_until_it_is_ticked():
    chat = begun().agent("Rows load.\n\n- [x] Parse the header\n- [ ] Handle quoted commas")
    chat.user("How are rows checked?").shell("ls").agent("Each row is compared with the header.")
    assert shown(chat.snapshot(), "task") == ["Handle quoted commas"]
    assert shown(chat.user("go on").agent("- [x] Handle quoted commas").snapshot(), "task") == []


def test_a_todo_that_later_ones_passed_is_not_said_to_be_in_progress():
    chat = begun().tool("TodoWrite", todos(Parse_it="in_progress", Stream_it="pending", Test_it="pending"))
    chat.tool("TodoWrite", todos(Parse_it="in_progress", Stream_it="completed", Test_it="pending"))
    assert "Parse it (in progress)" in chat.snapshot().text
    chat.tool("TodoWrite", todos(Parse_it="in_progress", Stream_it="completed", Test_it="completed"))
    assert "Parse it (begun, and may be done: later items are)" in chat.snapshot().text


def test_a_todo_list_that_many_edits_followed_says_so():
    chat = begun().tool("TodoWrite", todos(Parse_it="pending")).edit("parser.py")
    assert shown(chat.snapshot(), "task") == ["Parse it"]
    for area in "abcdefg":
        chat.edit(f"{area}/reader.py")
    assert "Open tasks\n- Some may be done: 8 files were edited after" in chat.snapshot().text


def test_a_todo_list_that_a_commit_followed_says_so():
    chat = begun().tool("TodoWrite", todos(Parse_it="pending")).edit("parser.py")
    chat.shell("git commit -am 'Parse rows'", "[main 1a2b3c4] Parse rows")
    assert "Some may be done: a commit was made after this list" in chat.snapshot().text
    assert "Some may be done" not in chat.tool("TodoWrite", todos(Stream_it="pending")).snapshot().text


def test_a_plan_ends_when_two_other_requests_have_led_to_edits():
    session = planned().agent("Starting.").user("Rename the header constants.").edit("importer.py").agent("Renamed.")
    assert STEPS[1] in open_tasks(session)
    assert open_tasks(session.user("Add logging to the header check.").edit("importer.py").agent("Added.")) == []


@pytest.mark.parametrize("words", ["no spinner after all", "let's not do the spinner"])
def test_a_todo_is_called_off_without_a_verb_of_cancelling(words):
    chat = begun().tool("TodoWrite", todos(Parse_rows="pending", Add_a_spinner="pending"))
    assert shown(chat.user(words).snapshot(), "task") == ["Parse rows"]


@pytest.mark.parametrize(("heading", "tasks"), [("I'd suggest:", []), ("My plan:", ["Drop the old table"])])
def test_checkboxes_that_are_only_suggested_are_no_tasks(heading, tasks):
    assert shown(begun().agent(f"{heading}\n- [ ] Drop the old table").snapshot(), "task") == tasks


def test_a_plan_with_steps_to_go_is_not_done():
    session = planned().agent("Implemented. One more to go.").user("ok")
    assert "Stream the records" in shown(compactor.snapshot(session.records), "task")
