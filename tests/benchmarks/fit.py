"""Fit the weights in compactor/select/ranking.py, on the cases that are not held out. Needs numpy.

python tests/benchmarks/fit.py CORPUS_FOLDER
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy
from corpus import cases, fold, holds

from compactor.gather.state import gather
from compactor.hosts import READERS
from compactor.policy.load import load_policy
from compactor.select import ranking
from compactor.select.agent_facts import blocks_of
from compactor.select.goal import goal_sentences, goal_turns, scene_of
from compactor.select.remarks import user_features
from compactor.transcript.transcript import Transcript

PROSE_KINDS = ("goal", "constraint", "decision", "task")
PENALTY = 3.0  # L2; the examples are few, so weights are kept small
# How many examples a labelled sentence counts as, so that worths spread from 0 to 1. The user's count for more,
# since they bind and the agent's claims do not.
EMPHASIS = {"USER": 4.5, "AGENT": 3.0}


def candidates(case):
    """(whose, line, text, features) of every sentence that competes for room."""
    state = gather(Transcript(case.transcript, READERS).events(), load_policy("coding"))
    talk = state.conversation
    scene = scene_of(talk.turns, talk.replies, state.session)
    goals = [sentence for turn in goal_turns(talk.turns, scene) for sentence in goal_sentences(turn)]
    for sentence in talk.said():
        if sentence not in goals and sentence.role not in ("rule", "filler", "errand", "complaint"):
            yield "USER", sentence.line, sentence.text + sentence.about, user_features(sentence, scene)
    for age, reply in enumerate(reversed(talk.replies)):
        for statement in (statement for block in blocks_of(reply, age, scene) for statement in block):
            if statement.worth:
                yield "AGENT", reply.line, statement.text, statement.features


def examples(case, share):
    """A label's credit goes to the sentences that hold it, or else to the one on its line that holds most of it."""
    found = list(candidates(case))
    credit = Counter()
    for label in (label for label in case.labels["facts"] if label["kind"] in PROSE_KINDS):
        hits = [sum(any(fold(term) in fold(c[2]) for term in group) for group in label["keys"]) for c in found]
        holders = [
            index for index, c in enumerate(found) if hits[index] == len(label["keys"]) and holds(c[2], label["keys"])
        ]
        on_line = [index for index, c in enumerate(found) if c[1] == label["line"] and hits[index]]
        sources = {max(on_line, key=hits.__getitem__)} if on_line else set()
        for index in sources | set(holders):
            credit[index] += share[label["kind"]] * (1 if index in sources else 0.5 / len(holders))
    return [(whose, features, credit[index]) for index, (whose, _, _, features) in enumerate(found)]


def fit(rows, emphasis):
    """Weighted logistic regression, by Newton's method."""
    names = sorted(rows[0][0], key=lambda name: name != "bias")
    x = numpy.array([[float(features[name]) for name in names] for features, _ in rows])
    yes = emphasis * numpy.array([credit for _, credit in rows])
    total = yes + numpy.clip(1 - yes, 0, 1)
    penalty = numpy.diag([0.0] + [PENALTY] * (len(names) - 1))
    weights = numpy.zeros(len(names))
    for _ in range(25):
        p = 1 / (1 + numpy.exp(-x @ weights))
        slope = x.T @ (yes - total * p) - penalty @ weights
        weights += numpy.linalg.solve((x.T * (total * p * (1 - p))) @ x + penalty, slope)
    return {name: round(float(weight), 1) + 0.0 for name, weight in zip(names, weights, strict=True)}


def main(folder):
    chosen = [case for case in cases(folder) if not case.is_held_out]
    counts = Counter(label["kind"] for case in chosen for label in case.labels["facts"])
    share = {kind: sum(counts[k] for k in PROSE_KINDS) / len(PROSE_KINDS) / counts[kind] for kind in PROSE_KINDS}
    rows = [row for case in chosen for row in examples(case, share)]
    path = Path(ranking.__file__)
    source = path.read_text(encoding="utf-8")
    for whose in ("USER", "AGENT"):
        weights = fit([(features, credit) for who, features, credit in rows if who == whose], EMPHASIS[whose])
        table = "".join(f'    "{name}": {weight},\n' for name, weight in weights.items())
        source = re.sub(rf"(?<={whose}_WEIGHTS: Features = \{{)[^}}]*", f"\n{table}", source)
    path.write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
