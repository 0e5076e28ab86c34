"""A value that a later one replaced must not look current where another fact quotes the message that gave it."""

import re
from dataclasses import replace

from compactor.core.facts import Fact
from compactor.gather.extracts.gatherer import Extracts
from compactor.gather.records import Item

_GAP = "[since replaced]"
_SHOWN_WHOLE = ("constraint", "decision")  # cutting words out of a rule could reverse it


def with_replaced_marked(facts: list[Fact], extracts: Extracts) -> list[Fact]:
    items = (item for items in extracts.by_kind.values() for item in items.items.values())
    for current in [item for item in items if item.replaces]:
        old = "|".join(re.escape(text) for text in sorted(current.replaces, key=len, reverse=True))
        pattern = rf"(?i)(?<!\w)(?:{old})(?![\w-]|[.,]\d)"
        facts = [_marked(fact, pattern, current) if _may_be_stale(fact, current) else fact for fact in facts]
    return facts


def _may_be_stale(fact: Fact, current: Item) -> bool:
    is_earlier_quote = fact.quoted and 0 < fact.line < current.line
    return is_earlier_quote and fact.kind != current.kind and current.text.casefold() not in fact.text.casefold()


def _marked(fact: Fact, pattern: str, current: Item) -> Fact:
    if not re.search(pattern, fact.text):
        return fact
    if fact.kind in _SHOWN_WHOLE:
        return replace(fact, aside="; ".join(filter(None, [fact.aside, f'later: "{current.brief or current.text}"'])))
    return replace(fact, text=re.sub(pattern, _GAP, fact.text), brief=re.sub(pattern, _GAP, fact.brief))
