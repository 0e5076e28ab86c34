"""An agent's Markdown as plain lines, each with the heading that it stands under."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from compactor.text.sentences import sentences
from compactor.text.strings import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_BLOCK = re.compile(r"(?m)^(?:[ \t#>`~|+_-]|\*[ *]\W|\* |\d+[.)])|\|")
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*:?")
_LOOSE_ITEM = re.compile(r"(•|\d{1,2}[.)])\s+")
_LINK = r"\[([^\[\]]{1,200})\]\([^()\s]{1,400}\)"
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")


class Line(Struct):
    text: str
    under: str = ""  # the nearest heading, or line that ends in a colon
    is_heading: bool = False
    marker: str = ""  # a list item's bullet or number, or `|` for a table's row
    is_nested: bool = False
    is_ticked: bool | None = None  # None without a checkbox


def markdown_lines(markdown: str) -> Iterator[Line]:
    """Code blocks and the headers of tables are left out."""
    under = ""
    for line in _lines(markdown):
        if any(map(str.isalpha, line.text)):
            line.under = line.text if line.is_heading else under
            yield line
            if line.is_heading or (line.text.endswith(":") and not line.marker):
                under = line.text


def prose(markdown: str) -> list[str]:
    """Its sentences outside code, headings and tables. This needs no parser, so it is cheap enough for any message."""
    rows = "".join(markdown.split("```")[::2]).replace("**", "").split("\n")
    return [sentence for row in rows if not row.startswith(("#", "|")) for sentence in sentences(row)]


@cache
def _parser() -> "MarkdownIt":
    """Blocks only. Inline parsing would take the underscores of `__init__.py` for emphasis."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference", "lheading"])


def _lines(markdown: str) -> Iterator[Line]:
    if not _BLOCK.search(markdown):  # importing the parser takes longer than judging a message
        yield from map(_row, markdown.split("\n"))
        return
    marker, depth, cells = "", 0, []
    tokens = _parser().parse(markdown)
    for token, following in pairwise(tokens):
        match token.type:
            case "list_item_open":
                marker, depth = token.info + token.markup, depth + 1
            case "list_item_close":
                marker, depth = "", depth - 1
            case "heading_open":
                yield Line(_plain(following.content), is_heading=True)
            case "paragraph_open":
                rows = following.content.split("\n")
                if marker:
                    yield _item(rows.pop(0), marker, is_nested=depth > 1)
                yield from map(_row, rows)
                marker = ""
            case "td_open":
                cells.append(following.content)
            case "tr_close":
                yield Line(_plain(" | ".join(cells).strip("| ")), marker="|")
                cells = []


def _item(row: str, marker: str, is_nested: bool) -> Line:
    box = _CHECKBOX.match(row)
    return Line(_plain(row[box.end() if box else 0 :]), "", False, marker, is_nested, box and box[1] != " ")


def _row(row: str) -> Line:
    """Agents write a bold line for a heading, and go on with a numbered list where CommonMark sees a paragraph."""
    if item := _LOOSE_ITEM.match(row):
        return _item(row[item.end() :], item[1], is_nested=False)
    if _BOLD_LINE.fullmatch(row.strip()):
        return Line(_plain(row.strip().removesuffix(":")), is_heading=True)
    return Line(_plain(row))


def _plain(text: str) -> str:
    return one_line(re.sub(_LINK, r"\1", text).replace("**", ""))
