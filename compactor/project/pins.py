"""Rules that a project pins. People edit the file too, so our edits keep their comments and layout."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StrictStr

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.project.toml_files import Table, editing, parse, read_in, write
from compactor.system.folders import PROJECT_FOLDER
from compactor.text.redact import Redactor
from compactor.text.strings import one_line, printable

PINS = f"{PROJECT_FOLDER}/pins.toml"
_LONGEST = 2000
_NEW_FILE = "# Rules that every snapshot of this project keeps. Edit freely.\nformat = 1\n"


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
    import tomlkit

    with editing(root, PINS) as path:
        text = read_in(root, PINS) or _NEW_FILE
        is_new = rule not in _rules(text, root)
        if is_new:
            document = tomlkit.parse(text.rstrip("\n") + "\n\n")  # a blank line parts the entries
            document.setdefault("pin", tomlkit.aot()).append({"text": rule})
            write(path, document.as_string().rstrip("\n") + "\n")
    return _fact(rule), is_new


def remove_pin(root: Path, fact_id: str, redact: Redactor) -> None:
    import tomlkit
    from tomlkit.items import AoT

    with editing(root, PINS) as path:
        text = read_in(root, PINS) or ""
        matching = [index for index, rule in enumerate(_rules(text, root)) if _fact(redact(rule)).id == fact_id]
        document, ending = tomlkit.parse(text), ""
        for index in reversed(matching):
            pins: Any = document["pin"]
            removed = pins.pop(index)
            if not isinstance(pins, AoT):  # in an inline array, comments are not part of an entry
                continue
            # tomlkit counts the comments above the next entry as part of this one.
            comments = "".join(item.as_string() for key, item in removed.value.body if key is None).lstrip("\n")
            if index < len(pins):
                pins[index].trivia.indent = comments + pins[index].trivia.indent
            else:
                ending = comments + ending
        if document.get("pin") == []:
            del document["pin"]
        write(path, (document.as_string() + ending).rstrip("\n") + "\n")


def _rules(text: str, root: Path) -> list[str]:
    return [pin.text for pin in parse(text, root / PINS, _Pins).pin]


def _fact(rule: str, order: int = 0) -> Fact:
    return Fact("constraint", f"pin {rule}", "project", 0, rule, 1, quoted=True, order=order, path=PINS)
