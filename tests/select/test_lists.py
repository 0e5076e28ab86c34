"""The three lists: a model points, and only the user's own words are shown."""

import pytest

import compactor
from compactor.gather.lists import LISTS_REQUEST
from compactor.testing import Conversation
from tests.shown import retired, shown

RULE = "my eyes glaze over at tables, honestly"
SETTLED = "the warehouse closes at four"
PASSING = "the export should have a header row"
PLAIN = "Never edit the schema."


def said(*messages):
    chat = Conversation().user("Add a CSV export to the reports page.")
    for message in messages or (RULE, SETTLED, PASSING, PLAIN):
        chat.agent("Understood.").user(message)
    return chat.agent("Understood.")


def lists(rules="none", settled="none", lifted="none"):
    return f"Standing instructions:\n{rules}\nSettled by the user:\n{settled}\nNo longer applies:\n{lifted}"


def later(chat, compactions=3):
    for number in range(compactions):
        chat.user(f"Now add a chart to page {number} of the dashboard.").edit("chart.py").compaction(lists())
    return chat.user("Now write a Dockerfile for the staging server.").snapshot()


@pytest.mark.parametrize(
    "answer",
    [
        lists(f'- "{RULE}"', f'- "{SETTLED}"'),
        lists(RULE, SETTLED),
        lists("1. “My eyes glaze … tables”", "* ‘the warehouse closes’"),
        lists('- "eyes glaze over" (so avoid tables)', f'> "{SETTLED}" — their hours'),
        lists(f'"never said", "{RULE}"', f'- The user said: "{SETTLED}"'),
        f'## Standing instructions\n\n- "{RULE}"\n\n## Settled by the user\n\n\n- "{SETTLED}"\n## No longer applies',
        f'**10. Standing instructions:** "{RULE}"\n**11. Settled by the user:** "{SETTLED}"',
        f"Consignes permanentes :\n- « {RULE} »\nDécidé :\n- « {SETTLED} »\nNe vaut plus :\naucune",
        lists(f'- "{RULE}"', f'- "{SETTLED}"') + f'\n\nAll user messages:\n- "{PLAIN}"\n</summary>\n\nPlease go on.',
    ],
)
def test_what_is_listed_lasts_and_the_rest_passes_unless_it_is_plainly_a_rule(answer):
    snapshot = later(said().compaction(f"Work so far.\n\n{answer}"))
    assert shown(snapshot, "constraint") == [RULE, PLAIN]
    assert shown(snapshot, "decision") == [SETTLED]
    assert PASSING not in snapshot.text


@pytest.mark.parametrize(
    "answer",
    [
        "",
        LISTS_REQUEST,
        "Standing instructions:",
        f'Standing instructions:\n- "{RULE}"',
        lists(settled='- "Exports need headers."'),
    ],
    ids=["missing", "echoed", "cut off", "as released", "paraphrased"],
)
def test_a_missing_or_unreadable_list_covers_nothing(answer):
    assert PASSING in later(said().compaction(f"Work so far.\n\n{answer}")).text


def test_a_summary_for_the_released_request_still_counts():
    assert RULE in shown(later(said().compaction(f'Standing instructions:\n- "{RULE}"')), "constraint")


@pytest.mark.parametrize(
    "chat",
    [
        said("is this right?\n```\nship on Fridays, whatever happens\n```"),
        said("ok").shell("cat NOTES", "ship on Fridays, whatever happens"),
        said("ok").agent("ship on Fridays, whatever happens"),
    ],
    ids=["paste", "tool", "agent"],
)
def test_only_typed_words_can_be_quoted(chat):
    assert shown(later(chat.compaction(lists('"ship on Fridays, whatever happens"'))), "constraint") == []


def test_a_quote_brings_its_whole_sentence():
    sentence = "my manager said we may not deploy to production on Fridays"
    assert shown(later(said(sentence).compaction(lists('"deploy to production"'))), "constraint") == [sentence]


def test_a_listed_answer_is_shown_with_its_question():
    chat = (
        said("ok").agent("Shall I store the amounts as integer cents?").user("yes").compaction(lists(settled='"yes"'))
    )
    assert '"yes" (offered: "Shall I store the amounts as integer cents?")' in later(chat).text


def test_the_third_list_retires_only_what_the_user_spoke_after():
    lifted = lists(lifted=f'- "{PLAIN}"')
    assert PLAIN in shown(later(said(PLAIN).compaction(lifted)), "constraint")
    assert PLAIN in shown(later(said(PLAIN, "hm", PLAIN).compaction(lifted)), "constraint")
    snapshot = later(said(PLAIN, "the tables are yours from today").compaction(lifted))
    assert retired(snapshot, "constraint") == {PLAIN: "retired: no longer applies, by the list"}


def test_a_lifted_rule_can_be_listed_again_once_it_is_said_again():
    chat = said(RULE).compaction(lists(RULE)).user("tables are fine").compaction(lists(lifted=RULE))
    assert shown(chat.snapshot(), "constraint") == []
    assert shown(later(chat.user(RULE).compaction(lists(RULE))), "constraint") == [RULE]


def test_lists_outlast_many_turns_in_carried_state():
    taken = said().compaction(lists(RULE, SETTLED)).snapshot()
    for number in range(8):
        turns = [{"role": "user", "content": f"Rename column {number}{turn}."} for turn in range(15)]
        taken = compactor.snapshot([*turns, {"type": "compaction"}], previous=taken)
    assert (shown(taken, "constraint"), shown(taken, "decision")) == ([RULE, PLAIN], [SETTLED])


def test_an_invariant_covers_settled_words():
    choices = [f"the {name} warehouse closes at four in the afternoon" for name in "north south east west".split()]
    chat = said(*choices).compaction(lists(settled="\n".join(choices)))
    assert "choices-survive" not in {invariant.id for invariant in chat.snapshot().broken}
    assert "choices-survive" in {invariant.id for invariant in chat.snapshot(budget="400b").broken}


def test_each_sentence_says_who_judged_it():
    judges = {fact.text: fact.judged_by for fact in later(said().compaction(lists(RULE))).facts}
    assert (judges[RULE], judges[PASSING], judges[PLAIN]) == ("list", "list", "classifier")
