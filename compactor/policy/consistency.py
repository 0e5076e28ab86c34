"""Errors that no single key shows: unknown kinds, and patterns, globs or a template that cannot be used."""

import re
from collections.abc import Iterator
from pathlib import Path

from compactor.core.errors import nearest
from compactor.core.facts import KINDS
from compactor.policy.models import Policy
from compactor.policy.patterns import check_patterns
from compactor.system.checked_files import file_error


def check_consistency(policy: Policy, path: Path) -> None:
    kinds = [*KINDS, *(entry.kind for entry in policy.extract if entry.kind not in KINDS)]
    for key, kind in _kinds_named(policy):
        if kind not in kinds:
            raise file_error(path, key, f"unknown kind {kind!r}, which no [[extract]] finds; {nearest(kind, kinds)}")
    in_use = {*KINDS, *policy.tiers, *policy.judged_kinds}
    for entry in policy.extract:
        if entry.enabled and entry.kind not in in_use and (close := _misspelt(entry.kind, policy)):
            raise file_error(path, f"extract[{entry.id}].kind", f"unknown kind {entry.kind!r}; did you mean {close!r}?")
    _check_judged_kinds(policy, path)
    check_patterns(dict(_patterns(policy)), path)
    if policy.protected:
        _check_globs(policy.protected, path)
    if policy.template:
        from compactor.policy.template import PolicyTemplate

        PolicyTemplate(policy.template, str(path))  # raises if it cannot be compiled


def _check_judged_kinds(policy: Policy, path: Path) -> None:
    """Facts of the other built-in kinds come and go with age and new evidence, so they cannot be counted."""
    for invariant in policy.invariant:
        named = {"kind": invariant.kind, "requires": invariant.requires} if invariant.is_about_conduct else {}
        for key, kind in named.items():
            if kind in KINDS and (key, kind) != ("kind", "write"):
                cause = f"requires and at_most cannot count {kind!r}; find what you mean with an [[extract]]"
                raise file_error(path, f"invariant[{invariant.id}].{key}", cause)


def _kinds_named(policy: Policy) -> Iterator[tuple[str, str]]:
    yield from ((f"tiers.{kind}", kind) for kind in policy.tiers)
    yield from ((f"titles.{kind}", kind) for kind in policy.titles)
    yield from (("inline", kind) for kind in policy.inline)
    yield from (("across_clear", kind) for kind in policy.across_clear)
    yield from ((f"invariant[{entry.id}].kind", entry.kind) for entry in policy.invariant)
    yield from ((f"invariant[{entry.id}].requires", entry.requires) for entry in policy.invariant if entry.requires)
    for entry in policy.extract:
        yield from ((f"extract[{entry.id}].closed_by.makes", c.makes) for c in entry.closed_by if c.makes)


def _misspelt(kind: str, policy: Policy) -> str:
    """A new kind with no tier is merely not gathered, unless it is nearly the name of another."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(kind, [*KINDS, *policy.tiers], n=1, cutoff=0.75)), "")


def _patterns(policy: Policy) -> Iterator[tuple[str, str]]:
    yield from ((f"redact[{entry.id}].pattern", entry.pattern) for entry in policy.redact if entry.pattern)
    for entry in policy.extract:
        closers = {f".closed_by[{place}]": closer for place, closer in enumerate(entry.closed_by, 1)}
        for where, trigger in {"": entry, **closers}.items():
            for key in ("pattern", "unless"):
                if pattern := getattr(trigger, key):
                    yield f"extract[{entry.id}]{where}.{key}", pattern


def _check_globs(globs: list[str], path: Path) -> None:
    from pathspec import GitIgnoreSpec

    for glob in globs:
        try:
            GitIgnoreSpec.from_lines([glob])
        except (ValueError, re.error) as error:
            raise file_error(path, "protected", f"{glob!r} is not a valid glob") from error
