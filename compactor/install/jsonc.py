"""Editing JSON with comments as text, so that everything we do not change stays as it was written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Route = tuple[str | int, ...]  # the keys and indexes that lead from the top to a value

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT})*+", re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 100


@dataclass
class Node:
    value: Any
    start: int
    end: int
    lead: int  # where the member starts: at its key, if it has one
    key: str | int = ""
    comma: int | None = None  # where the comma after it is
    children: list["Node"] = field(default_factory=list)


class Document:
    """Immutable: each edit returns a new one. Text that does not parse raises `json.JSONDecodeError`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.root = self._parse(self._skip(0), depth=0)
        if (end := self._skip(self.root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)

    def find(self, route: Route) -> Node | None:
        node: Node | None = self.root
        for step in route:  # of two equal keys, hosts take the last
            node = next((child for child in reversed(node.children) if child.key == step), None) if node else None
        return node

    def inside(self, route: Route) -> str:
        """What stands between the brackets of a container."""
        node = self._at(route)
        return self.text[node.start + 1 : node.end - 1]

    def with_inside(self, route: Route, inside: str) -> "Document":
        node = self._at(route)
        return Document(self.text[: node.start + 1] + inside + self.text[node.end - 1 :])

    def with_value(self, route: Route, value: Any) -> "Document":
        node = self._at(route)
        return Document(self.text[: node.start] + json.dumps(value, ensure_ascii=False) + self.text[node.end :])

    def with_member(self, route: Route, value: Any, key: str | None = None) -> "Document":
        """Add to the end of a container, laid out like its neighbours."""
        node, text = self._at(route), self.text
        close = node.end - 1
        at = len(text[:close].rstrip())  # after any comment on the last member
        label = "" if key is None else f"{json.dumps(key)}: "
        before, trailing = text[:at], text[at:close]
        if node.children:
            last = node.children[-1].end
            before = f"{text[:last]},{text[last:at]}"
        if not self._is_spread(node):
            added = (" " if node.children else "") + label + json.dumps(value, ensure_ascii=False)
            return Document(before + added + text[at:])
        newline = "\r\n" if "\r\n" in text else "\n"
        outer, unit = self._indent_at(node.start), self._indent_unit()
        inner = self._indent_at(node.children[-1].lead) if node.children else outer + unit
        added = f"\n{label}{json.dumps(value, indent=unit, ensure_ascii=False)}".replace("\n", newline + inner)
        if not node.children and "\n" not in trailing:
            trailing = newline + outer
        return Document(before + added + trailing + text[close:])

    def without(self, route: Route) -> "Document":
        """Take a member out, with one comma and the space before it. Comments around it stay."""
        node, parent, text = self._at(route), self._at(route[:-1]), self.text
        earlier = [sibling.comma for sibling in parent.children if sibling.end <= node.lead]
        comma_before = earlier[-1] if earlier else None
        comments = re.findall(_COMMENT, text[comma_before or parent.start : node.lead], re.DOTALL)
        rest_of_line = text[node.end :].removeprefix(",").partition("\n")[0]
        would_join_comment = comments and comments[-1].startswith("//") and rest_of_line.strip()
        cuts = [(node.lead if would_join_comment else len(text[: node.lead].rstrip()), node.end)]
        comma = node.comma or comma_before
        if comma is not None:
            cuts.append((comma, comma + 1))
        for first, last in sorted(cuts, reverse=True):
            text = text[:first] + text[last:]
        return Document(text)

    def _at(self, route: Route) -> Node:
        node = self.find(route)
        assert node, f"no value at {route}"
        return node

    def _is_spread(self, node: Node) -> bool:
        """Whether its members stand on lines of their own. An empty container follows the file."""
        if not node.children and not self.root.children:
            return True
        judged = node if node.children else self.root
        return "\n" in self.text[judged.start : judged.end]

    def _indent_at(self, position: int) -> str:
        line = self.text[:position].rpartition("\n")[2]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_unit(self) -> str:
        return (self._indent_at(self.root.children[0].lead) if self.root.children else "") or "  "

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self.text, position)
        return gap.end() if gap else position

    def _parse(self, start: int, depth: int) -> Node:
        closer = _CLOSERS.get(self.text[start : start + 1])
        if closer is None:
            value, end = json.JSONDecoder().raw_decode(self.text, start)
            return Node(value, start, end, lead=start)
        if depth > _DEEPEST:
            raise json.JSONDecodeError("Nested too deeply", self.text, start)
        children = list(self._members(self._skip(start + 1), closer, depth))
        close = self._expect(closer, children[-1].end if children else start + 1)
        whole = {child.key: child.value for child in children} if closer == "}" else [c.value for c in children]
        return Node(whole, start, close + 1, lead=start, children=children)

    def _members(self, at: int, closer: str, depth: int) -> Iterator[Node]:
        index = 0
        while not self.text.startswith(closer, at):
            lead, key = at, index
            if closer == "}":
                key, at = json.JSONDecoder().raw_decode(self.text, self._expect('"', at))
                at = self._skip(self._expect(":", at) + 1)
            member = self._parse(at, depth + 1)
            member.lead, member.key = lead, key
            yield member
            at = self._skip(member.end)
            if not self.text.startswith(",", at):
                return
            member.comma, at, index = at, self._skip(at + 1), index + 1
            if self.text.startswith(closer, at):
                raise json.JSONDecodeError("Trailing comma", self.text, member.comma)

    def _expect(self, character: str, position: int) -> int:
        position = self._skip(position)
        if not self.text.startswith(character, position):
            raise json.JSONDecodeError(f"Expecting {character!r}", self.text, position)
        return position
