"""Does a snapshot keep the user's lasting words, and leave out the rest? Scored on the prompt corpus.

This is the measure that `train.py --validate` reports. Each session becomes a Claude Code transcript
with no tool calls, and is snapshotted at its end.

long     only sessions with two or more compactions; recall then counts only what was said before
         the last of them, which the host's next summary is likely to lose
lists    the same sessions, and each summary ends with its recorded lists

rules, facts            labelled and not lifted, and shown anywhere
rules_as_instruction    the same rules, shown as kind "constraint"
instruction_precision   of the text shown as "constraint", the share that is a labelled rule or fact
quote_precision         the same, of all the user's words that are shown, the goal aside
paste                   of the user's words that are shown, the goal included, the share labelled paste
lifted                  lifted rules and facts that are shown as "constraint" or "decision"

Text is compared by its runs of eight letters and digits.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

SHOWN = 0.6  # of a sentence's runs


def runs(*texts: str) -> set[str]:
    bare = [re.sub(r"[\W_]+", "", text.casefold()) for text in texts]
    return {text[i : i + 8] for text in bare for i in range(len(text) - 7)}


def corpus_sessions(folder: Path) -> list[dict]:
    with gzip.open(folder / "sessions.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def compactions(session: dict) -> list[int]:
    return [i for i, turn in enumerate(session["turns"]) if turn["role"] == "compaction"]


def conversation(session: dict, lists: bool):
    from compactor.testing import Conversation

    built = Conversation()
    for turn in session["turns"]:
        if turn["role"] == "compaction":
            built.compaction("Some work was done." + (f"\n\n{turn['lists']}" if lists and "lists" in turn else ""))
        else:
            if built.records:
                built.agent(turn["before"] or "Done.")
            built.user(turn["text"])
    return built


def score(sessions: Iterable[dict], long=False, lists=False, budget=None, misses=False) -> dict:
    hits, totals, sizes = Counter(), Counter(), []

    def count(name: str, hit: int, total: int = 1) -> None:
        hits[name] += hit
        totals[name] += total

    for session in sessions:
        if (long or lists) and len(compactions(session)) < 2:
            continue
        snapshot = conversation(session, lists).snapshot(budget=budget)
        sizes.append(len(snapshot.text.encode()))
        quotes = [f for f in snapshot.facts if f.state != "dropped" and f.owner == "user"]
        page = runs(snapshot.text)
        instructions = runs(*(f.text for f in quotes if f.kind == "constraint"))
        binding = instructions | runs(*(f.text for f in quotes if f.kind == "decision"))
        end = compactions(session)[-1] if long or lists else len(session["turns"])
        lasting, pasted = set(), set()
        for index, turn in enumerate(session["turns"]):
            for sentence in turn.get("sentences", []):
                text, label = turn["text"][sentence["start"] : sentence["end"]], sentence["label"]
                if not (own := runs(text)):
                    continue
                if label == "paste":
                    pasted |= own
                elif "lifted_by" in sentence:
                    count("lifted", len(own & binding) >= SHOWN * len(own))
                elif label in ("rule", "fact"):
                    lasting |= own
                    if index < end:
                        count(f"{label}s", kept := len(own & page) >= SHOWN * len(own))
                        if label == "rule":
                            count("rules_as_instruction", len(own & instructions) >= SHOWN * len(own))
                        if misses and not kept:
                            print(f"lost {session['id']}:{sentence['n']} {label}: {text[:150]!r}")
        for quote in quotes:
            own = runs(quote.text)
            count("paste", len(own & pasted - lasting), len(own))
            if quote.kind != "goal":
                count("quote_precision", len(own & lasting), len(own))
            if quote.kind == "constraint":
                count("instruction_precision", len(own & lasting), len(own))
                if misses and len(own & lasting) < len(own) / 2:
                    print(f"false {session['id']}: {quote.text[:150]!r}")
    figures = {name: round(100 * hits[name] / total, 1) for name, total in sorted(totals.items()) if total}
    return figures | {"sessions": len(sizes), "labelled_rules": totals["rules"], "mean_bytes": sum(sizes) // len(sizes)}
