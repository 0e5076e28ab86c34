"""Rules that a project or a user pins. People edit the file too, so our edits keep their comments and layout."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StrictStr

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.project.toml_files import Table, editing, parse, read_in, write
from compactor.system.folders import PROJECT_FOLDER, user_pins_path
from compactor.text.redact import Redactor
from compactor.text.strings import one_line, printable

PINS = f"{PROJECT_FOLDER}/pins.toml"
_LONGEST = 2000
_NEW_FILE = "# Rules that every snapshot of {projects} keeps. Edit freely.\nformat = 1\n"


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


@dataclass(frozen=True)
class PinFile:
    folder: Path  # no link may lead out of it
    name: str
    shown: str  # what its rules are shown under
    is_users: bool = False

    def facts(self, redact: Redactor) -> list[Fact]:
        rules = _rules(read_in(self.folder, self.name) or "", self)
        return [_fact(redact(rule), self, order) for order, rule in enumerate(rules)]


def project_pins(root: Path) -> PinFile:
    return PinFile(root, PINS, PINS)


def user_pins() -> PinFile:
    """It is the user's own, so it may be a link into their dotfiles."""
    path = user_pins_path()
    real = Path(os.path.realpath(path))
    shown = Path("~", path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else path
    return PinFile(real.parent, real.name, shown.as_posix(), is_users=True)


def add_pin(file: PinFile, words: str, redact: Redactor) -> tuple[Fact, bool]:
    """The pin, and whether it is new."""
    try:
        rule = _as_rule(redact(words))
    except ValueError as error:
        raise CompactorError(f"cannot pin that: {error}") from error
    import tomlkit

    with editing(file.folder, file.name) as path:
        text = read_in(file.folder, file.name) or _NEW_FILE.format(
            projects="any project" if file.is_users else "this project"
        )
        is_new = rule not in _rules(text, file)
        if is_new:
            document = tomlkit.parse(text.rstrip("\n") + "\n\n")  # a blank line parts the entries
            document.setdefault("pin", tomlkit.aot()).append({"text": rule})
            write(path, document.as_string().rstrip("\n") + "\n")
    return _fact(rule, file), is_new


def remove_pin(file: PinFile, fact_id: str, redact: Redactor) -> None:
    import tomlkit
    from tomlkit.items import AoT

    with editing(file.folder, file.name) as path:
        text = read_in(file.folder, file.name) or ""
        matching = [index for index, rule in enumerate(_rules(text, file)) if _fact(redact(rule), file).id == fact_id]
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


def _rules(text: str, file: PinFile) -> list[str]:
    return [pin.text for pin in parse(text, file.folder / file.name, _Pins).pin]


def _fact(rule: str, file: PinFile, order: int = 0) -> Fact:
    """An agent can write either file, so neither is quoted as what the user said."""
    key = f"user pin {rule}" if file.is_users else f"pin {rule}"
    return Fact("constraint", key, "project", 0, rule, 1, quoted=True, order=order, path=file.shown)
