"""Entries that are well formed and can never match. `policy check` refuses them; a hook runs the rest of the policy."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from compactor.core.facts import KINDS
from compactor.policy.extract import Closer, Extract, Trigger
from compactor.policy.models import Invariant, Policy


def unmatchable(policy: Policy) -> Iterator[tuple[str, str]]:
    """Each such entry's key, and the cause."""
    entries = policy.active_extracts
    causes = {}
    for entry in entries:
        causes[f"extract[{entry.id}]"] = _of_trigger(entry)
        for place, closer in enumerate(entry.closed_by, 1):
            causes[f"extract[{entry.id}].closed_by[{place}]"] = _of_trigger(closer) or _of_closer(
                closer, entry, entries
            )
    for invariant in policy.invariant:
        causes[f"invariant[{invariant.id}]"] = _of_invariant(invariant, policy) or _of_requirement(invariant, entries)
    return ((key, f"can never match: {cause}") for key, cause in causes.items() if cause)


def _of_trigger(trigger: Trigger) -> str:
    if trigger.pattern and trigger.pattern == trigger.unless:
        return "unless is the same as pattern"
    if trigger.tools and all(_is_excepted(tool, trigger) for tool in trigger.tools):
        return "except_tools skips every one of tools"
    if joined := next((tool for tool in trigger.tools if ", " in tool or "|" in tool), None):
        return f"tools holds globs, and {joined!r} is read as one name; list each by itself"
    return _of_verbs(trigger) if trigger.verbs else ""


def _is_excepted(tool: str, trigger: Trigger) -> bool:
    return any(fnmatchcase(tool.lower(), glob.lower()) for glob in trigger.except_tools)


def _of_verbs(trigger: Trigger) -> str:
    verbs = {verb.lower() for verb in trigger.verbs} - {verb.lower() for verb in trigger.except_verbs}
    if not verbs:
        return "except_verbs skips every one of verbs"
    if not any(verb.isalpha() for verb in verbs):
        return "a verb is one word of a tool's name; put whole names in tools"
    may_hold_one = re.search("|".join([r"[*?\[]", *map(re.escape, verbs)]), " ".join(trigger.tools).lower())
    return "" if may_hold_one or not trigger.tools else "none of tools holds one of verbs"


def _of_closer(closer: Closer, entry: Extract, entries: list[Extract]) -> str:
    if closer.makes and not any(other.kind == closer.makes and other.source == "tool" for other in entries):
        return f"no [[extract]] in use makes {closer.makes!r} of a call"
    if entry.unit == "call" and not entry.key and (meant := closer.key or _kept_values_meant(closer, entry)):
        paths = ", ".join(f'"{path}"' for path in meant)
        return f"the entry's facts are known only by their record; give it key = [{paths}]"
    own, theirs = len(closer.key) or int(closer.has_key_group), len(entry.key) or 1
    return f"its key has {own} of the entry's {theirs} values" if own and own != theirs else ""


def _kept_values_meant(closer: Closer, entry: Extract) -> list[str]:
    """A closer's `paths` are compared with a call's record, which is not what `keep` shows beside it."""
    if closer.pattern or closer.related or not entry.record or entry.record in closer.paths:
        return []
    return closer.paths if set(closer.paths) <= set(entry.keep) else []


def _of_invariant(invariant: Invariant, policy: Policy) -> str:
    if invariant.at_most is not None and (invariant.at_least or 0) > invariant.at_most:
        return "at_least is more than at_most"
    sources = {entry.source for entry in policy.extract if entry.kind == invariant.kind}
    if invariant.kind in KINDS:
        return ""
    if not sources and invariant.is_about_conduct:
        return f"every [[extract]] that finds {invariant.kind!r} is switched off"
    if invariant.owner and invariant.owner not in sources:
        return f"no [[extract]] finds {invariant.kind!r} from {invariant.owner!r}"
    return ""


def _of_requirement(invariant: Invariant, entries: list[Extract]) -> str:
    if not invariant.requires:
        return ""
    if invariant.requires == invariant.kind:
        return f"the first {invariant.kind} can have no earlier one"
    offered, asked = _key_sizes(invariant.requires, entries), _key_sizes(invariant.kind, entries)
    if not offered:
        return f"every [[extract]] that finds {invariant.requires!r} is switched off"
    if 0 not in offered and offered.isdisjoint(asked):
        return f"{invariant.kind!r} needs a key with as many values as that of {invariant.requires!r}"
    return ""


def _key_sizes(kind: str, entries: list[Extract]) -> set[int]:
    return {len(entry.key) or int(entry.has_key_group) for entry in entries if entry.kind == kind}
