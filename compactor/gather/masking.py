"""The values under a policy's redact `paths`: taken out of each call, and masked wherever else they occur."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import islice
from typing import Any, Literal, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.events import Event, ToolCall, ToolResult
from compactor.gather.extracts.data import changed_at, parsed
from compactor.gather.extracts.keys import sealed, seals_in, without_seals
from compactor.policy.models import Policy
from compactor.policy.patterns import masks_of
from compactor.text.known_values import KnownValues
from compactor.text.redact import MASK

_LOOK_AHEAD = 500  # events
# Fields that hold our own names and ids, which a value may happen to equal.
_OWN_WORDS = frozenset("kind entry invariant id call_id job fingerprints".split())
_KEYED_BY_OWN_WORDS = frozenset(["by_kind", "settings"])


def masks_with(known: KnownValues, policy: Policy) -> list[Callable[[str], str]]:
    """What a redactor applies after the built-in secrets."""
    return [without_seals, known.mask, *masks_of(policy)] if policy.masked_paths else masks_of(policy)


class PathMasker:
    def __init__(self, paths: list[str], known: KnownValues) -> None:
        self._paths = [path.split(".") for path in paths]
        self._known = known
        self.has_learnt = False

    def masked(self, events: Iterable[Event]) -> Iterator[Event]:
        """People say a name before a tool is given it, so values are learnt ahead of the events that are passed on."""
        if not self._paths:
            yield from events
            return
        rest = iter(events)
        while batch := [self._masked_event(event) for event in islice(rest, _LOOK_AHEAD)]:
            yield from batch

    def _masked_event(self, event: Event) -> Event:
        if isinstance(event, ToolCall):
            if event.command and ["arguments", "command"] in self._paths:
                self._seal(event.command)
            return replace(event, arguments=self._masked_data(event.arguments, "arguments"))
        if isinstance(event, ToolResult) and any(root == "result" for root, *_ in self._paths):
            data = parsed(event.text, most_items=None)
            if (masked := self._masked_data(data, "result")) != data:
                return replace(event, text=json.dumps(masked, ensure_ascii=False, default=str))
        return event

    def _masked_data(self, data: Any, root: str) -> Any:
        for start, *steps in self._paths:
            if start == root:
                data = changed_at(data, steps, self._seal)
        return data

    def _seal(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._seal(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._seal(item) for item in value]
        if value in (None, "") or seals_in(str(value)):
            return value
        if not isinstance(value, bool) and self._known.learn(str(value)):
            self.has_learnt = True
        return sealed(value)


def mask_within(value: Any, mask: Callable[[str], str], with_keys: bool = True) -> Any:
    """For what was kept before a value was known. Records are changed in place."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list):
        return [mask_within(item, mask) for item in value]
    if isinstance(value, dict):
        return {mask_within(k, mask) if with_keys else k: mask_within(item, mask) for k, item in value.items()}
    if isinstance(value, Struct) or is_dataclass(value):
        record: type = type(value)
        for name in _text_fields(record):
            old = getattr(value, name)
            if (new := mask_within(old, mask, with_keys=name not in _KEYED_BY_OWN_WORDS)) != old:
                setattr(value, name, new)
    return value


def seal_known(data: Any, known: KnownValues) -> Any:
    """For the arguments of a call that awaits its result. A seal, unlike a mask, can still be part of its key."""
    if isinstance(data, dict):
        return {key: seal_known(item, known) for key, item in data.items()}
    if isinstance(data, list):
        return [seal_known(item, known) for item in data]
    is_known = type(data) in (str, int, float) and not seals_in(str(data)) and known.mask(str(data)) != str(data)
    return sealed(data) if is_known and (not isinstance(data, str) or known.mask(data) == MASK) else data


@cache
def _text_fields(record: Any) -> list[str]:
    """Those that may hold words from the conversation."""
    names = record.__struct_fields__ if issubclass(record, Struct) else [field.name for field in fields(record)]
    types = get_type_hints(record)
    own = {name for name in names if name in _OWN_WORDS and types[name] in (str, list[str])}
    return [name for name in names if name not in own and get_origin(types[name]) is not Literal]
