"""Telling what a person typed from what they pasted. A paste is full of "must" that binds nobody."""

import re
from typing import NamedTuple

from compactor.text.documents import SPOKEN, titled_document, without_document

_EDGE = 20_000

_FENCE = re.compile(r"```|~~~|\"\"\"")
_FENCED = re.compile(r"^[ \t]*(```|~~~|\"\"\").*?(?:^[ \t]*\1|\Z)|```.*?```", re.M | re.S)
# Prompts, quotes and diffs; times and line numbers; log levels; errors; traces; code; JSON and markup.
_MACHINE_LINE = re.compile(
    r"""\s*+(?:
        [$>❯➜│┃|⎿⏺●✓✔✗✖×]\s | [─━═╭╰┌└├█] | @@ | diff\s--git | [+-](?:\t|\s\s|[+-]{2}) | // | /\*
      | \[?\d{1,4}[-/:]\d\d[-/:]\d | \d+\s*[|→]
      | (?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|E\s\s|Traceback|npm\s(?:ERR|WARN|warn|error))\b
      | (?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
      | at\s\S+\s?\( | File\s" | \S{1,200}\.\w{1,5}:\d | \S{1,60}@\S{1,200}[$\#%]\s | PS\s\w:
      | (?:def|func|fn|const|import|return|from)\s\S+(?:\(|\s=\s|\sfrom\s|\simport\s)
      | "[\w.-]{1,60}":\s | </?[a-z]\w*[\s>]
    )""",
    re.X,
)
_CODE_ENDINGS = ("{", "}", ");", "];", "};", "[", "(", "},", "],")
# A tag, columns, a nested setting, a chat's name and time. People type one such line, and programs many.
_TAGGED_OR_NESTED = re.compile(r"\s*\[[\w:. -]{2,30}\][\s:]|  +(?:- )?[a-z_]+: ")
_ALIGNED = re.compile(r"\s\s\s\s(?<=\S....)\S")
_TIMED = re.compile(r"\w +\d\d?:\d\d(?: [AP]M)?$")
_TERMINAL = re.compile(r"(?m)^\s*(?:[$❯➜✓✔✗✖│]\s|\S{1,60}@\S{1,200}[$#%]\s|Traceback|at \S+ ?\(|[─━═█]{3})")
_CODE_SPAN = re.compile(r"`[^`]*`")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n\s*")


class Message(NamedTuple):
    typed: str  # paragraphs, with a blank line wherever something was taken out
    pasted: str


def typed_text(text: str) -> str:
    return split_pasted(text).typed


def split_pasted(text: str) -> Message:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]} … {text[-_EDGE:]}"
    if parted := titled_document(text):
        return Message(*("".join(part) for part in parted))
    pasted = [match[0].strip('`~" \n') for match in _FENCED.finditer(text)] if _FENCE.search(text) else []
    paragraphs: list[str] = []
    in_terminal = False  # a terminal's output runs on through blank lines, until the person speaks
    found = _PARAGRAPH_BREAK.split(_FENCED.sub("\n\n```\n\n", text) if pasted else text)
    for number, paragraph in enumerate(found, 1):
        for is_typed, part in _without_output(paragraph):
            is_typed = is_typed and (not in_terminal or _ends_output(part, is_last=number == len(found)))
            in_terminal = not is_typed and (in_terminal or bool(_TERMINAL.search(part[:2000])))
            paragraphs.append(part if is_typed else "")
            pasted += [] if is_typed or part == "```" else [part]
    if any(_TERMINAL.search(part[:2000]) for part in pasted):  # then a scrap of no sentence is the terminal's too
        paragraphs = [
            p if SPOKEN.search(p) or not p.isascii() or re.search("[a-z] [a-z]", p) else "" for p in paragraphs
        ]
    own, document = without_document(paragraphs)
    return Message("\n\n".join(filter(None, own)), "\n".join(filter(None, document + pasted)))


def _ends_output(paragraph: str, is_last: bool) -> bool:
    is_one_plain_line = "\n" not in paragraph and ":" not in paragraph
    return len(paragraph.split()) > 1 and bool(SPOKEN.search(paragraph) or (is_last and is_one_plain_line))


def _without_output(paragraph: str) -> list[tuple[bool, str]]:
    """Program output runs from its first telling line to its last, and on through what does not sound spoken."""
    lines = paragraph.split("\n")
    marked = [index for index, line in enumerate(lines) if _is_machine_made(line)]
    doubtful = [at for at, line in enumerate(lines) if len(lines) > 1 and _is_laid_out(line[:300])]
    marked = sorted({*marked, *doubtful}) if len(marked) + len(doubtful) > 1 else marked
    if not marked:
        return [(True, paragraph)] if paragraph.strip() else []
    start, end = marked[0], marked[-1] + 1
    if (
        start == 0
        and len(marked) > 1
        and (lead := re.match(r"[A-Za-z][a-z' ]* [^:{}\n]{12,300}:(?=\s|\S+@)", lines[0]))
    ):
        lines[:1] = lead[0], lines[0][lead.end() :]
        start, end = 1, end + 1
    if end < len(lines) and re.search(r"\d:\d\d(?: [AP]M)?$", lines[end - 1]):
        end += 1  # what was said at that time
    while end < len(lines) and (
        (lines[end][:1] in "+- " and len(marked) > 1) or (len(marked) > 2 and not SPOKEN.search(lines[end]))
    ):
        end += 1
    parts = [(True, lines[:start]), (False, lines[start:end]), (True, lines[end:])]
    return [(is_typed, "\n".join(part)) for is_typed, part in parts if part]


def _is_laid_out(line: str) -> bool:
    may_be_timed = ":" in line[-6:]
    return bool(_TAGGED_OR_NESTED.match(line) or _ALIGNED.search(line) or (may_be_timed and _TIMED.search(line)))


def _is_machine_made(line: str) -> bool:
    if line == "```" or line.rstrip().endswith(_CODE_ENDINGS):
        return True
    if _MACHINE_LINE.match(line if len(line) <= 300 else line[:150] + "…" + line[-20:]):
        return True
    line = line[:300]
    bare = "".join([word for word in _CODE_SPAN.sub(" ", line).split() if "/" not in word])
    return len(bare) > 12 and sum(map(str.isalpha, bare)) < len(bare) * 0.4
