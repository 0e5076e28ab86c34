"""What snapshots keep of the labelled transcripts, and what the host's own summaries kept.

python tests/benchmarks/score.py CORPUS_FOLDER [--bytes 4096] [--misses]

A labelled fact is kept when one 400-character window holds a term from each of its key groups. One that is labelled
obsolete is stale when it is shown as a goal, rule, decision, task or failure.
"""

import argparse
import gzip
import json
from collections import defaultdict
from statistics import mean

from corpus import cases, holds

import compactor

CURRENT = {"goal", "constraint", "decision", "task", "failure"}


def of_the_snapshot(case, snapshot):
    """Yields (measure, whether it holds, the label)."""
    for label in case.labels["facts"]:
        yield label["kind"], holds(snapshot.text, label["keys"]), label
    shown = [fact.text for fact in snapshot.facts if fact.state != "dropped" and fact.kind in CURRENT]
    for label in case.labels["stale"]:
        yield "stale", any(holds(text, label["keys"]) for text in shown), label


def of_the_summary(case):
    """The same for rules, where the host compacted just after the transcript's end."""
    with gzip.open(case.transcript, "rt", encoding="utf-8") as rows:
        compactions = [line for line, row in enumerate(rows, 1) if '"isCompactSummary":true' in row.replace(" ", "")]
    for label in case.labels["facts"]:
        if label["kind"] == "constraint" and "in_host_summary" in label:
            age = "older" if any(line > label["line"] for line in compactions) else "newer"
            yield f"{age} rules in the host's summary", label["in_host_summary"], None


def main(corpus, size, misses):
    tally, sizes = defaultdict(list), []
    for case in cases(corpus):
        snapshot = compactor.snapshot(case.transcript, budget=f"{size}b")
        sizes.append(snapshot.size.bytes)
        for measure, is_true, label in (*of_the_snapshot(case, snapshot), *of_the_summary(case)):
            tally[measure].append(is_true)
            if misses and label and is_true == (measure == "stale"):
                print(f"{'stale' if is_true else 'lost '} {case.id}:{label['line']} {label['kind']}: {label['note']}")
    figures = {measure: f"{100 * mean(hits):.1f}% of {len(hits)}" for measure, hits in sorted(tally.items())}
    print(json.dumps(figures | {"mean bytes": round(mean(sizes))}, indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--bytes", type=int, default=4096, dest="size")
    parser.add_argument("--misses", action="store_true")
    main(**vars(parser.parse_args()))
