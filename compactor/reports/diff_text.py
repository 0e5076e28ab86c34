"""A diff as lines for a terminal, and as Markdown for a pull request."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from compactor.reports.diff import Diff, FactChange
from compactor.reports.policy_diff import OldTest, PolicyDiff
from compactor.reports.settings_diff import SettingChange
from compactor.text.strings import counted, cut, one_line, printable

_LONGEST_VALUE = 200  # the JSON has each setting whole
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def diff_lines(diffs: Sequence[Diff]) -> Iterator[str]:
    for diff in diffs:
        yield _plain(f"== {diff.name}: {_summary(diff)}")
        yield from _changes(diff)


def diff_markdown(diffs: Sequence[Diff]) -> str:
    """All text from a transcript or a policy stands in code, so that it cannot be a link, a mention or markup."""
    if not diffs:
        return "### Snapshot diff: nothing to compare"
    parts = [f"### Snapshot diff: {sum(diff.differs for diff in diffs)} of {len(diffs)} changed"]
    for diff in diffs:
        name = _plain(diff.name)
        ticks = _ticks(name, 1)
        parts.append(f"{ticks} {name} {ticks}: {_summary(diff)}")
        parts += _fenced(_changes(diff))
    return "\n\n".join(parts)


def policy_lines(diff: PolicyDiff) -> Iterator[str]:
    for title, lines in _policy_sections(diff):
        yield f"== {title}"
        yield from lines


def policy_markdown(diff: PolicyDiff) -> str:
    return "\n\n".join(part for title, lines in _policy_sections(diff) for part in (f"### {title}", *_fenced(lines)))


def _policy_sections(diff: PolicyDiff) -> Iterator[tuple[str, list[str]]]:
    """A title holds no text of the policy's."""
    weaker = [_setting_line(setting) for setting in diff.settings if setting.weakens]
    others = [_setting_line(setting) for setting in diff.settings if not setting.weakens]
    if weaker:
        yield f"Weakens a promise: {counted(len(weaker), 'setting')}", weaker
    if others or not weaker:
        yield f"{'Other settings' if weaker else 'Settings'}: {len(others) or 'none'} changed", others
    if diff.tests_not_run:
        yield "The old policy's tests could not be run", [_plain(f"! {diff.tests_not_run}")]
    elif diff.tests:
        failed = [_failure_line(test) for test in diff.tests if not test.passed]
        yield f"The old policy's tests, under the new: {len(failed)} of {len(diff.tests)} failed", failed


def _failure_line(test: OldTest) -> str:
    before = "" if test.passed_before else " (it failed before too)"
    return f"! FAILED     {_plain(test.name)}: {_plain('; '.join(test.problems))}{before}"


def _setting_line(setting: SettingChange) -> str:
    values = [value for value in (setting.old, setting.new) if value is not None]
    shown = [cut(json.dumps(value, ensure_ascii=False, default=str), _LONGEST_VALUE) for value in values]
    is_whole_test = setting.key.startswith("test[") and setting.key.endswith("]")
    what = setting.key if is_whole_test else f"{setting.key}: {' → '.join(shown)}"
    reason = f" [{setting.reason}]" if setting.reason else ""
    return f"{'!' if setting.weakens else _SIGNS[setting.change]} {setting.change:<10} {_plain(what)}{reason}"


def _fenced(lines: Iterable[str]) -> list[str]:
    block = "\n".join(lines)
    fence = _ticks(block, 3)
    return [f"{fence}diff\n{block}\n{fence}"] if block else []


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
