"""Rebuilds the classifier's weights from the prompt corpus. Needs the `train` extra.

python -m tests.benchmarks.train CORPUS              writes compactor/data/classifier.json
python -m tests.benchmarks.train CORPUS --validate   scores each session with weights that never saw its owner
"""

import argparse
import json
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from compactor.core.dialogue import Utterance
from compactor.core.tables import DATA
from compactor.select import classifier
from compactor.select.features import features_of
from compactor.select.sentences import Scores, Turn
from compactor.text.strings import one_line
from tests.benchmarks.lasting import corpus_sessions, score

FOLDS = 10
FEWEST_OWNERS = 3  # so that no feature is one person's habit, or gives away their words
FEWEST_USES = 4
SMALLEST_WEIGHT = 8  # hundredths
CREDIT = (
    "Trained on model-labelled sentences from public coding-agent sessions, which their owners published under the "
    "MIT and Apache-2.0 licences in these repositories: "
)


def owner_of(session):
    return session["source"]["repo"].partition("/")[0].lower()


def examples_of(session):
    """(owner, features, label) for each labelled sentence that is not a paste by its structure alone."""
    messages = (turn for turn in session["turns"] if turn["role"] == "user")
    for number, message in enumerate(messages, 1):
        labelled = [(one_line(message["text"][s["start"] : s["end"]]), s["label"]) for s in message["sentences"]]
        turn = Turn(Utterance(message["text"], line=0, turn=number))
        by_sentence, shared = features_of(turn)
        for sentence, groups in zip(turn.sentences, by_sentence, strict=True):
            text = sentence.text
            overlaps = [(min(len(own), len(text)), label) for own, label in labelled if text in own or own in text]
            if overlaps:
                features = {f"{of.group}:{name}": of.value for of in groups + shared for name in sorted(of.names)}
                yield owner_of(session), features, max(overlaps)[1]


def train(examples):
    owners, uses = defaultdict(set), Counter()
    for owner, features, _ in examples:
        uses.update(features.keys())
        for name in features:
            owners[name].add(owner)
    common = {name for name in uses if len(owners[name]) >= FEWEST_OWNERS and uses[name] >= FEWEST_USES}
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        [{k: v for k, v in features.items() if k in common} for _, features, _ in examples]
    )
    # One owner's many sessions must not set the tone.
    sizes = Counter(owner for owner, _, _ in examples)
    shares = [min(1, (400 / sizes[owner]) ** 0.5) for owner, _, _ in examples]
    model = LogisticRegression(C=2, fit_intercept=False, max_iter=500)
    model.fit(matrix, [label for _, _, label in examples], sample_weight=shares)

    rows = dict(zip(model.classes_, model.coef_, strict=True))
    weights = defaultdict(dict)
    for at, feature in enumerate(vectorizer.feature_names_):
        row = tuple(round(100 * (rows[label][at] - rows["none"][at])) for label in Scores._fields)
        if max(map(abs, row)) >= SMALLEST_WEIGHT:
            group, _, name = feature.partition(":")
            weights[group][name] = row
    return weights


def held_out(sessions, models):
    """Yields each session while the weights that never saw its owner are in force."""
    for owners, weights in models:
        with patch.object(classifier, "load_model", lambda weights=weights: classifier.Model("", "", weights)):
            yield from (session for session in sessions if owner_of(session) in owners)


def fold_models(examples):
    by_size = [owner for owner, _ in Counter(owner for owner, _, _ in examples).most_common()]
    folds = [set(by_size[fold::FOLDS]) for fold in range(FOLDS)]
    return [(owners, train([example for example in examples if example[0] not in owners])) for owners in folds]


def write(weights, sessions):
    """One feature a line, so that a change can be read."""
    groups = [
        f"{json.dumps(group)}: {{\n"
        + ",\n".join(
            f"{json.dumps(name, ensure_ascii=False)}:{json.dumps(row, separators=(',', ':'))}"
            for name, row in rows.items()
        )
        + "\n}"
        for group, rows in weights.items()
    ]
    body = ",\n".join(groups)
    credit = json.dumps(CREDIT + ", ".join(sorted({session["source"]["repo"] for session in sessions})))
    version = sha256(body.encode()).hexdigest()[:12]
    text = f'{{\n"credit": {credit},\n"version": "{version}",\n"weights": {{\n{body}\n}}\n}}\n'
    (DATA / "classifier.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    sessions = corpus_sessions(arguments.corpus)
    examples = [example for session in sessions for example in examples_of(session)]
    if arguments.validate:
        models = fold_models(examples)
        for options in ({}, {"long": True}, {"lists": True}):
            print(options, json.dumps(score(held_out(sessions, models), **options)))
    else:
        write(train(examples), sessions)
