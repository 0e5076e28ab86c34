"""Laying a policy over the one that it extends."""

from pathlib import Path
from typing import Any

from compactor.core.errors import nearest
from compactor.system.checked_files import file_error

Data = dict[str, Any]

ENTRY_LISTS = ("extract", "invariant", "redact")


def merge(base: Data, own: Data, path: Path) -> Data:
    """`base` is known to be valid. Whatever is wrong with `own` is passed on, for validation to name."""
    merged = {key: value for key, value in base.items() if key not in ("description", "test")}
    for key, value in own.items():
        merged[key] = _merge_value(key, base.get(key), value, path)
    return merged


def _merge_value(key: str, inherited: Any, own: Any, path: Path) -> Any:
    match own:
        case dict() if key in ENTRY_LISTS:
            raise file_error(path, key, f"write each entry as [[{key}]], with two brackets")
        case dict() if isinstance(inherited, dict):
            return inherited | own
        case list() if key in ENTRY_LISTS:
            return _merge_entries(inherited or [], own, path, key)
        case list() if key == "protected" and inherited:
            return inherited + [glob for glob in own if glob not in inherited]
    return own


def _merge_entries(inherited: list[Data], own: list[Any], path: Path, key: str) -> list[Data]:
    entries = {entry["id"]: entry for entry in inherited}
    seen = set()
    for place, entry in enumerate(own, 1):
        id = entry.get("id") if isinstance(entry, dict) else None
        if not isinstance(id, str):
            raise file_error(path, f"{key}[{place}]", 'expected a table with an id, such as id = "tickets"')
        if id in seen:
            raise file_error(path, f"{key}[{id}]", "two entries have this id")
        if id not in entries and entry.keys() == {"id", "enabled"}:
            hint = f"; {nearest(id, list(entries))}" if entries else ""
            raise file_error(path, f"{key}[{id}]", f"no inherited entry has this id{hint}")
        seen.add(id)
        entries[id] = entries.get(id, {}) | entry
    return list(entries.values())
