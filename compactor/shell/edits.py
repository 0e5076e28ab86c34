"""The files that a shell command changes or reads."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from compactor.core.events import FileTouch
from compactor.shell.command import Command
from compactor.shell.wrappers import operands, option_values
from compactor.text.definitions import defined_names
from compactor.text.paths import base_name, join

How = Literal["read", "created", "modified", "deleted", "renamed"]
_Change = tuple[How, str, str]  # how, the path, and its former name

_NOT_A_PATH = re.compile(r"[$*?{}\n<>|]|^/(?:dev|proc)/|^(?:-|&|nul$|\d+$)", re.I)
_LITERAL = r"""["']([^"'\n]{1,200})["']"""
_NAMED = rf"\b(\w{{1,40}}) ?= ?(?:(?:pathlib\.)?Path\()?{_LITERAL}\)?(?=[;\n])"
_TARGET = rf"(?:{_LITERAL}|(\w{{1,40}}))"
_WRITTEN = (
    rf"""\bopen\({_TARGET}, ?(?:mode=)?["'][wa]|Path\({_TARGET}\)\.write_|\b(\w{{1,40}})\.write_(?:text|bytes)\("""
    rf"|(?:writeFileSync|File\.write|Bun\.write)\({_TARGET},"
)


def touches_of(command: Command, line: int) -> list[FileTouch]:
    find = _PROGRAMS.get(command.program)
    if command.elsewhere or not (find or command.outputs):
        return []
    changes: list[_Change] = [("created", path, "") for path in command.outputs]
    if find:
        changes += find(command)
    names = defined_names(command.stdin) if command.stdin and command.program in ("cat", "tee") else []
    touches = []
    for how, named, old in changes:
        if named and not _NOT_A_PATH.search(named) and "$" not in (path := join(command.folder, named)):
            former = join(command.folder, old) if old else ""
            touches.append(FileTouch(line, path, how, former, names))
    return touches


def _each(how: How, valued: str = "") -> Callable[[Command], Iterator[_Change]]:
    return lambda command: ((how, path, "") for path in operands(command.arguments, valued.split()))


def _read(command: Command) -> Iterator[_Change]:
    return (("read", path, "") for path in operands(command.arguments, ("-n", "-c")) if "." in base_name(path))


def _stream_edit(command: Command) -> Iterator[_Change]:
    scripts = ("-e", "-f", "--expression", "-E") if command.program == "perl" else ("-e", "-f", "--expression")
    words = [word for word in command.arguments if word]  # BSD sed takes '' for no backup
    paths = operands(words, scripts)[0 if set(scripts) & set(words) else 1 :]
    in_place = any(re.match(r"-(?:-in-place|[0-9nprEsuzlw]*i)", word) for word in words)
    return (("modified" if in_place else "read", path, "") for path in paths if in_place or "." in path)


def _destinations(words: list[str]) -> Iterator[tuple[str, str]]:
    paths, folder = operands(words, ("-t",)), "".join(option_values(words, ("-t", "--target-directory"))[:1])
    if not folder and len(paths) > 1:
        *paths, last = paths
        is_file_to_folder = "." in base_name(paths[0])[1:] and "." not in base_name(last)
        if len(paths) == 1 and not (last.endswith(("/", "/.")) or last in (".", "..") or is_file_to_folder):
            yield paths[0], last
            return
        folder = last
    if folder:
        yield from ((path, f"{folder}/{base_name(path.rstrip('/'))}") for path in paths)


def _move(words: list[str]) -> Iterator[_Change]:
    for old, new in _destinations(words):
        yield ("modified", new, "") if _NOT_A_PATH.search(old) else ("renamed", new, old)


def _copy(command: Command) -> Iterator[_Change]:
    return (("modified", new, "") for _, new in _destinations(command.arguments))


def _git(command: Command) -> Iterator[_Change]:
    action, words, folder = command.git
    changes: list[_Change] = []
    if action == "mv":
        changes += _move(words)
    elif action == "rm" and not {"--cached", "-n", "--dry-run"} & set(words):
        changes += [("deleted", path, "") for path in operands(words)]
    elif action == "submodule" and words[:1] == ["add"]:
        changes += [("modified", path, "") for path in operands(words, ("-b", "--branch", "--name", "--depth"))[2:3]]
    return ((how, join(folder, path), old and join(folder, old)) for how, path, old in changes)


def restored_by(command: Command) -> list[str]:
    """The files and folders whose uncommitted changes it throws away."""
    action, words, folder = command.git
    if action == "restore" and ("--worktree" in words or not {"--staged", "-S"} & set(words)):
        paths = operands(words, ("-s", "--source"))
    elif action == "checkout" and "--" in words:
        paths = words[words.index("--") + 1 :]
    elif action == "checkout":
        paths = [word for word in operands(words, ("-b", "-B")) if re.search(r"\.[a-z]{1,5}$|^\.$", word)]
    else:
        paths = []
    return [] if command.elsewhere else [join(join(command.folder, folder), path) for path in paths]


def _inline_program(command: Command) -> Iterator[_Change]:
    """A one-off program that writes to a path that it spells out."""
    code = command.stdin or "".join(option_values(command.arguments, ("-c", "-e")))
    if "write" not in code and "dump" not in code:
        return
    variables: dict[str, str] = {}
    for match in re.finditer(f"{_NAMED}|{_WRITTEN}", code):
        if match[1]:
            variables[match[1]] = match[2]
        elif (target := match[match.lastindex or 0]) in variables:
            yield "modified", variables[target], ""
        elif code[match.start(match.lastindex or 0) - 1] in "\"'":
            yield "modified", target, ""


def _powershell_write(command: Command) -> Iterator[_Change]:
    named = option_values(command.arguments, ("-Path", "-FilePath", "-LiteralPath"))
    return (("modified", path, "") for path in (named or operands(command.arguments, ("-Value", "-Encoding")))[:1])


_FINDERS: dict[str, Callable[[Command], Iterator[_Change]]] = {
    "rm unlink trash del remove-item": _each("deleted", "-ErrorAction"),
    "touch": _each("created", "-t -d -r"),
    "tee": _each("modified"),
    "sed gsed perl": _stream_edit,
    "mv move-item": lambda command: _move(command.arguments),
    "cp copy-item": _copy,
    "git": _git,
    "python py node ruby bun": _inline_program,
    "set-content add-content out-file": _powershell_write,
    "cat head tail nl bat get-content": _read,
}
_PROGRAMS = {name: find for names, find in _FINDERS.items() for name in names.split()}
