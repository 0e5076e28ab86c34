"""Telling what a person typed from what they pasted. A paste is full of "must" that binds nobody."""

import re
from functools import lru_cache
from typing import NamedTuple

from compactor.text.documents import SPOKEN, titled_document, without_document
from compactor.text.strings import holds_any

_EDGE = 20_000

_FENCED = re.compile(
    r"""(?P<span>(?<=\S[ ])```[^`\n]{1,120}```)  # code within a sentence stays there
      | ^[ \t]*(?P<fence>`{3,}+|~{3,}+|"{3}) .*? (?:(?P=fence)[`~]*(?=[ \t]*$)|^[ \t]*(?P=fence)|\Z)
      | ```.*?```""",
    re.M | re.S | re.X,
)
# All that follows is somebody else's: a forwarded or quoted mail, or a file with front matter.
_FOREIGN_REST = re.compile(
    r"(?im)^\W{0,20}(?:(?:begin )?forwarded (?:message|e?-?mail|from .{1,80})|original message)\W*$"
    r"|^On .{6,120} wrote:$|^fwd?: |^from: .{1,200}\n(?:to|sent|date|subject): |^---\n\w+: "
    r"|^-{5,} ?\w[\w ]{0,40}-{5,}\n(?:von|de|da|van|od|от|发件人|差出人) ?[:：]"
)
# Prompts, quotes and diffs; times and line numbers; log levels; errors; traces; code; JSON and markup.
_MACHINE_LINE = re.compile(
    r"""\s*+(?:
        [$>❯➜│┃|⎿⏺●✓✔✗✖×]\s | [─━═╭╰┌└├█] | @@ | diff\s--git | [+-](?:\t|\s\s|[+-]{2}) | // | /\*
      | \[?\d{1,4}[-/:]\d\d[-/:]\d | \d+\s*[|→]
      | (?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|E\s\s|Traceback|npm\s(?:ERR|WARN|warn|error))\b
      | (?:[\w.]*(?:Error|\BException|\.Exception|Warning)|error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
      | at\s\S+\s?\( | File\s" | \S{1,200}\.\w{1,5}:\d | \S{1,60}@\S{1,200}[$\#%]\s | PS\s\w:
      | (?:def|func|fn|const|import|return|from)\s\S+(?:\(|\s=\s|\sfrom\s|\simport\s)
      | "[\w.-]{1,60}":\s | </?[a-z]\w*[\s>]
    )""",
    re.X,
)
_CODE_ENDINGS = ("{", "}", ");", "];", "};", "[", "(", "},", "],")
_OPENS_WITH_WORDS = re.compile(
    r"(?:[-*] )?(?!(?:public|private|protected|static|export|async|return|const|final|pub) )"
    r"(?:[A-Za-z][a-z']*,?(?: [a-z']+,?){2}|(?i:never|always|don'?t) [a-z]+) "
)
_LEAD_IN = r"[A-Za-z][a-z' ]* [^:{}\n]{12,300}:(?=\s|\S+@)"
# A tag, columns, a nested setting, a chat's name and time. People type one such line, and programs many.
_TAGGED_OR_NESTED = re.compile(r"\s*\[[\w:. -]{2,30}\][\s:]|  +(?:- )?[a-z_]+: ")
_ALIGNED = re.compile(r"\s\s\s\s(?<=\S....)\S")
_TIMED = re.compile(r"\w +\d\d?:\d\d(?: [AP]M)?$")
_TERMINAL = re.compile(r"(?m)^\s*(?:[$❯➜✓✔✗✖│]\s|\S{1,60}@\S{1,200}[$#%]\s|Traceback|at \S+ ?\(|[─━═█]{3})")
_CODE_SPAN = re.compile(r"`[^`]*`")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n\s*")


class Parts(NamedTuple):
    typed: str  # paragraphs, with a blank line wherever something was taken out
    pasted: str


def typed_text(text: str) -> str:
    return split_pasted(text).typed


def split_pasted(text: str) -> Parts:
    text = text.replace("\r\n", "\n").strip()
    return _split(f"{text[:_EDGE]} … {text[-_EDGE:]}" if len(text) > 2 * _EDGE else text)


@lru_cache(maxsize=1024)  # a message is split when it is gathered, and again whenever it is judged
def _split(text: str) -> Parts:
    if parted := titled_document(text):
        return Parts(*("".join(part) for part in parted))
    text, fenced = _without_fences(text)
    foreign = _FOREIGN_REST.search(text)
    end = foreign.start() if foreign else len(text)
    paragraphs, output = _without_output(text[:end])
    own, document = without_document(paragraphs)
    return Parts("\n\n".join(filter(None, own)), "\n".join(filter(None, [*document, *fenced, *output, text[end:]])))


def _without_fences(text: str) -> tuple[str, list[str]]:
    """Each block leaves a bare fence in its place."""
    if not holds_any(text, ("```", "~~~", '"""')):  # far quicker than the pattern
        return text, []
    blocks = []

    def taken_out(match: re.Match[str]) -> str:
        if match["span"]:
            return match[0]
        blocks.append(match[0].strip('`~" \n'))
        return "\n\n```\n\n"

    return _FENCED.sub(taken_out, text), blocks


def _without_output(text: str) -> tuple[list[str], list[str]]:
    """The typed paragraphs, with an empty one where a program's output stood; and that output."""
    paragraphs, output = [], []
    in_terminal = saw_terminal = False  # a terminal's output runs on through blank lines, until the person speaks
    found = _PARAGRAPH_BREAK.split(text.strip())
    for number, paragraph in enumerate(found, 1):
        for is_typed, part in _parts_of(paragraph):
            if is_typed and (not in_terminal or _ends_output(part, is_last=number == len(found))):
                paragraphs.append(part)
                in_terminal = False
                continue
            paragraphs.append("")
            output.append("" if part == "```" else part)
            in_terminal = in_terminal or bool(_TERMINAL.search(part[:2000]))
            saw_terminal |= in_terminal
    return ["" if saw_terminal and _is_scrap(paragraph) else paragraph for paragraph in paragraphs], output


def _is_scrap(paragraph: str) -> bool:
    return paragraph.isascii() and not SPOKEN.search(paragraph) and not re.search("[a-z] [a-z]", paragraph)


def _ends_output(paragraph: str, is_last: bool) -> bool:
    is_one_plain_line = "\n" not in paragraph and ":" not in paragraph
    return len(paragraph.split()) > 1 and bool(SPOKEN.search(paragraph) or (is_last and is_one_plain_line))


def _parts_of(paragraph: str) -> list[tuple[bool, str]]:
    """Each with whether it was typed. A program's output runs from its first telling line to its last."""
    lines = paragraph.split("\n")
    if not (marked := _machine_lines(lines)):
        return [(True, paragraph)] if paragraph.strip() else []
    start, end = marked[0], _end_of_output(lines, marked)
    if start == 0 and len(marked) > 1 and (lead := re.match(_LEAD_IN, lines[0])):
        lines[:1] = lead[0], lines[0][lead.end() :]
        start, end = 1, end + 1
    parts = [(True, lines[:start]), (False, lines[start:end]), (True, lines[end:])]
    return [(is_typed, "\n".join(part)) for is_typed, part in parts if part]


def _machine_lines(lines: list[str]) -> list[int]:
    marked = [at for at, line in enumerate(lines) if _is_machine_made(line)]
    doubtful = [at for at, line in enumerate(lines) if len(lines) > 1 and _is_laid_out(line[:300])]
    return sorted({*marked, *doubtful}) if len(marked) + len(doubtful) > 1 else marked


def _end_of_output(lines: list[str], marked: list[int]) -> int:
    """It runs on through what does not sound spoken."""
    end = marked[-1] + 1
    if end < len(lines) and re.search(r"\d:\d\d(?: [AP]M)?$", lines[end - 1]):
        end += 1  # what was said at that time
    while end < len(lines) and (
        (lines[end][:1] in "+- " and len(marked) > 1) or (len(marked) > 2 and not SPOKEN.search(lines[end]))
    ):
        end += 1
    return end


def _is_laid_out(line: str) -> bool:
    may_be_timed = ":" in line[-6:]
    return bool(_TAGGED_OR_NESTED.match(line) or _ALIGNED.search(line) or (may_be_timed and _TIMED.search(line)))


def _is_machine_made(line: str) -> bool:
    if line == "```" or (line.rstrip().endswith(_CODE_ENDINGS) and not _OPENS_WITH_WORDS.match(line)):
        return True
    if _MACHINE_LINE.match(line if len(line) <= 300 else line[:150] + "…" + line[-20:]):
        return True
    line = line[:300]
    bare = "".join([word for word in _CODE_SPAN.sub(" ", line).split() if "/" not in word])
    return len(bare) > 12 and sum(map(str.isalpha, bare)) < len(bare) * 0.4
