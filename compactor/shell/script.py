"""A script as a flat list of pipelines, each with the folder that it runs in."""

import re

from compactor.shell.command import Command
from compactor.shell.git import git_call
from compactor.shell.scanner import Redirect, Segment, segments_of
from compactor.shell.wrappers import is_assignment, unwrap
from compactor.text.paths import UNKNOWN, join

_MOST_COMMANDS = 500
_MOST_WORDS = 2000
_LONGEST_VALUE = 300
_DEEPEST = 3
# Each with how it changes the number of open blocks.
_KEYWORDS = {"if": 1, "while": 1, "until": 1, "fi": -1, "done": -1, "esac": -1}
_KEYWORDS |= dict.fromkeys(("then", "elif", "else", "do", "!"), 0)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_STDOUT = frozenset((">", ">>", ">|", "1>", "1>>", "&>", "&>>", "*>"))


def parse(script: str, folder: str = "") -> list[Command]:
    parser = _Parser(folder)
    parser.read(segments_of(script), 0)
    return parser.commands


class _Parser:
    def __init__(self, folder: str) -> None:
        self.commands: list[Command] = []
        self.folder = self.previous_folder = folder
        self.variables: dict[str, list[str]] = {}
        self.options: set[str] = set()
        self.blocks = 0
        self.elsewhere = False

    def read(self, segments: list[Segment], depth: int) -> None:
        groups: list[tuple[int, str]] = []  # where each open bracket began, and in which folder
        start, piped = len(self.commands), False  # where the present pipeline began
        for segment in segments:
            if len(self.commands) >= _MOST_COMMANDS:
                return
            end, is_empty = segment.end, not (segment.words or segment.redirects)
            if not is_empty:
                self._add(segment, start if piped else None, depth)
            if end in ("(", "{"):
                groups.append((len(self.commands), self.folder))
            elif end in (")", "}"):
                start, folder = groups.pop() if groups else (start, self.folder)
                self.folder = folder if end == ")" else self.folder
            elif end in ("|", "|&"):
                piped = True
            elif not (is_empty and end == "\n" and (piped or start == len(self.commands))):
                self._end_pipeline(start, end)
                start, piped = len(self.commands), False

    def _end_pipeline(self, start: int, operator: str) -> None:
        for command in reversed(self.commands[start:]):
            command.then = operator if operator in ("&&", "||", "&") else ";"
            if not command.piped:
                break

    def _add(self, segment: Segment, pipeline: int | None, depth: int) -> None:
        for inner in segment.inner:
            self._substitute(inner, depth)
        words = self._expand(segment.words[:_MOST_WORDS])
        command = Command([], [], self.folder, self.elsewhere, [], [], pipeline is not None)
        for redirect in segment.redirects[:_MOST_WORDS]:
            self._redirect(command, redirect)
        words = command.typed = self._without_syntax(words)
        if not words and not command.outputs:
            return
        command.words = words[:] or [":"]
        script = unwrap(command)
        command.arguments = command.words[1:]
        command.conditional = self.blocks > 0
        command.stops_script, command.pipefail = "errexit" in self.options, "pipefail" in self.options
        if script and depth < _DEEPEST:
            self._nest(segments_of(script), command, depth)
            return
        if pipeline is not None:
            for earlier in self.commands[pipeline:]:
                earlier.filters.append(command)
        self.commands.append(command)
        if command.program == "git":
            command.git = git_call(command.arguments)
        elif command.program in ("cd", "pushd", "set-location", "popd"):
            self._move(command)
        elif command.program == "set":
            self._set_options(command.arguments)

    def _substitute(self, segments: list[Segment], depth: int) -> None:
        self.blocks += 1
        self._nest(segments, Command([], [], self.folder, self.elsewhere, ["$(…)"], []), depth)
        self.blocks -= 1

    def _nest(self, segments: list[Segment], outer: Command, depth: int) -> None:
        start, saved = len(self.commands), (self.folder, self.elsewhere, self.blocks, set(self.options))
        self.folder, self.elsewhere = outer.folder, outer.elsewhere
        self.read(segments, depth + 1)
        self.folder, self.elsewhere, self.blocks, self.options = saved
        for command in self.commands[start:]:
            command.outputs = command.outputs or outer.outputs

    def _redirect(self, command: Command, redirect: Redirect) -> None:
        if redirect.operator in _STDOUT:
            command.outputs += self._expand([redirect.target])
        elif redirect.operator.startswith("<<"):
            command.stdin = redirect.body
        elif redirect.operator in ("2>", "2>>"):
            command.hides_errors = True

    def _expand(self, words: list[str]) -> list[str]:
        """Variables that the script sets. A loop's variable stands for all its values, if it is used just once."""
        if not self.variables:
            return words
        uses, expanded = "".join(words).count("$"), []
        for word in words:
            match = _VARIABLE.search(word)
            values = self.variables.get(match[1] or match[2], []) if match else []
            if match and values and (len(values) == 1 or uses == 1):
                expanded += [word[: match.start()] + value + word[match.end() :] for value in values]
            else:
                expanded.append(word)
        return expanded

    def _without_syntax(self, words: list[str]) -> list[str]:
        if words[1:2] == ["="] and words[0].startswith("$"):  # PowerShell runs what follows, and keeps its output
            return words[2:]
        for at, word in enumerate(words):
            if word in ("for", "case"):
                self.blocks += 1
                self._assign("".join(words[at + 1 : at + 2]), words[at + 3 :])
                break
            if word in _KEYWORDS:
                self.blocks = max(0, self.blocks + _KEYWORDS[word])
            elif is_assignment(word):
                name, _, value = word.partition("=")
                self._assign(name, [value])
            elif word != "export":
                return words[at:]
        return []

    def _assign(self, name: str, values: list[str]) -> None:
        self.variables[name] = [value for value in values[:100] if len(value) <= _LONGEST_VALUE]

    def _move(self, command: Command) -> None:
        target = "-" if command.program == "popd" else (command.arguments or ["~"])[-1]
        folder = self.previous_folder if target == "-" else join(self.folder, target)
        self.folder, self.previous_folder = folder if len(folder) < 1000 else UNKNOWN, self.folder

    def _set_options(self, words: list[str]) -> None:
        for word in words:
            if word == "pipefail":
                self.options.add(word)
            elif word.startswith(("-", "+")) and "e" in word:
                (self.options.add if word[0] == "-" else self.options.discard)("errexit")
