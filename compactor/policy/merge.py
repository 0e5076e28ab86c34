"""Laying a policy over the one that it extends."""

from pathlib import Path
from typing import Any

from compactor.core.errors import nearest
from compactor.policy.faults import fault

Data = dict[str, Any]

ENTRY_LISTS = ("extract", "invariant", "redact")


def merge(base: Data, own: Data, path: Path) -> Data:
    """`base` is known to be valid. Whatever is wrong with `own` is passed on, for validation to name."""
    merged = {key: value for key, value in base.items() if key != "description"}
    for key, value in own.items():
        inherited = base.get(key)
        if key in ENTRY_LISTS and isinstance(value, dict):
            raise fault(path, key, f"write each entry as [[{key}]], with two brackets")
        if key in ENTRY_LISTS and isinstance(value, list):
            value = _merge_entries(inherited or [], value, path, key)
        elif key == "protected" and inherited and isinstance(value, list):
            value = inherited + [glob for glob in value if glob not in inherited]
        elif isinstance(inherited, dict) and isinstance(value, dict):
            value = inherited | value
        merged[key] = value
    return merged


def _merge_entries(inherited: list[Data], own: list[Any], path: Path, key: str) -> list[Data]:
    entries = {entry["id"]: entry for entry in inherited}
    seen = set()
    for place, entry in enumerate(own, 1):
        id = entry.get("id") if isinstance(entry, dict) else None
        if not isinstance(id, str):
            raise fault(path, f"{key}[{place}]", 'expected a table with an id, such as id = "tickets"')
        if id in seen:
            raise fault(path, f"{key}[{id}]", "two entries have this id")
        if id not in entries and entry.keys() == {"id", "enabled"}:
            hint = f"; {nearest(id, list(entries))}" if entries else ""
            raise fault(path, f"{key}[{id}]", f"no inherited entry has this id{hint}")
        seen.add(id)
        entries[id] = entries.get(id, {}) | entry
    return list(entries.values())
