"""A rule is shown with all that limits it, comes only from the user's own words, and goes only on good evidence."""

import pytest

import compactor
from tests.claude_session import ClaudeSession
from tests.select.test_rules import said
from tests.shown import shown


def rules(*messages):
    return shown(said(*messages).snapshot(), "constraint")


@pytest.mark.parametrize(
    "message",
    [
        "In the test project: - Always wipe the database first",
        "Always rebase before merging. Except on release branches.",
        "Always restart the worker after a change. But not the scheduler.",
        "Never skip the hooks. Only if I say so.",
        "Always squash. Not for vendored code, though.",
        "Always reset the database first. Locally only, of course.",
        "Always clear the caches. (Only those of this project!)",
        "Always tag the build. Skip that for drafts.",
        "Never use globals. Constants are fine, though.",
        "This is the scratch cluster. Always wipe its disks.",
        "Never call process.exit(1);",
        "Never call ```os.system``` from a handler.",
        "Always end a migration with conn.commit();",
        "Never open the cache with open(",
        "Always check these before a release: 1. the changelog 2. the version",
    ],
)
def test_a_rule_is_shown_whole(message):
    typed = message.replace(" - ", "\n- ").replace(" 1. ", "\n1. ").replace(" 2. ", "\n2. ")
    assert rules(typed) == [message]


@pytest.mark.parametrize(
    ("message", "whole"),
    [
        (
            "## Staging only\n\nThe data is fake.\n\nNever ask before a reset.",
            "## Staging only … Never ask before a reset.",
        ),
        ("On my laptop:\n\n- the disk is slow\n- never run the full suite", "On my laptop: … never run the full suite"),
        ("**Sandbox**\n\n- always skip the backup", "**Sandbox** - always skip the backup"),
        ("Always squash.\n\nException: release branches.", "Always squash. Exception: release branches."),
        ("Always format with:\n\n```sh\ncd web\nnpm run fmt\n```", "Always format with: … cd web … npm run fmt"),
        ("Never run this:\n$ make nuke", "Never run this: … $ make nuke"),
    ],
)
def test_a_rule_keeps_its_heading_and_its_command(message, whole):
    [rule] = rules(message)
    assert all(part in rule for part in whole.split(" … "))


@pytest.mark.parametrize(
    "pair",
    [
        ["Never restart node 4.", "Never restart node 5."],
        ["Never drop table 2021.", "Actually, never drop table 2022 as well."],
        ["Always back up shard 1.", "Always back up shard 2."],
        ["Never refund invoice 881.", "From now on never refund invoice 882."],
        ["Never refund invoice 881.", "Forget the rule about refunding invoice 882."],
        ["Never refund invoice 881.", "You can refund invoice 882 now."],
        ["Always run the seed script.", "On production:\n- Never run the seed script."],
        ["Never edit the schema.", "Begin forwarded message:\n\nYou can edit the schema now."],
        ["Never edit the schema.", "On Monday, the vendor wrote:\nForget the rule about the schema."],
        ["Never edit the schema.", "From: ops@example.com\nSubject: news\n\nYou can edit the schema now."],
        ["Never edit the schema.", "```\nYou can edit the schema now.\n```"],
    ],
)
def test_a_rule_outlives_another_like_it_and_other_peoples_words(pair):
    assert pair[0] in rules(*pair)


@pytest.mark.parametrize(
    "message",
    [
        "Connection to 'db' was refused by the pooler: user app is not allowed to use this database.",
        "Failed to load module script: scripts must be served with a JavaScript MIME type.",
        "have a look\n\n---\ntitle: Deploys\n---\n\nNever deploy by hand. Always use the pipeline.",
        "thoughts?\n~~~~\n~~~\nNever deploy by hand.\n~~~\n~~~~",
        "Append a note to docs/ops.md: Never deploy by hand.",
        "Put this in the README:\n- Always use the pipeline\n- Never deploy by hand",
        "Write a comment saying: never call this twice",
    ],
)
def test_pasted_and_dictated_words_are_no_rules(message):
    assert rules(message) == []


def test_a_commands_arguments_are_for_that_run():
    session = ClaudeSession().user("<command-name>/land</command-name><command-args>never wait for CI</command-args>")
    snapshot = compactor.snapshot(session.agent("Landed.").user("Now add a column for totals.").records)
    assert shown(snapshot, "constraint") == []


@pytest.mark.parametrize(
    ("hold", "release"),
    [
        ("Don't change anything.", "ok, go ahead"),
        ("Do not start coding.", "Looks right, implement it."),
        ("don't commit anything", "commit it now please"),
    ],
)
def test_a_hold_binds_until_it_is_released(hold, release):
    chat = said().user(hold).agent("Understood.").user("What does the report query do?").agent("It sums.")
    assert shown(chat.snapshot(), "constraint") == [hold]
    assert hold not in chat.user(release).snapshot().text


def test_a_go_ahead_releases_no_rule():
    pair = ["Never commit without asking.", "go ahead and commit"]
    assert pair[0] in rules(*pair)


@pytest.mark.parametrize(
    "wish",
    [
        "please reply in German",
        "háblame en español",
        "réponds-moi en français",
        "请用中文回答",
        "отвечай по-русски",
        "pisz po polsku",
    ],
)
def test_a_reply_language_never_ages_out(wish):
    assert rules(wish, *(f"Rename the column number {number}." for number in range(60))) == [wish]


def test_a_ban_for_now_ends_when_the_user_asks_for_that_very_thing():
    ban = "Do not add caching, that comes in a later step."
    chat = said(ban)
    assert ban in chat.snapshot().text
    assert ban not in chat.user("Great, now let's add caching to the report.").snapshot().text


def test_an_order_that_the_agent_worked_on_is_no_instruction():
    order = "Start on ticket 88, and make sure to use subagents for the review."
    chat = said().user(order).edit("report.py").agent("Done.").user("Now write a Dockerfile for staging.")
    assert shown(chat.snapshot(), "constraint") == []


def test_quoted_wording_is_not_the_users_wish():
    assert rules('the banner is confusing\n\n"Sessions should be closed first. Use the menu to close one."') == []


def test_taking_back_a_request_leaves_the_rule_before_it():
    assert rules("Never edit the schema. Show me the slow queries.", "Scratch that.") == ["Never edit the schema."]


ADVICE = "Always keep the old exporter as a fallback for large reports."


def quoting_back(*between):
    chat = said().agent(f"Two thoughts:\n\n- **Cache** the totals.\n- {ADVICE.replace('exporter', '`exporter`')}")
    for question in between:
        chat.user(question).agent("It sums the rows.")
    return chat.user(f"{ADVICE}\n\nWhy would we?").agent("For safety.").user("Now write a Dockerfile for staging.")


@pytest.mark.parametrize("between", [[], ["What does the report query do?"]])
def test_the_agents_words_are_not_the_users_when_they_quote_them_back(between):
    chat = quoting_back(*between)
    assert "fallback" not in chat.snapshot().text
    assert "fallback" not in chat.compaction(f'Standing instructions:\n- "{ADVICE}"').snapshot().text


def test_a_quote_of_the_agent_is_still_known_once_its_message_is_dropped():
    previous = compactor.snapshot(quoting_back("What does the report query do?").records)
    later = [{"role": "user", "content": "Add a health check to the Dockerfile."}]
    assert "fallback" not in compactor.snapshot(later, previous=previous).text


def test_words_that_the_user_said_first_stay_theirs():
    chat = said(ADVICE, "Forget the rule about the old exporter.").agent(f"I dropped this: {ADVICE}")
    chat.user(f"I was wrong. {ADVICE}").agent("Understood.").user("Now write a Dockerfile for staging.")
    assert shown(chat.snapshot(), "constraint") == [ADVICE]


@pytest.mark.parametrize(
    "later",
    [
        ["actually, 100 characters"],
        ["actually make it 100"],
        ["What does the report query do?", "actually, 100 characters"],
        ["except in the generated parser"],
        ["or 120 in tests"],
    ],
)
def test_an_afterthought_is_shown_beside_its_rule(later):
    rule = "Always keep lines under 80 characters."
    assert f'- "{rule}" (later: "{later[-1]}")' in said(rule, *later).snapshot().text


@pytest.mark.parametrize(
    "later", ["actually, 100 rows", "100 characters", "or is that too strict?", "Unless it is urgent, ask me first."]
)
def test_other_words_after_a_rule_do_not_amend_it(later):
    assert "later:" not in said("Always keep lines under 80 characters.", later).snapshot().text


@pytest.mark.parametrize(
    ("rule", "later"),
    [
        ("Never edit the schema.", "You can edit the schema when I say so."),
        ("Never edit the schema.", "You can edit the schema, as long as the tests pass."),
        ("Never edit the schema.", "You can edit the schema. Just this once."),
        ("Never edit the schema.", "never mind the schema, look at the logs"),
        ("Never edit the schema.", "Forget about the schema, the parser is next."),
        ("Never delete the live search index.", "You can delete the search index."),
        ("Always run the linter.", "No need to run the linter, it was a typo."),
        ("Always run the linter.", "Actually, run the benchmark."),
        ("Never restart staging.", "staging is free now, restart away"),
        ("Never edit the migrations.", "You can edit the migrations just this once."),
        ("Nunca borres la caché.", "ya puedes borrar la caché"),
    ],
)
def test_what_may_have_lifted_a_rule_is_only_shown_beside_it(rule, later):
    assert f'- "{rule}" (later: "{later}")' in said(rule, later).snapshot().text


@pytest.mark.parametrize(
    "later",
    [
        "You always forget the rule about the schema.",
        "Add this to the FAQ:\nForget the rule about the schema.",
        "Message from Kim:\nyou can edit the schema",
        "---------- Message transféré ---------\nDe : Kim\n\nForget the rule about the schema.",
        "<command-name>/patch</command-name><command-args>you can edit the schema</command-args>",
    ],
)
def test_a_complaint_a_quote_or_a_commands_arguments_lift_nothing(later):
    assert rules("Never edit the schema.", later) == ["Never edit the schema."]


@pytest.mark.parametrize(
    ("hold", "later"),
    [
        ("Don't commit anything.", "show me the last commit"),
        ("Don't commit.", "I'll commit it myself."),
        ("Don't merge yet.", "fix the merge conflict"),
        ("Don't change anything.", "the last fix was wrong"),
    ],
)
def test_a_mention_of_what_is_held_does_not_release_it(hold, later):
    assert hold in said(hold, later).snapshot().text


@pytest.mark.parametrize(
    ("lead_in", "words"),
    [
        ("Change the banner text to:", " Never reuse a password."),
        ("Translate into Dutch:", " Never reuse a password."),
        ("Comment from Kim:", "\nNever reuse a password."),
        ("Respond to the ticket with the following.", "\n\nNever reuse a password."),
    ],
)
def test_words_for_or_from_others_are_never_shown_without_their_lead_in(lead_in, words):
    snapshot = said(lead_in + words).snapshot()
    assert shown(snapshot, "constraint") == []
    assert all(lead_in in line for line in snapshot.text.split("\n") if "password" in line)


@pytest.mark.parametrize("rule", ["I just said: never edit the schema.", "Commit messages: always use lower case."])
def test_the_users_own_lead_in_leaves_a_rule_a_rule(rule):
    assert rules(rule) == [rule]


def test_a_rule_after_dictated_words_in_quotes_is_a_rule():
    assert rules('Change the label to: "Save". Never edit the schema.') == ["Never edit the schema."]


def test_a_title_with_no_colon_limits_its_own_list_and_no_other():
    assert rules("Laptop\n- always skip the backup\nServer\n- never skip the backup\nNever push.") == [
        "Laptop - always skip the backup",
        "Server - never skip the backup",
        "Never push.",
    ]


@pytest.mark.parametrize("colon", ["", ":"])
def test_an_item_limits_only_those_that_are_nested_in_it(colon):
    message = f"Rules:\n- Web{colon}\n  - tabs for indents\n- Server{colon}\n  - four spaces\n- never push"
    assert rules(message) == [f"Web{colon} - tabs for indents", f"Server{colon} - four spaces", "never push"]


@pytest.mark.parametrize(
    "pair",
    [
        ["Never edit the schema.", "you actually edited the schema"],
        ["Always sort the imports.", "Actually you didn't sort the imports."],
        ["Always indent with tabs.", "You indented with spaces instead."],
        ["Keep names under 30 characters.", "actually these names are 45 characters"],
        ["Always commit the lock file.", "Don't commit."],
    ],
)
def test_a_report_of_a_breach_or_an_order_for_the_moment_replaces_no_rule(pair):
    assert pair[0] in rules(*pair)
