"""The request for three lists of the user's lasting words, and reading a model's untidy answer to it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from compactor.core.dialogue import Lists
from compactor.text.redact import Redactor
from compactor.text.sentences import ITEM

# After a manual compaction this is echoed to the user and the model, so it stays short.
LISTS_REQUEST = """\
End the summary with three lists of exact quotes of the user's own words, one a line, or "none".
"Standing instructions:" how they want you to work from now on; not one-off orders.
"Settled by the user:" choices, lasting requirements and facts about their set-up that later work must not undo.
"No longer applies:" anything from earlier lists that they have since lifted or replaced."""

_LONGEST = 40_000  # characters, from the end
_MOST_QUOTES, _LONGEST_QUOTE = 200, 2000
_NAMES = ("rules", "settled", "lifted")
_TITLE = re.compile(
    r"(?i)[\W\d_]{0,12}(?:(?P<rules>standing instructions?)|(?P<settled>settled by (?:the )?user)"
    r"|(?P<lifted>no longer appl(?:ies|y|icable)))(?: ?\([^()]{0,80}\))?[*_\"”'\s]*(?:[:：—–-][*_]*(?P<rest>.*))?$"
)
_OTHER_TITLE = re.compile(r"(?![-*•+] )(?:#+ .*|(?:\d+\. )?\*\*[^*]+\*\*\s?[:：]?|[^\"“«「]{1,80}[:：][*_]*|</?\w+>)$")
_ONE_LINE_LIST = re.compile(r"([^\"“«「:：]{1,60})[:：][*_]* *([\"“«「].*|\S{1,12})$")
_BETWEEN_QUOTES = re.compile(r"[\"”»」] ?(?:\([^()]*\))? ?(?:[,;/+&—–-]|and|then|→)? ?[\"“«「](?=\S)")
_QUOTE = re.compile(r"[\"“„«「](.+)[\"”“»」]|^[‘'`](.+)[’'`]")
_GLOSS = re.compile(r"(?<=[\"”»」])[*_.]* ?(?:\(.*\)|\[.*\]|[—–] .*)\W*$")
_NONE = re.compile(r"(?i)\W*(?:(?:none|nothing|n/a)\b[^\"“]{0,60}|\w{0,12}\W*)$")


@dataclass
class _Section:
    name: str  # one of _NAMES, or empty under any other title
    lines: list[str] = field(default_factory=list)
    has_ended: bool = False


def read_lists(
    answer: str, source: Literal["list", "judge"], first_turn: int, last_turn: int, redact: Redactor
) -> Lists | None:
    """None if the answer holds no list."""
    sections = _sections(answer[-_LONGEST:])
    found = {section.name: section for section in sections if section.name and section.lines} or _translated(sections)
    if not found:
        return None
    lists = Lists(source, first_turn, last_turn, are_complete="rules" in found and "settled" in found)
    for name, section in found.items():
        lines = redact("\n".join(section.lines[:_MOST_QUOTES])).split("\n")
        setattr(lists, name, [quote[:_LONGEST_QUOTE] for line in lines for quote in _quotes(line)])
    return lists


def _sections(answer: str) -> list[_Section]:
    sections, is_after_blank = [_Section("")], False
    for line in map(str.strip, answer.splitlines()):
        if not line or line.startswith(("```", "---")) or (len(line) > 60 and line.strip("> ") in LISTS_REQUEST):
            is_after_blank = True
            continue
        if title := _TITLE.match(line):
            name = next(name for name in _NAMES if title[name])
            sections.append(_Section(name, [rest] if (rest := (title["rest"] or "").strip(" *_")) else []))
        elif _OTHER_TITLE.match(line):
            sections.append(_Section(""))
        elif not sections[-1].name and (listed := _ONE_LINE_LIST.match(line)) and not ITEM.match(line):
            sections.append(_Section("", [listed[2]]))
        else:
            _add(sections[-1], line, is_after_blank)
        is_after_blank = False
    return sections


def _add(section: _Section, line: str, is_after_blank: bool) -> None:
    """A paragraph of prose ends a list, since hosts add words of their own after the summary."""
    is_entry = ITEM.match(line) or line[0] in "\"“„«「'‘>"
    section.has_ended |= bool(section.lines) and is_after_blank and not is_entry
    if not section.has_ended:
        section.lines.append(line)


def _translated(sections: list[_Section]) -> dict[str, _Section]:
    """Titles in another language are known by their place: the last three, over nothing but quotes or "none"."""
    last = [section for section in sections[1:] if section.lines][-3:]
    lines = [_without_marker(line) for section in last for line in section.lines]
    has_quote = any(map(_QUOTE.match, lines))
    is_lists = len(last) == 3 and has_quote and all(_QUOTE.match(line) or _NONE.match(line) for line in lines)
    return dict(zip(_NAMES, last, strict=True)) if is_lists else {}


def _without_marker(line: str) -> str:
    item = ITEM.match(line)
    return line[item.end() if item else 0 :].strip("> *_")


def _quotes(line: str) -> list[str]:
    line = _without_marker(line)
    if quoted := _QUOTE.search(_GLOSS.sub("", line)):
        is_all_quoted = quoted.start() == 0 or line[: quoted.start()].rstrip(" *").endswith((":", "said", "wrote"))
        # Without outer marks, these are the user's own marks within their sentence.
        return _BETWEEN_QUOTES.split(quoted[1] or quoted[2]) if is_all_quoted else [line, quoted[1] or quoted[2]]
    return [] if _NONE.match(line) else [re.sub(r" [(\[][^()]*[)\]]\W*$", "", line)]
