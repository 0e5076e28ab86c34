"""Splitting a script at its operators, and each part into words, in one pass. Any text is accepted."""

import re

from msgspec import Struct

_DEEPEST = 8
_NEXT = re.compile(
    r"[ \t\r]*+(?:"
    r"(?P<plain>(?: *+[A-Za-z0-9_./:=@,+*?~%-]++(?=[ \n;&|]|\Z))++)"  # words with no syntax in them, as most are
    r"|(?P<condition>\[\[ [^\n\[]{0,200}? \]\]|\(\([^\n()]{0,200}\)\))"  # where `>` compares
    r"|(?P<redirect>&>>?|[\d*]?(?:<<<|<<-?|>>|>\||>&|<&|[<>](?!\()))"
    r"|(?P<operator>&&|\|\||\|&|;;|[;&|()\n]|\Z)"
    r"|\\\r?\n|#[^\n]*"
    r"""|(?P<quoted>'[^']*+'|"(?:[^"\\$]|\\[^$`"\\\n])*+")(?=[ \n;&|]|\Z)"""  # with nothing in it to expand
    r"|(?P<word>))"
)
# A backslash before a letter is kept: it is far more often a Windows path than an escape.
_BARE = re.compile(r"""(?:[^ \t\r\n'"\\$`;&|()<>]+|\\(?=[\w.])|\$(?![('])|\\\Z)++""")
_QUOTED = re.compile(r"""(?:[^"\\$]+|\\(?![$`"\\\n])|\$(?!\())++""")


class Redirect(Struct):
    operator: str
    target: str
    body: str = ""  # of a here-document


class Segment(Struct):
    """What stands between two operators, which may be nothing."""

    words: list[str]
    redirects: list[Redirect]
    inner: list[list["Segment"]]  # what each `$(…)` in it holds
    end: str = "\n"  # the operator or bracket after it


def segments_of(script: str) -> list[Segment]:
    return _Scanner(script).segments(0)


class _Scanner:
    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0

    def segments(self, depth: int) -> list[Segment]:
        """Up to the end, or to the bracket that closes a substitution."""
        found: list[Segment] = []
        documents: list[Redirect] = []  # those whose bodies follow the present line
        brackets = 0
        while self.at < len(self.script):
            found.append(segment := self._segment(documents, depth))
            if segment.end in ("(", ")"):
                brackets += 1 if segment.end == "(" else -1
                if depth and brackets < 0:
                    segment.end = "\n"
                    return found
            elif documents and segment.end == "\n":
                for document in documents:
                    document.body = self._body(document.target)
                documents.clear()
        if found and found[-1].end != "\n":
            found.append(Segment([], [], []))
        return found

    def _segment(self, documents: list[Redirect], depth: int) -> Segment:
        segment, redirect = Segment([], [], []), ""
        while piece := _NEXT.match(self.script, self.at):
            self.at = piece.end()
            match piece.lastgroup:
                case "plain":
                    words = piece["plain"].split()
                case "quoted":
                    words = [piece["quoted"][1:-1]]
                case "operator":
                    segment.end = piece["operator"] or "\n"
                    break
                case "redirect":
                    redirect = piece["redirect"]
                    continue
                case "word":
                    words = [self._word(segment, depth)]
                    is_brace = self.script[piece.end() : self.at] in ("{", "}")  # not if it is quoted
                    if is_brace and not (segment.words or segment.redirects or redirect):
                        segment.end = words[0]
                        break
                case "condition":
                    words = ["test"]
                case _:
                    continue
            if redirect:
                segment.redirects.append(Redirect(redirect, words.pop(0)))
                if redirect in ("<<", "<<-"):
                    documents.append(segment.redirects[-1])
                redirect = ""
            segment.words += words
        return segment

    def _word(self, segment: Segment, depth: int) -> str:
        parts, in_quotes = [], False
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
                    segment.inner.append(self.segments(depth + 1))
            elif pair[0] == "'" or pair == "$'":
                self.at += 1 + (pair[0] == "$")
                parts.append(self._until("'"))
            elif pair[0] == "`":
                self.at += 1
                self._until("`")
                parts.append("$(…)")
            else:
                break
        return "".join(parts)

    def _until(self, mark: str) -> str:
        start, end = self.at, self.script.find(mark, self.at)
        self.at = len(self.script) if end < 0 else end + 1
        return self.script[start : self.at if end < 0 else end]

    def _body(self, delimiter: str) -> str:
        start = self.at
        while self.at < len(self.script):
            end = self.at
            if self._until("\n").strip() == delimiter:
                return self.script[start:end]
        return self.script[start:]
