"""A diff as lines for a terminal, and as Markdown for a pull request."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from compactor.reports.diff import Diff, FactChange
from compactor.text.strings import one_line, printable


def diff_lines(diffs: Sequence[Diff]) -> Iterator[str]:
    for diff in diffs:
        yield _plain(f"== {diff.name}: {_summary(diff)}")
        yield from _changes(diff)


def diff_markdown(diffs: Sequence[Diff]) -> str:
    """All text from a transcript or a policy stands in code, so that it cannot be a link, a mention or markup."""
    parts = [f"### Snapshot diff: {sum(diff.differs for diff in diffs)} of {len(diffs)} changed"]
    for diff in diffs:
        name = _plain(diff.name)
        ticks = _ticks(name, 1)
        parts.append(f"{ticks} {name} {ticks}: {_summary(diff)}")
        if block := "\n".join(_changes(diff)):
            fence = _ticks(block, 3)
            parts.append(f"{fence}diff\n{block}\n{fence}")
    return "\n\n".join(parts)


def _summary(diff: Diff) -> str:
    if not diff.differs:
        return f"no difference ({diff.new.size.tokens} tokens)"
    counts = [f"{count} {change}" for change, count in Counter(fact.change for fact in diff.facts).items()]
    old, new = diff.old.size, diff.new.size
    size = f"{old.tokens} → {new.tokens} tokens ({new.tokens - old.tokens:+}), {old.bytes} → {new.bytes} bytes"
    return f"{', '.join(counts) or 'the same facts'}; {size}"


def _changes(diff: Diff) -> Iterator[str]:
    for fact in diff.facts:
        yield from _fact_lines(fact)
    for invariant in diff.invariants:
        reason = f" ({invariant.reason})" if invariant.reason else ""
        yield _plain(f"! invariant {invariant.id}: {invariant.old} → {invariant.new}{reason}")
    yield from map(_plain, diff.alerts + diff.wording)


def _fact_lines(fact: FactChange) -> Iterator[str]:
    for sign, text in (("-", fact.old), ("+", fact.new)):
        if text is not None:
            reason = f" [{fact.reason}]" if fact.reason else ""
            yield f"{sign} {fact.change:<10} {_plain(fact.kind):<10} {_plain(text + reason)}"


def _plain(text: str) -> str:
    return one_line(printable(text))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
