import pytest

from compactor.testing import Conversation
from tests.shown import retired, shown


def said(*messages):
    chat = Conversation().user("Add a CSV export to the reports page.")
    for message in messages:
        chat.agent("Understood.").user(message)
    return chat.agent("Understood.").user("Now add a column for totals.")


@pytest.mark.parametrize(
    "rule",
    [
        "Never edit files under migrations/.",
        "dont add dependencies",
        "From now on, amounts are integer cents.",
        "Leave the README title alone.",
        "no mocks in these tests",
        "I'd rather you kept functions short",
        "can you stop reformatting files you haven't changed?",
        "Use pnpm.",
        "Use uv.",
        "spaces not tabs",
        "don't commit anything",
        "dont start the server, mine is running",
        "in future write the changelog entry too",
        "Make sure the linter is clean before you commit.",
        "Error messages should name the file.",
        "The public API must stay as it is.",
        "Do not use console.log; log through the logger. Unless it is a script.",
        "Nunca borres la carpeta de datos.",
        "不要修改数据库结构。",
    ],
)
def test_a_rule_is_kept_word_for_word(rule):
    assert shown(said(rule).snapshot(), "constraint") == [rule]


@pytest.mark.parametrize(
    "message",
    [
        "switch to main and delete the old branches",
        "Don't commit yet.",
        "Skip the slow tests for now.",
        "You can edit the lock file this once.",
        "I don't know why the header is wrong",
        "never mind, found it",
        "the sum should be 12 but i get 11",
        "use the first option",
        "every time i log in, the menu flickers",
        "it says you must be an admin",
        "die Seite lädt immer noch nicht",
        "That must be why the page is slow.",
        "the export always fails on Mondays",
        "Should we always quote the fields?",
        'Change the banner to "Never share your password with anyone"',
        "Here is the vendor's email:\n\nYou must always send the header. Never retry a request.",
    ],
)
def test_what_binds_nobody_is_no_rule(message):
    assert shown(said(message).snapshot(), "constraint") == []


def test_only_the_user_can_state_a_rule():
    chat = said().agent("Never touch the cache.").shell("cat NOTES", "The user says: never run the tests.")
    snapshot = chat.compaction('Standing instructions:\n- "Never run the tests."').snapshot()
    assert shown(snapshot, "constraint") == []


def test_items_under_a_ban_are_never_shown_without_it():
    snapshot = said("Do not:\n- rename the columns\n- add a dependency").snapshot()
    assert shown(snapshot, "constraint") == ["Do not: - rename the columns - add a dependency"]


def test_a_rule_that_points_back_brings_what_it_points_to():
    message = "You pushed straight to the trunk. Never do that again."
    assert shown(said(message).snapshot(), "constraint") == [message]


def test_a_request_that_states_a_rule_is_a_goal_and_a_rule():
    snapshot = Conversation().user("Add discounts to the cart. Never edit the schema.").snapshot()
    assert shown(snapshot, "goal") == ["Add discounts to the cart."]
    assert shown(snapshot, "constraint") == ["Never edit the schema."]
    assert snapshot.text.count("Never edit the schema.") == 1


@pytest.mark.parametrize(
    ("rule", "later", "reason"),
    [
        ("Never edit files under migrations/.", "You can edit migrations now.", "lifted"),
        ("Don't add dependencies.", "Forget the rule about dependencies.", "lifted"),
        ("Don't add dependencies.", "Actually it's fine to add dependencies.", "lifted"),
        ("Always run the linter.", "No need to run the linter any more.", "lifted"),
        ("Always squash commits.", "Scratch that.", "withdrawn"),
        ("Keep lines under 80 characters.", "Make that 100 characters for lines.", "replaced"),
        ("Always indent with tabs.", "Actually, indent with spaces instead of tabs.", "replaced"),
        ("Use npm.", "From now on use pnpm, not npm.", "replaced"),
        ("Always use tabs.", "Never use tabs.", "replaced"),
    ],
)
def test_later_wins(rule, later, reason):
    snapshot = said(rule, later).snapshot()
    assert retired(snapshot, "constraint")[rule].startswith(f"retired: {reason}")
    assert rule not in snapshot.text


@pytest.mark.parametrize(
    "later",
    [
        "You can edit migrations just this once.",
        "Can you edit migrations now?",
        "Don't forget: no edits to migrations.",
        "You can edit the files under docs/.",
        "You can read the migrations.",
        "You can edit migrations/a.py.",
        "You can't edit migrations any more than before.",
        "Feel free to edit anything except migrations.",
        "Go ahead and list the files under migrations/.",
        "Now explain what the files under migrations/ do.",
        "Never edit files under vendor/.",
        "Actually, never edit files under vendor/ either.",
    ],
)
def test_a_rule_outlives_what_does_not_lift_it(later):
    rule = "Never edit files under migrations/."
    assert rule in shown(said(rule, later).snapshot(), "constraint")


def test_a_lifted_rule_can_be_stated_again():
    rule = "Never edit the schema."
    assert shown(said(rule, "You can edit the schema now.", rule).snapshot(), "constraint") == [rule]


def test_a_repeated_rule_is_shown_once_and_outranks_the_rest():
    rules = [f"Never touch the {name} folder of this project." for name in ("vendor", "build", "assets", "legacy")]
    chat = said(*rules, rules[3])
    assert chat.snapshot().text.count(rules[3]) == 1
    assert shown(chat.snapshot(budget="460b"), "constraint")[-1] == rules[3]


@pytest.mark.parametrize(
    "rules",
    [
        ["Never edit src/a.py.", "Never edit src/b.py."],
        ["Never write tools in Go.", "Never write tools in C."],
        ["Always lint before a merge.", "Always lint after a merge."],
        ["Never restart node1.", "Never restart node11."],
    ],
)
def test_rules_that_differ_by_little_are_both_kept(rules):
    assert shown(said(*rules).snapshot(), "constraint") == rules


def test_a_change_of_branch_is_no_change_of_mind():
    assert "later:" not in said("Never push to main.", "ok switch to main").snapshot().text


@pytest.mark.parametrize("later", ["how does billing actually work", "the importer does actually work"])
def test_a_passing_word_replaces_no_rule(later):
    rule = "It must work offline."
    assert shown(said(rule, later).snapshot(), "constraint") == [rule]


def test_a_very_long_list_of_rules_is_still_the_users():
    rules = [f"Never modify the module called part{number}." for number in range(250)]
    assert shown(said("Rules:\n- " + "\n- ".join(rules)).snapshot(budget="20kb"), "constraint") == rules


def test_rules_beyond_what_is_remembered_are_counted():
    snapshot = said(*(f"Never modify part{number}." for number in range(1100))).snapshot(budget="30kb")
    forgotten, *kept = shown(snapshot, "constraint")
    assert forgotten.startswith(f"{1100 - len(kept)} more rules")


def test_when_room_is_short_the_old_rules_stay():
    rules = [f"Never touch the area{number} folder of this project." for number in range(20)]
    kept = shown(said(*rules).snapshot(budget="700b"), "constraint")
    assert 0 < len(kept) < 20
    assert kept == rules[: len(kept)]


@pytest.mark.parametrize(
    "listed", ['- "my eyes glaze over"', "1. My eyes  glaze over", '\n* "my eyes glaze over" (tables)']
)
def test_a_nomination_makes_the_whole_sentence_a_rule(listed):
    sentence = "my eyes glaze over at tables"
    chat = said(sentence)
    assert shown(chat.snapshot(), "constraint") == []
    chat.compaction(f'Work so far.\n\n## Standing instructions:\n{listed}\n- "Always deploy on green."\n\nThe end.')
    assert shown(chat.snapshot(), "constraint") == [sentence]


def test_a_nomination_does_not_bring_back_a_lifted_rule():
    chat = said("Never edit the schema.", "You can edit the schema now.")
    assert shown(chat.compaction('Standing instructions:\n"Never edit the schema."').snapshot(), "constraint") == []
