"""A floor under the classifier's quality, and what its weights may hold."""

import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from compactor.core.tables import DATA
from compactor.select import classifier
from tests.select.test_rules import said

LABELLED = tomllib.loads(Path(__file__).with_name("labelled.toml").read_text(encoding="utf-8"))


def share_shown(label):
    def is_shown(message):
        return any(fact.state != "dropped" and fact.text in message for fact in said(message).snapshot().facts)

    return sum(map(is_shown, LABELLED[label])) / len(LABELLED[label])


def meets_the_floor():
    return share_shown("lasting") >= 0.8 and share_shown("passing") <= 0.1 and share_shown("pasted") == 0


def test_it_keeps_lasting_words_and_leaves_out_the_rest():
    assert meets_the_floor(), {label: share_shown(label) for label in LABELLED}


@pytest.mark.parametrize("bias", [-1000, -500, 0])
def test_constant_scores_fall_below_the_floor(bias, monkeypatch):
    weights = defaultdict(dict, shape={"bias": (bias,) * 4})
    monkeypatch.setattr(classifier, "load_model", lambda: classifier.Model("", "", weights))
    assert not meets_the_floor()


def test_the_weights_are_small_and_credit_their_source():
    assert (DATA / "classifier.json").stat().st_size < 1_000_000
    assert "model-labelled" in classifier.load_model().credit
