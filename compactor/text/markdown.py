"""An agent's Markdown as plain lines, each with the heading that it stands under."""

import re
from collections.abc import Iterator

from msgspec import Struct

from compactor.text.sentences import ITEM
from compactor.text.strings import one_line

_HEADING = re.compile(r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?$")
_LINK = r"\[([^\[\]]{1,200})\]\([^()\s]{1,400}\)"
_CHECKBOX = re.compile(r"\[([ xX])\]")


class Line(Struct):
    text: str
    under: str  # the nearest heading, or line that ends in a colon
    is_heading: bool = False
    marker: str = ""  # a list item's bullet or number, or `|` for a table's row
    is_nested: bool = False
    is_ticked: bool | None = None  # None without a checkbox


def markdown_lines(markdown: str) -> Iterator[Line]:
    """Code blocks and the furniture of tables are left out."""
    under, in_code = "", False
    rows = markdown.split("\n")
    for row, next_row in zip(rows, [*rows[1:], ""], strict=True):
        bare = row.strip()
        if bare.startswith("```"):
            in_code = not in_code
        elif in_code or not any(map(str.isalpha, bare)) or next_row.lstrip().startswith(("|-", "| -", "|:", "| :")):
            continue
        elif heading := _HEADING.fullmatch(bare):
            under = _plain(heading[1] or heading[2])
            yield Line(under, under, is_heading=True)
        elif bare.startswith("|"):
            yield Line(_plain(bare.strip("| ")), under, marker="|")
        elif item := ITEM.match(row):
            box = _CHECKBOX.search(item[0])
            marker = item[0].split()[0]
            yield Line(_plain(row[item.end() :]), under, False, marker, row.startswith("  "), box and box[1] != " ")
        else:
            yield Line(_plain(bare), under)
            under = _plain(bare) if bare.rstrip("*").endswith(":") else under


def _plain(text: str) -> str:
    text = re.sub(_LINK, r"\1", text) if "](" in text else text
    return one_line(text.replace("**", "").lstrip("> "))
