"""Splitting a script into words and operators, in one pass. Any text is accepted."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["word", "operator", "redirect"]

_DEEPEST = 8
_BETWEEN = re.compile(
    r"(?:[ \t\r]+|\\\r?\n|#[^\n]*)"
    r"|(?P<condition>\[\[ [^\n\[]{0,200}? \]\]|\(\([^\n()]{0,200}\)\))"  # where `>` compares
    r"|(?P<redirect>&>>?|[\d*]?(?:<<<|<<-?|>>|>\||>&|<&|[<>](?!\()))"
    r"|(?P<operator>&&|\|\||\|&|;;|[;&|()\n])"
)
# Most of a script is words that need no decoding, and the plainest operators.
_PLAIN = re.compile(
    r"""[ ]?(?:(?P<words>(?:(?![\d*]?[<>]|#|\[\[)[^\s'"\\$`;&|()<>]++(?:[ ]|(?=[\n;|&]|\Z)))++)"""
    r"""|(?:'([^']*+)'|"((?:[^"\\$]++|\\[^$`"\\\n])*+)")(?=[ \n;|&]|\Z)"""
    r"|(?P<operator>(?:&&|\|\|?|;)(?=[ ]))|(?P<redirect>\d?(?:>>|>&|>(?![|(]))))"
)
_KINDS: dict[str | None, Kind] = {"operator": "operator", "redirect": "redirect", None: "word"}
# A backslash before a letter is kept: it is far more often a Windows path than an escape.
_BARE = re.compile(r"""(?:[^ \t\r\n'"\\$`;&|()<>]+|\\(?=[\w.])|\$(?![('])|\\\Z)++""")
_QUOTED = re.compile(r"""(?:[^"\\$]+|\\(?![$`"\\\n])|\$(?!\())++""")


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    body: str = ""  # of a here-document
    inner: tuple[list["Token"], ...] = ()  # what each `$(…)` in a word holds


def tokenize(script: str) -> list[Token]:
    return _Scanner(script).tokens(0)


class _Scanner:
    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0

    def tokens(self, depth: int) -> list[Token]:
        """Up to the end, or to the bracket that closes a substitution."""
        found: list[Token] = []
        documents: list[Token] = []
        brackets = 0
        while self.at < len(self.script):
            is_delimiter = found and found[-1].text in ("<<", "<<-") and found[-1].kind == "redirect"
            if not is_delimiter and self._add_plain(found):
                continue
            between = _BETWEEN.match(self.script, self.at)
            if not between:
                word = self._word(depth)
                if is_delimiter:
                    documents.append(word)
                found.append(word)
                continue
            self.at = between.end()
            if between["condition"]:
                found.append(Token("word", "test"))
            elif between["redirect"]:
                found.append(Token("redirect", between[0]))
            elif operator := between["operator"]:
                brackets += (operator == "(") - (operator == ")")
                if depth and brackets < 0:
                    break
                found.append(Token("operator", operator))
                if operator == "\n":
                    for document in documents:
                        document.body = self._document(document.text)
                    documents.clear()
        return found

    def _add_plain(self, found: list[Token]) -> bool:
        start = at = self.at
        while plain := _PLAIN.match(self.script, at):
            at, text = plain.end(), plain[plain.lastindex or 0]
            if plain.lastgroup == "words":
                for word in text.split():
                    found.append(Token("word", word))
            else:
                found.append(Token(_KINDS[plain.lastgroup], text))
        self.at = at
        return at > start

    def _word(self, depth: int) -> Token:
        parts, inner, in_quotes = [], [], False
        while self.at < len(self.script):
            pair = self.script[self.at : self.at + 2]
            if plain := (_QUOTED if in_quotes else _BARE).match(self.script, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif pair[0] == '"':
                in_quotes = not in_quotes
                self.at += 1
            elif pair[0] == "\\":
                parts.append(pair[1:].strip("\n"))
                self.at += 2
            elif pair in ("$(", "<(", ">("):
                self.at += 2
                parts.append("$(…)")
                if depth < _DEEPEST:
                    inner.append(self.tokens(depth + 1))
            elif pair[0] == "'" or pair == "$'":
                self.at += 1 + (pair[0] == "$")
                parts.append(self._until("'"))
            elif pair[0] == "`":
                self.at += 1
                self._until("`")
                parts.append("$(…)")
            else:
                break
        return Token("word", "".join(parts), inner=tuple(inner))

    def _until(self, mark: str) -> str:
        start, end = self.at, self.script.find(mark, self.at)
        self.at = len(self.script) if end < 0 else end + 1
        return self.script[start : self.at if end < 0 else end]

    def _document(self, delimiter: str) -> str:
        start = self.at
        while self.at < len(self.script):
            end = self.at
            if self._until("\n").strip() == delimiter:
                return self.script[start:end]
        return self.script[start:]
