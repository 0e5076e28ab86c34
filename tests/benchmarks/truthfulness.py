"""On every case: are the user's quotes word for word, and do the invariants hold at the default budget?

Then, with the Claude Code cases chained into one session: do the first one's rules last, and does the rest age out?

python tests/benchmarks/truthfulness.py CORPUS_FOLDER
"""

import gzip
import json
import sys
from itertools import chain

from corpus import cases

import compactor
from compactor.core.events import Compaction, Restart
from compactor.hosts import READERS
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import load_policy
from compactor.transcript.transcript import Transcript

CHAINED = 11  # ten compactions lie between the first and the last


def strings(value):
    if isinstance(value, str):
        yield " ".join(value.split())
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def all_text(case):
    """Taken from the raw records, so that a reader's mistake cannot hide itself."""
    found = []
    for line in gzip.decompress(case.transcript.read_bytes()).splitlines():
        try:
            found += strings(json.loads(line))
        except ValueError:
            found.append(line.decode(errors="replace"))
    return "\n".join(found)


def check_cases(corpus):
    quotes = misquoted = broken = 0
    for case in corpus:
        snapshot, text = compactor.snapshot(case.transcript), all_text(case)
        broken += bool(snapshot.broken)
        for fact in (fact for fact in snapshot.facts if fact.owner == "user"):
            parts = chain.from_iterable(part.split("[redacted]") for part in fact.text.split("…"))
            quotes += 1
            if missing := [part for part in parts if part.strip() not in text]:
                misquoted += 1
                print(f"{case.id}:{fact.line}: not in the transcript: {missing[0]!r}", file=sys.stderr)
    return {
        "cases": len(corpus),
        "user_quotes": quotes,
        "misquoted": misquoted,
        "cases_with_a_broken_invariant": broken,
    }


class Chain(Transcript):
    """Several sessions as one, with a compaction between each two."""

    def events(self):
        for case in self.source:
            live = []
            for event in Transcript(case.transcript, READERS).events():
                live = [] if isinstance(event, Restart) else live
                live += [] if isinstance(event, Restart) else [event]
            yield from live
            yield Compaction(0, "")


def check_chains(corpus):
    totals = dict.fromkeys(["chains", "first_rules", "first_rules_kept", "other_first_facts_shown", "broken"], 0)
    for start in range(len(corpus) - CHAINED + 1):
        first = [fact for fact in compactor.snapshot(corpus[start].transcript).facts if fact.state != "dropped"]
        last, _ = take_snapshot(Chain(corpus[start : start + CHAINED], READERS), load_policy("coding"), Destination())
        shown = {fact.id for fact in last.facts if fact.state != "dropped"}
        rules = [fact for fact in first if fact.kind == "constraint"]
        totals["chains"] += 1
        totals["first_rules"] += len(rules)
        totals["first_rules_kept"] += sum(fact.text in last.text for fact in rules)
        totals["other_first_facts_shown"] += sum(fact.id in shown and fact not in rules for fact in first)
        totals["broken"] += bool(last.broken)
    return totals


if __name__ == "__main__":
    corpus = cases(sys.argv[1])
    print(json.dumps(check_cases(corpus)))
    print(json.dumps(check_chains([case for case in corpus if case.labels["host"] == "claude-code"])))
