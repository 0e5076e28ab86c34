"""Rules that a project pins. People edit the file too, so it is changed as text and their comments stay."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictStr

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.project.documents import Table, parse, read_in, toml_entry, writable, write
from compactor.system.folders import PROJECT_FOLDER
from compactor.system.locks import locked
from compactor.text.redact import Redactor
from compactor.text.strings import one_line, printable

PINS = f"{PROJECT_FOLDER}/pins.toml"
_LONGEST = 2000
_NEW_FILE = "# Rules that every snapshot of this project keeps. Edit freely.\nformat = 1\n"
_HEADER = r"""(?m)^(?=[ \t]*\[\[[ \t]*["']?pin["']?[ \t]*\]\])"""


def _as_rule(text: str) -> str:
    """A rule is never cut, since its end may hold a condition."""
    rule = one_line(printable(text))
    if not 0 < len(rule) <= _LONGEST:
        raise ValueError(f"a rule has 1 to {_LONGEST} characters, and this has {len(rule)}")
    return rule


class _Pin(Table):
    text: Annotated[StrictStr, AfterValidator(_as_rule)]


class _Pins(Table):
    format: Literal[1] = 1
    pin: list[_Pin] = Field(default_factory=list)


def pinned_facts(root: Path, redact: Redactor) -> list[Fact]:
    rules = _rules(read_in(root, PINS) or "", root)
    return [_fact(redact(rule), order) for order, rule in enumerate(rules)]


def add_pin(root: Path, words: str, redact: Redactor) -> tuple[Fact, bool]:
    """The pin, and whether it is new."""
    try:
        rule = _as_rule(redact(words))
    except ValueError as error:
        raise CompactorError(f"cannot pin that: {error}") from error
    path = writable(root, PINS)
    with locked(path.parent):
        text = read_in(root, PINS) or _NEW_FILE
        rules = _rules(text, root)
        if rule not in rules:
            _replace(root, text.removesuffix("\n") + "\n" + toml_entry("pin", {"text": rule}), [*rules, rule])
    return _fact(rule), rule not in rules


def remove_pin(root: Path, fact_id: str, redact: Redactor) -> None:
    with locked(writable(root, PINS).parent):
        text = read_in(root, PINS) or ""
        rules = _rules(text, root)
        stays = [_fact(redact(rule)).id != fact_id for rule in rules]
        opening, *entries = re.split(_HEADER, text)
        edited = (entry if kept else _comments_of(entry) for entry, kept in zip(entries, stays, strict=False))
        remaining = [rule for rule, kept in zip(rules, stays, strict=True) if kept]
        _replace(root, (opening + "".join(edited)).rstrip("\n") + "\n", remaining)


def _comments_of(entry: str) -> str:
    """The comment lines of an entry that is being removed. The last ones are about the next entry."""
    outside_strings = re.sub(r"(?ms)^[ \t]*text[ \t]*=[ \t]*(\"{3}|'{3}).*?\1", "", entry)
    return "".join(re.findall(r"(?m)^[ \t]*#.*\n*", outside_strings))


def _replace(root: Path, text: str, expected: list[str]) -> None:
    written = None
    with suppress(CompactorError):
        written = _rules(text, root)
    if written != expected:
        raise CompactorError(f"{root / PINS}: not laid out as [[pin]] entries; make this change by hand")
    write(writable(root, PINS), text)


def _rules(text: str, root: Path) -> list[str]:
    return [pin.text for pin in parse(text, _Pins, root / PINS).pin]


def _fact(rule: str, order: int = 0) -> Fact:
    return Fact("constraint", f"pin {rule}", "project", 0, rule, 1, quoted=True, order=order, path=PINS)
