"""Words that only may last are shown while they still mean something."""

import pytest

from compactor.select.sentences import Scores
from tests.select.test_rules import said
from tests.shown import shown

NEXT = "Now write a Dockerfile for staging."


@pytest.fixture(autouse=True)
def unsure(monkeypatch):
    """Every sentence scores as a remark, so that only its wording and what followed decide."""
    monkeypatch.setattr("compactor.select.verdicts.scores_of", lambda turn: [Scores(0.1, 0.1)] * len(turn.sentences))


def remarks(chat):
    return shown(chat.agent("Understood.").user(NEXT).snapshot(), "remark")


def after_work(message):
    return remarks(said().agent("Added.").user(message).shell("./queue status"))


@pytest.mark.parametrize(
    "order", ["Check the queue for stuck invoices.", "Merge PR 7.", "perhaps the worker should retry stuck invoices"]
)
def test_an_order_is_spent_once_the_agent_has_worked_on_it(order):
    assert order in remarks(said().agent("Added.").user(order))
    assert order not in after_work(order)


@pytest.mark.parametrize("words", ["The queue lives on the billing host.", "Read the whole log, not its last page."])
def test_a_fact_or_a_correction_outlasts_the_work(words):
    assert words in after_work(words)


def test_a_bare_answer_to_a_numbered_question_is_left_out():
    kept = remarks(said().agent("Two questions.").user("1. yes retry twice\n2. invoices live on the billing host"))
    assert [remark for remark in kept if "retry" in remark or "billing" in remark] == [
        "invoices live on the billing host"
    ]


def test_a_request_goes_when_the_user_at_once_thinks_again():
    request = "let's announce the export in the newsletter"
    assert request not in remarks(said(request, "actually, the totals look odd"))
    assert request in remarks(said(request, "the totals look odd"))


@pytest.mark.parametrize("scrap", ["🙃", "it should be wider", "make that one the default"])
def test_words_that_mean_nothing_alone_are_left_out(scrap):
    assert scrap not in remarks(said(scrap))


@pytest.mark.parametrize(
    "message", ["And when the printer is offline? abort.", "Who reads the sidebar? It should be wider."]
)
def test_a_scrap_comes_with_the_sentence_before_it(message):
    assert message in remarks(said(message))


def test_a_remark_about_a_rule_does_not_repeat_the_rule():
    message = "Never edit the lock file. It is generated."
    snapshot = said(message).snapshot()
    assert shown(snapshot, "constraint") == [message]
    assert snapshot.text.count("lock file") == 1
