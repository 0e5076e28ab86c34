"""Telling what a person typed from what they pasted. A paste is full of "must" that binds nobody."""

import re
from typing import NamedTuple

_LONGEST_TYPED = 8000  # characters; of a longer message only the two ends can be the person's own
_LONGEST_ENDING = 400
_SHORTEST_DOCUMENT = 600
_EDGE = 20_000

_FENCED = re.compile(r"^[ \t]*(```|~~~|\"\"\").*?(?:^[ \t]*\1|\Z)|```.*?```", re.M | re.S)
_MACHINE_LINE = re.compile(
    r"""^\s*(?:
        [$>❯➜│┃|⎿⏺●✓✔✗✖×]\s | [─━═╭╰┌└├█] | @@ | [+-](?:\t|\s\s|[+-]{2}) | // | /\*      # prompts, quotes, diffs
      | \[?\d{1,4}[-/:]\d\d[-/:]\d | \d+\s*[|→]                                      # times, line numbers
      | (?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|E\s\s|Traceback|npm\s(?:ERR|WARN|warn|error))\b
      | (?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
      | at\s\S+\s?\( | File\s" | \S{1,200}\.\w{1,5}:\d | \S{1,60}@\S{1,200}[$\#%]\s | PS\s\w:
      | (?:def|func|fn|const|import|return|from)\s\S+(?:\(|\s=\s|\sfrom\s|\simport\s)
      | "[\w.-]{1,60}":\s | </?[a-z]\w*[\s>]
    ) | (?:[{}]|[)\]}];|[\[(]|[}\]],)\s*$""",
    re.X,
)
_TAGGED_OR_ALIGNED = re.compile(r"^\s*\[[\w:. -]{2,30}\][\s:]|\S\s{4}\S")  # people type one such line, programs many
_TERMINAL = re.compile(r"(?m)^\s*(?:[$❯➜✓✔✗✖│]\s|\S{1,60}@\S{1,200}[$#%]\s|Traceback|at \S+ ?\(|[─━═█]{3})")
_INTRODUCES_PASTE = re.compile(
    r"(?i)\b(?:error|output|logs?|trace(?:back)?|feedback|review(?:er)?|comments?|message|e-?mail|docs?|document\w*|"
    r"readme|article|issue|ticket|report|response|reply|result|warning|snippet|excerpt|licen[cs]e|"
    r"summari[sz]e|translate|proofread|transcript|"
    r"says?|said|wrote|sent|got|getting|pasted?|shows?|prints?|fyi|for (?:reference|context))\b"
)
_INTRODUCES_ORDERS = re.compile(r"(?i)\b(?:my|our|ground|some|few) (?:\w+ )?(?:rules|requirements|constraints)\b")
_POINTS_BELOW = re.compile(r"(?i)\b(?:this|these|below|following|here(?:'s| is| are))\b[^.\n]{0,60}\W*$")
_POINTS_ABOVE = re.compile(
    r"(?i)\b(?:of|about|summari[sz]e|explain|translate) the above\b|^(?:what|is|any|thoughts).*\bth(?:is|at)\?$"
)
_SPOKEN = re.compile(
    r"^[a-z]|\?\W*$|\bI\b|(?i:\b(?:please|can (?:you|we)|let'?s|from now on)\b|^\w+ (?:this|that|these|it|them)\b)"
)
_TITLE = re.compile(r"#{1,2} \S|---\n\w+:|<(?:\?xml|!DOCTYPE|html)")
_TITLES_A_BRIEF = re.compile(
    r"(?i)\b(?:task|goal|request|objective|todo|bug|feature|implement|fix|add|build|create)\b"
    r"|^#+ (?:rules|constraints|instructions)\W*$"
)
_ADDRESSES = re.compile(r"(?i)\b(?:i (?:want|need|would|am)|i'[dm]|please|can you|let'?s|your task)\b|^[^#\n]*\?$")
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
    if _is_titled_document(text):
        body, _, last = text.rpartition("\n\n")
        is_spoken = body and len(last) <= _LONGEST_ENDING and _ADDRESSES.search(last)
        return Message(last.strip(), body) if is_spoken else Message("", text)
    pasted = [match[0].strip('`~" \n') for match in _FENCED.finditer(text)]
    paragraphs: list[str] = []
    in_terminal = False  # a terminal's output runs on through blank lines, until the person speaks
    found = _PARAGRAPH_BREAK.split(_FENCED.sub("\n\n```\n\n", text) if pasted else text)
    for number, paragraph in enumerate(found, 1):
        for is_typed, part in _without_output(paragraph):
            is_typed = is_typed and (not in_terminal or _ends_output(part, is_last=number == len(found)))
            in_terminal = not is_typed and (in_terminal or bool(_TERMINAL.search(part[:2000])))
            paragraphs.append(part if is_typed else "")
            pasted += [] if is_typed or part == "```" else [part]
    own, document = _without_document(paragraphs)
    return Message("\n\n".join(filter(None, own)), "\n".join(filter(None, document + pasted)))


def _ends_output(paragraph: str, is_last: bool) -> bool:
    is_one_plain_line = "\n" not in paragraph and ":" not in paragraph
    return len(paragraph.split()) > 2 and bool(_SPOKEN.search(paragraph) or (is_last and is_one_plain_line))


def _without_output(paragraph: str) -> list[tuple[bool, str]]:
    """Program output runs from its first telling line to its last, and on through what does not sound spoken."""
    lines = paragraph.split("\n")
    marked = [index for index, line in enumerate(lines) if _is_machine_made(line)]
    doubtful = [index for index, line in enumerate(lines) if _TAGGED_OR_ALIGNED.search(line[:300])]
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
    """Pasted prose looks like typed prose, so it is known by how it is spoken of, or by its sheer size.

    An empty paragraph stands where output was taken out.
    """
    total = sum(map(len, paragraphs))
    before = 0
    for index, paragraph in enumerate(paragraphs):
        after, size_after = paragraphs[index + 1 :], total - before - len(paragraph)
        lead = _lead_in(paragraph, size_after)
        is_spent = lead == paragraph and after[:1] == [""] and after.count("") == 1 and size_after < 1000
        if lead and not is_spent:
            document = [part for part in [paragraph.removeprefix(lead).strip()] if part] + after
            return _around([*paragraphs[:index], lead], document)
        before += len(paragraph)
        if before > _SHORTEST_DOCUMENT:
            break
    if total > _LONGEST_TYPED:
        first, _, rest = paragraphs[0].partition("\n")
        is_own = len(first) <= 2 * _LONGEST_ENDING and not first.startswith("#")
        return _around([first], [rest, *paragraphs[1:]]) if is_own else _around([], paragraphs)
    last = paragraphs[-1] if paragraphs else ""
    if len(last) < 100 and total - len(last) > _SHORTEST_DOCUMENT and _POINTS_ABOVE.search(last):
        return [last], paragraphs[:-1]
    return paragraphs, []


def _is_titled_document(text: str) -> bool:
    """It opens with a title or front matter, as a file does. A brief that a person wrote says that it is one."""
    if not _TITLE.match(text) or (len(text) < _SHORTEST_DOCUMENT and "\n#" not in text):
        return False
    return not _TITLES_A_BRIEF.search(text.partition("\n")[0]) and not _ADDRESSES.search(text[:300])


def _around(lead: list[str], document: list[str]) -> tuple[list[str], list[str]]:
    """The person may speak again after the paste."""
    *body, last = document or [""]
    if body and len(last) <= _LONGEST_ENDING and (_SPOKEN.search(last) or not body[-1]):
        return [*lead, last], body
    return lead, document


def _lead_in(paragraph: str, size_after: int) -> str:
    """The start of the paragraph, if it announces that somebody else's text follows."""
    for colon in re.finditer(r":\\?(?=\s|$|\w+@)", paragraph[:_SHORTEST_DOCUMENT]):
        lead, follows = paragraph[: colon.end()], paragraph[colon.end() :]
        announcement = " ".join(re.split(r"[.!?\n]\s", lead)[-1].split()[-9:])
        if lead.count('"') % 2 or announcement.endswith(" to:"):
            continue
        is_block = "\n" in follows or not follows.strip() or len(follows) > 200 or follows.lstrip().startswith('"')
        if is_block and " " in announcement and len(follows) + size_after > 40 and _announces(announcement):
            return lead
    first, _, rest = paragraph.partition("\n")
    if len(first) > _LONGEST_ENDING or len(rest) + size_after < _SHORTEST_DOCUMENT or not _POINTS_BELOW.search(first):
        return ""
    return first if first.rstrip().endswith("?") or _announces(first) else ""


def _announces(words: str) -> bool:
    return bool(_INTRODUCES_PASTE.search(words)) and not _INTRODUCES_ORDERS.search(words)
