"""Telling what a person typed from what they pasted. A paste is full of "must" that binds nobody."""

import re
from typing import NamedTuple

_LONGEST_TYPED = 8000  # characters; of a longer message only the two ends can be the person's own
_LONGEST_ENDING = 400
_EDGE = 20_000

_FENCED = re.compile(r"^[ \t]*(```|~~~|\"\"\").*?(?:^[ \t]*\1|\Z)|```.*?```", re.M | re.S)
_MACHINE_LINE = re.compile(
    r"""^\s*(?:
        [$>❯➜│┃|⎿⏺●✓✔✗✖×]\s | [─━═╭╰┌└├█] | @@ | [+-](?:\t|\s\s|[+-]{2}) | // | /\*      # prompts, quotes, diffs
      | \[?\d{1,4}[-/:]\d\d[-/:]\d | \[[\w:. -]{1,30}\][\s:] | \d+\s*[|→]                # times, tags, line numbers
      | (?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|E\s\s|Traceback|npm\s(?:ERR|WARN|warn|error))\b
      | (?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
      | at\s\S+\s?\( | File\s" | \S{1,200}\.\w{1,5}:\d | \S{1,60}@\S{1,200}[$\#%]\s | PS\s\w:
      | (?:def|func|fn|const|import|return|from)\s\S+(?:\(|\s=\s|\sfrom\s|\simport\s)
      | "[\w.-]{1,60}":\s | </?[a-z]\w*[\s>]
    ) | (?:[{}]|[)\]}];|[\[(]|[}\]],)\s*$ | \S\s{4}\S""",
    re.X,
)
_INTRODUCES_PASTE = re.compile(
    r"(?i)\b(?:error|output|logs?|trace(?:back)?|feedback|review(?:er)?|comments?|message|e-?mail|docs?|document\w*|"
    r"readme|article|issue|ticket|report|response|reply|result|warning|snippet|excerpt|licen[cs]e|"
    r"says?|said|wrote|sent|got|getting|pasted?|shows?|prints?|fyi|for (?:reference|context))\b"
)
_INTRODUCES_ORDERS = re.compile(r"(?i)\b(?:my|our|ground|some|few) (?:\w+ )?(?:rules|requirements|constraints)\b")
_POINTS_BELOW = re.compile(r"(?i)\b(?:this|these|below|following|here(?:'s| is| are))\b[^.\n]{0,60}\W*$")
_SPOKEN = re.compile(
    r"^[a-z]|\?\W*$|\bI\b|(?i:\b(?:please|can (?:you|we)|let'?s|from now on)\b|^\w+ (?:this|that|these|it|them)\b)"
)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n\s*")


class Message(NamedTuple):
    typed: str  # paragraphs, with a blank line wherever something was taken out
    pasted: str


def typed_text(text: str) -> str:
    return split_pasted(text).typed


def split_pasted(text: str) -> Message:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > 2 * _EDGE:
        text = text[:_EDGE].rpartition("\n")[0] + "\n\n" + text[-_EDGE:].partition("\n")[2] or text[:_EDGE]
    pasted = [match[0].strip('`~" \n') for match in _FENCED.finditer(text)]
    paragraphs: list[str] = []
    for paragraph in _PARAGRAPH_BREAK.split(_FENCED.sub("\n\n```\n\n", text) if pasted else text):
        for is_typed, part in _without_output(paragraph):
            paragraphs.append(part if is_typed else "")
            pasted += [] if is_typed or part == "```" else [part]
    own, document = _without_document(paragraphs)
    return Message("\n\n".join(filter(None, own)), "\n".join(filter(None, document + pasted)))


def _without_output(paragraph: str) -> list[tuple[bool, str]]:
    """Program output runs from its first telling line to its last, and on through what does not sound spoken."""
    lines = paragraph.split("\n")
    marked = [index for index, line in enumerate(lines) if _is_machine_made(line)]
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
    while len(marked) > 2 and end < len(lines) and not _SPOKEN.search(lines[end]):
        end += 1
    parts = [(True, lines[:start]), (False, lines[start:end]), (True, lines[end:])]
    return [(is_typed, "\n".join(part)) for is_typed, part in parts if part]


def _is_machine_made(line: str) -> bool:
    if line == "```" or _MACHINE_LINE.search(line[:300] if len(line) <= 300 else line[:150] + "…" + line[-20:]):
        return True
    bare = re.sub(r"`[^`]*`|\S*/\S*|\s", "", line[:300])
    return len(bare) > 12 and sum(map(str.isalpha, bare)) < len(bare) * 0.4


def _without_document(paragraphs: list[str]) -> tuple[list[str], list[str]]:
    """Pasted prose looks like typed prose, so it is known by how it is introduced, or by its sheer size.

    An empty paragraph stands where output was taken out.
    """
    total = sum(map(len, paragraphs))
    rest = total
    for index, paragraph in enumerate(paragraphs):
        after = paragraphs[index + 1 :]
        rest -= len(paragraph)
        lead = _lead_in(paragraph, rest) if total - rest - len(paragraph) < 600 else ""
        if not lead and total > _LONGEST_TYPED:
            lead = paragraph if len(paragraph) <= 2 * _LONGEST_ENDING and not paragraph.startswith("#") else "\0"
        if not lead or (lead == paragraph and after[:1] == [""] and after.count("") == 1 and rest < 1000):
            continue
        document = [paragraph.removeprefix(lead), *after]
        last = document[-1]
        ends_spoken = len(after) > 0 and len(last) <= _LONGEST_ENDING and (_SPOKEN.search(last) or after[-2:-1] == [""])
        ending = [document.pop()] if ends_spoken and (document[0].strip() or len(document) > 2) else []
        return [*paragraphs[:index], lead.strip("\0"), *ending], document
    return paragraphs, []


def _lead_in(paragraph: str, size_after: int) -> str:
    """The start of the paragraph, if it announces that somebody else's text follows."""
    for colon in re.finditer(r":\\?(?=\s)|:$", paragraph[:600]):
        lead = paragraph[: colon.end()]
        announcement = re.split(r"[.!?\n]\s", lead)[-1]
        follows = paragraph[colon.end() :]
        is_block = "\n" in follows or not follows.strip() or len(follows) > 200 or follows.lstrip().startswith('"')
        if is_block and " " in announcement and len(follows) + size_after > 40 and _announces(announcement[-80:]):
            return lead
    is_short = len(paragraph) <= _LONGEST_ENDING
    points = is_short and size_after > 600 and _POINTS_BELOW.search(paragraph)
    return paragraph if points and (paragraph.rstrip().endswith("?") or _announces(paragraph)) else ""


def _announces(words: str) -> bool:
    return bool(_INTRODUCES_PASTE.search(words)) and not _INTRODUCES_ORDERS.search(words)
