"""What snapshots keep of the labelled transcripts.

python tests/benchmarks/score.py CORPUS_FOLDER [--bytes 4096] [--misses] [--plot FILE.svg]

recall     a labelled fact is kept when one 400-character window holds a term from each of its key groups
mean       of the six kinds' recalls, so that easy file names cannot carry it
stale      labelled as obsolete, yet shown as a goal, rule, decision, task or failure
rules      recall and precision of what is shown as a rule; each further 400 characters of one count as a miss

--misses lists the working cases' only, so that the held-out ones stay unseen. --plot needs matplotlib.
"""

import argparse
import gzip
from collections import defaultdict
from statistics import mean

from baseline import baseline
from corpus import KINDS, WINDOW, cases, holds

import compactor

CURRENT = {"goal", "constraint", "decision", "task", "failure"}
PLOTTED = (512, 1024, 1536, 2048, 3072, 4096, 6144, 8192)


def judge(case, text, shown=None):
    """Yield (measure, whether it holds, the label)."""
    labels = case.labels
    for label in labels["facts"]:
        yield label["kind"], holds(text, label["keys"]), label
    if shown is None:
        return
    for label in labels["stale"]:
        yield "stale", any(fact.kind in CURRENT and holds(fact.text, label["keys"]) for fact in shown), label
    wanted = [label["keys"] for label in labels["facts"] if label["kind"] == "constraint"]
    rules = [fact.text for fact in shown if fact.kind == "constraint"]
    for keys in wanted:
        yield "rule recall", any(holds(rule, keys) for rule in rules), None
    for rule in rules:
        yield "rule precision", any(holds(rule, keys) for keys in wanted), None
        yield from [("rule precision", False, None)] * (len(rule) // WINDOW)


def judge_compactor(case, size):
    snapshot = compactor.snapshot(case.transcript, budget=f"{size}b")
    return list(judge(case, snapshot.text, [fact for fact in snapshot.facts if fact.state != "dropped"]))


def judge_baseline(case, size):
    return list(judge(case, baseline(gzip.decompress(case.transcript.read_bytes()), size)))


def figures(verdicts):
    tally = defaultdict(list)
    for measure, is_true, _ in (verdict for of_case in verdicts for verdict in of_case):
        tally[measure].append(is_true)
    shares = {measure: 100 * mean(hits) for measure, hits in tally.items()}
    return {"mean": mean(shares[kind] for kind in KINDS)} | shares


def report(corpus, size, misses):
    ours = {case.id: judge_compactor(case, size) for case in corpus}
    columns = {
        "all": figures(ours.values()),
        "working": figures(ours[case.id] for case in corpus if not case.is_held_out),
        "held out": figures(ours[case.id] for case in corpus if case.is_held_out),
        "baseline": figures(judge_baseline(case, size) for case in corpus),
    }
    for case in (case for case in corpus if misses and not case.is_held_out):
        for measure, is_true, label in ours[case.id]:
            if label and is_true == (measure == "stale"):
                print(f"{'stale' if is_true else 'lost '} {case.id}:{label['line']} {label['kind']}: {label['note']}")
    print(f"{f'{size} bytes':16}", *(f"{name:>9}" for name in columns))
    for measure in ("mean", *KINDS, "stale", "rule precision", "rule recall"):
        print(f"{measure:16}", *(f"{c[measure]:9.1f}" if measure in c else " " * 9 for c in columns.values()))


def plot(corpus, path):
    import matplotlib.pyplot as pyplot

    ours = {size: {case.id: judge_compactor(case, size) for case in corpus} for size in PLOTTED}
    lines = {
        "compactor, all cases": [figures(ours[size].values()) for size in PLOTTED],
        "compactor, held-out cases": [figures(ours[s][c.id] for c in corpus if c.is_held_out) for s in PLOTTED],
        "baseline, all cases": [figures(judge_baseline(case, size) for case in corpus) for size in PLOTTED],
    }
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "compactor"})
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for (name, points), style in zip(lines.items(), ("C0o-", "C0o--", "C7s-"), strict=True):
        axes.plot(PLOTTED, [point["mean"] for point in points], style, label=name, markersize=4)
    axes.set(xlabel="budget, bytes", ylabel="labelled facts kept, % (mean of six kinds)", ylim=(0, 100), xticks=PLOTTED)
    axes.tick_params(axis="x", labelsize=8)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--bytes", type=int, default=4096)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    if arguments.plot:
        plot(cases(arguments.corpus), arguments.plot)
    else:
        report(cases(arguments.corpus), arguments.bytes, arguments.misses)


if __name__ == "__main__":
    main()
