"""How two policies differ, setting by setting, and which changes weaken a promise."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Literal

from compactor.core.snapshot import Model
from compactor.policy.files import built_in
from compactor.policy.merge import ENTRY_LISTS
from compactor.policy.models import Policy

Keys = tuple[str, ...]  # such as ("retention", "days"), or ("redact", "mrn", "pattern")
Test = Callable[[Any, Any], bool]  # of the old value and the new; None is unset

_ENTRIES = (*ENTRY_LISTS, "test")
_ONLY_FOR_SHOW = ("label", "worth", "keep", "record")  # of an extract: these do not change what it finds


class SettingChange(Model):
    """`old` and `new` are None where the setting is absent."""

    key: str
    change: Literal["added", "removed", "changed"]
    old: Any
    new: Any
    weakens: bool
    reason: str = ""


def _removed(old: Any, new: Any) -> bool:
    return new is None


def _replaced(old: Any, new: Any) -> bool:
    return old is not None


def _now_set(old: Any, new: Any) -> bool:
    return bool(new)


def _ceiling_raised(old: Any, new: Any) -> bool:
    return old is not None and (new is None or new > old)


def _ceiling_lowered(old: Any, new: Any) -> bool:
    return new is not None and (old is None or new < old)


def _floor_lowered(old: Any, new: Any) -> bool:
    return old is not None and (new is None or new < old)


def _lost_an_item(old: Any, new: Any) -> bool:
    return isinstance(old, list) and any(item not in (new or []) for item in old)


def _form_loosened(old: Any, new: Any) -> bool:
    return old is not None and new != "verbatim"


def _always(old: Any, new: Any) -> bool:
    return True


# In the order in which they are listed. `*` is any key that has no row of its own, so a new key errs towards a warning.
_WEAKENINGS: dict[str, tuple[Test, str]] = {
    "redact": (_removed, "what it masked is now shown and stored"),
    "redact.paths": (_lost_an_item, "a value is no longer masked"),
    "redact.pattern": (_replaced, "it may mask less"),
    "redact.luhn": (_now_set, "it masks less"),
    "redact.*": (_always, "it may mask less"),
    "invariant": (_removed, "it is no longer checked"),
    "invariant.severity": (lambda _, new: new == "warn", "breaking it no longer fails"),
    "invariant.requires": (_replaced, "what it required is no longer required"),
    "invariant.at_most": (_ceiling_raised, "it allows more"),
    "invariant.at_least": (_floor_lowered, "it asks for fewer"),
    "invariant.top": (_ceiling_lowered, "it covers fewer facts"),
    "invariant.owner": (_now_set, "it covers fewer facts"),
    "invariant.form": (_form_loosened, "its facts may now be shortened, or dropped"),
    "invariant.*": (_always, "it may cover less"),
    "limits.*": (_ceiling_raised, "the agent may go on for longer"),
    "retention.days": (_ceiling_raised, "snapshots are stored for longer"),
    "protected": (_lost_an_item, "a path is no longer protected"),
    "tiers.*": (lambda old, new: bool(old) and not new, "facts of this kind are no longer gathered"),
    "extract": (_always, "an invariant rests on what it finds"),
    "extract.*": (_always, "an invariant rests on what it finds"),
    "budget.ceiling": (_floor_lowered, "invariants have less room"),
    "budget.bytes": (_ceiling_lowered, "invariants have less room"),
    "test": (_removed, "it is no longer run"),
    "test.shows": (_lost_an_item, "it checks less"),
    "test.hides": (_lost_an_item, "it checks less"),
    "test.breaks": (_lost_an_item, "it checks less"),
}


def setting_changes(old: Policy, new: Policy) -> list[SettingChange]:
    """Of what is in force, so a change that comes through `extends` is seen. What weakens a promise is first."""
    before, after = _settings(old), _settings(new)
    if old.origin.path in built_in().values():  # tests are not inherited, and nobody has removed a built-in one
        before["test"] = after["test"] = {}
    harmless = _extracts_under_no_invariant(old, new)
    ranked = []
    for keys, was, now in _differences((), before, after):
        row = None if keys[:2] in harmless else _weakening(keys, was, now)
        change = SettingChange(
            key=_name(keys),
            change="added" if was is None else "removed" if now is None else "changed",
            old=was,
            new=now,
            weakens=bool(row),
            reason=_WEAKENINGS[row][1] if row else "",
        )
        ranked.append(([*_WEAKENINGS, None].index(row), change))
    return [change for _, change in sorted(ranked, key=lambda pair: pair[0])]


def _settings(policy: Policy) -> dict[str, Any]:
    settings = policy.model_dump(mode="json", by_alias=True)
    for name in ENTRY_LISTS:
        settings[name] = {entry["id"]: _keys_in_use(entry) for entry in settings[name]}
    for invariant in policy.invariant:
        if not invariant.promises_survival:  # then its default form is not in force
            del settings["invariant"][invariant.id]["form"]
    return settings | {"test": _tests_by_name(policy)}


def _keys_in_use(entry: dict[str, Any]) -> dict[str, Any]:
    in_use = {key: value for key, value in entry.items() if value not in (None, "", [], {}) and value is not False}
    return {key: value for key, value in in_use.items() if key not in ("id", "enabled")}


def _tests_by_name(policy: Policy) -> dict[str, Any]:
    """As written, since the old policy's may no longer be valid."""
    tests: dict[str, Any] = {}
    uses = Counter[str]()
    for test in policy.test if isinstance(policy.test, list) else []:
        if isinstance(test, dict):
            name = str(test.get("name"))
            uses[name] += 1
            unique = name if uses[name] == 1 else f"{name} ({uses[name]})"
            tests[unique] = {key: value for key, value in test.items() if key != "name"}
    return tests


def _differences(keys: Keys, old: Any, new: Any) -> Iterator[tuple[Keys, Any, Any]]:
    """Tables are compared key by key. An entry that only one side has is one difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences((*keys, key), old.get(key), new.get(key))
    elif old != new:
        yield keys, old, new


def _extracts_under_no_invariant(old: Policy, new: Policy) -> set[Keys]:
    """The old policy's invariants count. A new extract can weaken one only by meeting its `requires`."""
    required = {invariant.requires for invariant in old.invariant}
    covered = required | {invariant.kind for invariant in old.invariant}
    relied_on = {extract.id for extract in old.extract if extract.kind in covered}
    relied_on |= {extract.id for extract in new.extract if extract.kind in required}
    return {("extract", extract.id) for extract in (*old.extract, *new.extract) if extract.id not in relied_on}


def _weakening(keys: Keys, old: Any, new: Any) -> str | None:
    """The row that says how this change weakens a promise, if it does."""
    table, *within = (keys[0], *keys[2:]) if keys[0] in _ENTRIES else keys
    if table == "extract" and within and within[0] in _ONLY_FOR_SHOW:
        return None
    rows = [f"{table}.{within[0]}", f"{table}.*"] if within else [table]
    row = next((row for row in rows if row in _WEAKENINGS), None)
    return row if row and _WEAKENINGS[row][0](old, new) else None


def _name(keys: Keys) -> str:
    if keys[0] in _ENTRIES:
        return ".".join([f"{keys[0]}[{keys[1]}]", *keys[2:]])
    return ".".join(keys)
