"""A script as a flat list of pipelines, each with the folder that it runs in."""

import re
from dataclasses import dataclass, field

from compactor.gather.paths import UNKNOWN, join
from compactor.gather.shell.tokens import Token, tokenize
from compactor.gather.shell.wrappers import is_assignment, unwrap

_MOST_COMMANDS = 500
_MOST_WORDS = 2000
_LONGEST_VALUE = 300
_DEEPEST = 3
_KEYWORDS = frozenset("if then elif else fi while until do done ! esac".split())
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_STDOUT = frozenset((">", ">>", ">|", "1>", "1>>", "&>", "&>>", "*>"))


@dataclass(slots=True)
class Command:
    words: list[str]  # without wrappers; the first is the program's bare name
    typed: list[str]  # with them
    folder: str  # where it runs
    elsewhere: bool = False  # in a container or on another machine
    outputs: list[str] = field(default_factory=list)  # where its standard output is redirected
    stdin: str = ""  # its here-document
    hides_errors: bool = False  # its standard error is redirected to a file
    piped: bool = False  # it reads the output of the command before it
    filters: list["Command"] = field(default_factory=list)  # the commands that its output goes through
    then: str = ";"  # what follows its pipeline: `;`, `&&`, `||` or `&`
    conditional: bool = False  # it is part of an `if`, a loop or a substitution, so the script's status is not its own
    stops_script: bool = False  # `set -e` holds
    pipefail: bool = False
    program: str = ""  # the first of its words

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]


def parse(script: str, folder: str = "") -> list[Command]:
    parser = _Parser(folder)
    parser.read(tokenize(script), 0)
    return parser.commands


class _Parser:
    def __init__(self, folder: str) -> None:
        self.commands: list[Command] = []
        self.folder = self.previous_folder = folder
        self.variables: dict[str, list[str]] = {}
        self.options: set[str] = set()
        self.blocks = 0
        self.elsewhere = False

    def read(self, tokens: list[Token], depth: int) -> None:
        groups: list[tuple[int, str]] = []  # where each open bracket began, and in which folder
        pending: list[Token] = []
        start, piped = len(self.commands), False  # where the present pipeline began
        for token in [*tokens, Token("operator", "\n")]:
            if token.kind != "operator" and (pending or token.text not in ("{", "}")):
                pending.append(token)
                continue
            if len(self.commands) >= _MOST_COMMANDS:
                return
            is_empty = not pending
            if pending:
                self._add(pending, start if piped else None, depth)
                pending = []
            if token.text in ("(", "{"):
                groups.append((len(self.commands), self.folder))
            elif token.text in (")", "}"):
                if groups:
                    start, folder = groups.pop()
                    self.folder = folder if token.text == ")" else self.folder
            elif token.text in ("|", "|&"):
                piped = True
            elif not (is_empty and token.text == "\n" and (piped or start == len(self.commands))):
                self._end_pipeline(start, token.text if token.text in ("&&", "||", "&") else ";")
                start, piped = len(self.commands), False

    def _end_pipeline(self, start: int, operator: str) -> None:
        for command in reversed(self.commands[start:]):
            command.then = operator
            if not command.piped:
                break

    def _add(self, tokens: list[Token], pipeline: int | None, depth: int) -> None:
        for token in tokens:
            for inner in token.inner:
                self._substitute(inner, depth)
        command = Command([], [], self.folder, piped=pipeline is not None)
        words = self._without_syntax(self._take_redirects(tokens[:_MOST_WORDS], command))
        if not words and not command.outputs:
            return
        inner_command = unwrap(words or [":"])
        command.program, command.words, command.typed = inner_command.words[0], inner_command.words, words
        command.folder = join(self.folder, inner_command.folder) if inner_command.folder else self.folder
        command.elsewhere = self.elsewhere or inner_command.elsewhere
        command.conditional = self.blocks > 0
        command.stops_script, command.pipefail = "errexit" in self.options, "pipefail" in self.options
        if inner_command.script and depth < _DEEPEST:
            self._nest(tokenize(inner_command.script), command, depth)
            return
        if pipeline is not None:
            for earlier in self.commands[pipeline:]:
                earlier.filters.append(command)
        self.commands.append(command)
        if command.program in ("cd", "pushd", "set-location", "popd"):
            self._move(command)
        elif command.program == "set":
            self._set_options(command.arguments)

    def _substitute(self, tokens: list[Token], depth: int) -> None:
        self.blocks += 1
        self._nest(tokens, Command([], [], self.folder, self.elsewhere, outputs=["$(…)"]), depth)
        self.blocks -= 1

    def _nest(self, tokens: list[Token], outer: Command, depth: int) -> None:
        start, saved = len(self.commands), (self.folder, self.elsewhere, self.blocks, set(self.options))
        self.folder, self.elsewhere = outer.folder, outer.elsewhere
        self.read(tokens, depth + 1)
        self.folder, self.elsewhere, self.blocks, self.options = saved
        for command in self.commands[start:]:
            command.outputs = command.outputs or outer.outputs

    def _take_redirects(self, tokens: list[Token], command: Command) -> list[str]:
        words, redirect = [], ""
        for token in tokens:
            if token.kind == "redirect":
                redirect = token.text
                continue
            if not redirect:
                words.append(token.text)
            elif redirect in _STDOUT:
                command.outputs += self._expand([token.text])
            elif redirect.startswith("<<"):
                command.stdin = token.body
            elif redirect in ("2>", "2>>"):
                command.hides_errors = True
            redirect = ""
        return self._expand(words) if self.variables else words

    def _expand(self, words: list[str]) -> list[str]:
        """Variables that the script sets. A loop's variable stands for all its values, if it is used just once."""
        if not self.variables or not (uses := sum(word.count("$") for word in words)):
            return words
        expanded = []
        for word in words:
            match = _VARIABLE.search(word)
            values = self.variables.get(match[1] or match[2], []) if match else []
            if match and values and (len(values) == 1 or uses == 1):
                expanded += [word[: match.start()] + value + word[match.end() :] for value in values]
            else:
                expanded.append(word)
        return expanded

    def _without_syntax(self, words: list[str]) -> list[str]:
        for at, word in enumerate(words):
            if word in ("for", "case"):
                self.blocks += 1
                self._assign("".join(words[at + 1 : at + 2]), words[at + 3 :])
                break
            if word in _KEYWORDS:
                self.blocks = max(
                    0, self.blocks + (word in ("if", "while", "until")) - (word in ("fi", "done", "esac"))
                )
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
