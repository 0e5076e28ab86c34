"""Seeing through programs that only run another: `timeout 60 uv run python -m pytest` is `pytest`."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.shell.command import Command
from compactor.text.paths import join

_MOST_LAYERS = 8
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VERSIONED = re.compile(r"(python|pypy|pip)[\d.]+")


class _Wrapper(Struct, forbid_unknown_fields=True):
    """data/wrappers.toml explains each field."""

    commands: list[str]
    valued: list[str] = []
    operands: int = 0
    folder: list[str] = []
    elsewhere: bool = False
    takes_script: bool = False


@cache
def _wrappers() -> dict[str, list[tuple[list[str], _Wrapper]]]:
    """For each program, the commands that start with it, the longest first."""
    rows = convert(load_table("wrappers")["wrappers"], list[_Wrapper])
    commands = [(command.split(), row) for row in rows for command in row.commands]
    by_program: dict[str, list[tuple[list[str], _Wrapper]]] = {}
    for words, row in sorted(commands, key=lambda command: -len(command[0])):
        by_program.setdefault(words[0], []).append((words, row))
    return by_program


@cache
def _wrapping_programs() -> frozenset[str]:
    table = load_table("wrappers")
    return frozenset([*table["shells"], *table["pythons"], *_wrappers()])


def is_assignment(word: str) -> bool:
    return "=" in word and bool(_ASSIGNMENT.match(word))


@lru_cache(maxsize=256)
def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = name[:-4] if name.endswith((".exe", ".bat", ".cmd")) else name
    name = name.partition("@")[0] or name
    return versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name


def unwrap(command: Command, layers: int = _MOST_LAYERS) -> str:
    """Make it the innermost command. If that is a shell that was handed a script, return the script."""
    command.program = command.words[0] = program_name(command.words[0])
    if not layers or command.program not in _wrapping_programs():
        return ""
    table, words = load_table("wrappers"), command.words
    if command.program in table["shells"]:
        return _script_in(words)
    inner = []
    if command.program in table["pythons"] and "-m" in words[1:4]:
        inner = words[words.index("-m") + 1 :]
    else:
        words = _without_compose_options(words)
        for start, wrapper in _wrappers().get(command.program, ()):
            if words[: len(start)] == start:
                inner = _skip_own_arguments(wrapper, words[len(start) :], command)
                if wrapper.takes_script:
                    return " ".join(inner)
                break
    if not inner:
        return ""
    command.words = inner
    return unwrap(command, layers - 1)


def _script_in(words: list[str]) -> str:
    for at, word in enumerate(words[:-1]):
        if re.fullmatch(r"-[a-z]{0,3}c|-Command|/[cC]", word):
            return words[at + 1] if words[0].endswith("sh") else " ".join(words[at + 1 :])
    return ""


def _without_compose_options(words: list[str]) -> list[str]:
    start = 1 if words[0] == "docker-compose" else 2 if words[:2] == ["docker", "compose"] else len(words)
    end = start
    while words[end : end + 1] in (["-f"], ["--file"], ["-p"], ["--profile"], ["--env-file"]):
        end += 2
    return words[:start] + words[end:]


def _skip_own_arguments(wrapper: _Wrapper, words: list[str], command: Command) -> list[str]:
    at, own = 0, wrapper.operands
    while at < len(words):
        word = words[at]
        if word in wrapper.folder:
            command.folder = join(command.folder, "".join(words[at + 1 : at + 2]))
            at += 1
        elif word in wrapper.valued:
            at += 1
        elif not (word.startswith("-") or is_assignment(word) or ("--" in words[at + 1 : at + 2] and "@" in word)):
            if not own:
                break
            own -= 1
        at += 1
    command.elsewhere |= wrapper.elsewhere
    return words[at:]


def operands(words: Sequence[str], valued: Collection[str] = ()) -> list[str]:
    """The words that are neither options nor the values of the `valued` options."""
    found, is_value = [], False
    for word in words:
        if not is_value and not word.startswith("-"):
            found.append(word)
        is_value = not is_value and word in valued
    return found


def option_values(words: Sequence[str], names: Collection[str]) -> list[str]:
    """The values given as `--name value` or `--name=value`."""
    found = []
    for at, word in enumerate(words):
        name, sign, value = word.partition("=")
        if name in names:
            found.append(value if sign else "".join(words[at + 1 : at + 2]))
    return found
