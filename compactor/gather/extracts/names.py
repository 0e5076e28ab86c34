"""What a tool's name says."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from compactor.core.events import ToolCall
from compactor.policy.extract import Trigger
from compactor.text.strings import holds_any


def short_name(name: str) -> str:
    """Without the prefix that names an MCP server."""
    return name[:200].rpartition("__")[2]


@lru_cache(maxsize=512)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def verb_of(name: str, verbs: frozenset[str]) -> str:
    words = words_of(short_name(name))
    return next((word for word in words if word in verbs), words[0] if words else name)


def verbs_of(name: str, verbs: frozenset[str]) -> frozenset[str]:
    return verbs.intersection(words_of(short_name(name))) | {verb_of(name, verbs)}


def is_hosts_own(call: ToolCall) -> bool:
    """A shell, file, todo or subagent tool. Other gatherers know what those do, whatever their names say."""
    return bool(call.command or call.effects or call.polls or call.stops or call.delegates)


def selects(trigger: Trigger, name: str) -> bool:
    whole = name[:200].lower()
    is_named = not trigger.tools or any(
        fits(form, glob) for glob in trigger.tools for form in {whole, short_name(whole)}
    )
    return is_named and _has_verb(name, trigger) and not any(fits(whole, glob) for glob in trigger.except_tools)


def _has_verb(name: str, trigger: Trigger) -> bool:
    wanted, unwanted = ([verb.lower() for verb in verbs] for verbs in (trigger.verbs, trigger.except_verbs))
    first = next((word for word in words_of(short_name(name)) if word in wanted or word in unwanted), None)
    return not wanted if first is None else first not in unwanted


def fits(name: str, glob: str) -> bool:
    """Most globs are plain names, which need no pattern compiled."""
    glob = glob.lower()
    return fnmatchcase(name, glob) if holds_any(glob, "*?[") else name == glob
