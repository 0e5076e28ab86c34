"""Where the secrets of a text stand: by their own look, by their place, or by the name that they are given."""

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, Literal

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.text.secrets.names import Name, judge_name
from compactor.text.secrets.table import compiled, words
from compactor.text.secrets.values import Look, Value, judge_value, value_at

Span = tuple[int, int]
Tie = Literal["literal", "field", "mention"]

# The least that a value must look like, by its name and by how firmly it is tied to that name:
#   literal  `NAME=value`, `name: "value"`, `--name value`
#   field    `name: value` or "the name is value", with nothing after it
#   mention  "name value", or with more words after it
_NEEDS: dict[Name, dict[Tie, Look]] = {
    Name.PASSWORD: {"literal": Look.ORDINARY, "field": Look.WORD, "mention": Look.CHOSEN},
    Name.KEY: {"literal": Look.WORD, "field": Look.CHOSEN, "mention": Look.RANDOM},
    Name.VAGUE: {"literal": Look.CHOSEN, "field": Look.CHOSEN, "mention": Look.RANDOM},
    Name.WEAK: {"literal": Look.RANDOM, "field": Look.RANDOM},
}

# What stands between a name and its value, in lower case.
_LINK = r"""
    [a-z0-9_.-]{0,40}+ (?P<link>) (?:\\?["'`]\]?|\*\*|\[\d*\])?     # the rest of the name, and what closes it
    (?: (?P<pair> (?::?[ ]\{|:\{|[,\s]) [,\s]{0,40}+                # a second field or option holds the value
            (?: "?(?:type|sensitive)"?[ ]{0,9}[:=][ ]?"?\w{1,20}"?[,\s]{1,40}+ ){0,2}
            (?: --(?:body|value|secret-string)[ =] | \\?["']?(?:[a-z]{0,9}value|default)\\?["']?[ ]{0,9}[:=][ ]? )
          | </key>\s{0,40}+<string> )
      | (?P<sign> (?: :[ ]?[\w&\[\]]{1,20}[ ](?==[ ]) | [ ]string(?=[ ]=) )?   # a type, then an assignment
            [ \t]{0,40}+ (?: [:?]=|=>|<-|[=!]==?(?=[ ]?["'])|=(?!=)|:(?!:)|： ) (?:\*\*)?[ \t]{0,40}+
            (?P<below> (?:[|>]-?|[(\[])? \r?\n (?:```\w*\n)? [ \t]{0,40}+ (?:-[ ])? | \[(?=["']) )?
          | >(?=[^<\s]{1,200}</) )                                  # XML
      | (?P<verb> (?:[ ](?:for|of|on|to)(?:[ ][\w.@-]{1,40}){1,3}?)? (?:[ ](?:is|was)(?:[ ]now)?:?|:)[ ]
          | (?:[改设][成为]|[是为は])[ :]? )
      | (?:[ ](?:für|de|del|do|da|du|от|для)(?:[ ][\w.@-]{1,40}){1,3}?)?   # looser, so only a mention
            (?:[ ](?:ist|lautet|es|est|é|è|là|to|will[ ]be|->|[-–—→|]):?|:|'s|[는은가])[ ]
      | ,[ ]?(?=["']) | \((?=["']) | \)?[ ](?:\|\||\?\?|or)[ ](?=["'])    # an argument, or a default
      | [ \t]{1,9}+(?=["'`“] | [a-z]{14} | \S{0,40}[\d!@\#$%^&*])
      | (?P<aside> (?:[ ][^\s,;:=|&]{1,40}+(?<!\.)){1,5}+ ) (?::|[ ]=)[ ] (?=["'`]?[a-z]{0,20}+\d)
    )"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_LONG_WORD = re.compile(rb" [^ ]{15,}")  # no token is shorter
_WORDS_APART = re.sub(rb"[^\w.\x80-\xff-]", b" ", bytes(range(256)))  # for `translate`
_LETTERS_APART = re.sub(rb"[^a-z]", b" ", bytes(range(256)))


class _Place(Struct, frozen=True, forbid_unknown_fields=True):
    """`data/secrets.toml` explains the fields."""

    pattern: str
    clues: str
    needs: str = "ORDINARY"


def secret_spans(text: str) -> list[Span]:
    """In order. They may overlap."""
    lowered = text.replace("İ", "i").lower()  # of the same length
    return sorted(_tokens(text) + _placed(text, lowered) + _named(text, lowered))


def secret_fields(data: dict[Any, Any]) -> list[Any]:
    """The keys of a JSON object whose values are secret, by the key itself or by a `name` beside a `value`."""
    if not any(map(_is_telling, data)):
        return []
    names = {key: str(key) for key in data}
    by_word = {name.lower(): key for key, name in names.items()}
    for label in ("key", "name"):
        if "value" in by_word and isinstance(name := data.get(by_word.get(label)), str) and judge_name(name[-100:]):
            names[by_word["value"]] = name
    return [key for key, name in names.items() if _is_secret_field(judge_name(name[-100:]), data[key])]


@lru_cache(maxsize=1024)
def _is_telling(key: object) -> bool:
    return str(key).lower() == "value" or bool(judge_name(str(key)[-100:]))


def _is_secret_field(name: Name, value: Any) -> bool:
    if name == Name.WEAK:
        return isinstance(value, str) and " " not in value and judge_value(value) == Look.RANDOM
    return bool(name)


def _tokens(text: str) -> list[Span]:
    long_words = _LONG_WORD.findall(f" {text}".encode(errors="replace").translate(_WORDS_APART))
    if not long_words or not compiled("<<token>>").search(b"".join(long_words).decode()):
        return []
    return [match.span() for match in compiled("<<word_start>>(?:<<token>>)").finditer(text)]


@cache
def _places_by_clue() -> dict[bytes, list[_Place]]:
    found: dict[bytes, list[_Place]] = {}
    for place in convert(load_table("secrets")["places"], list[_Place]):
        for clue in place.clues.encode().split():
            found.setdefault(clue, []).append(place)
    return found


@cache
def _clues() -> frozenset[bytes]:
    return frozenset(_places_by_clue())


def _placed(text: str, lowered: str) -> list[Span]:
    clues = _clues().intersection(lowered.encode(errors="replace").translate(_LETTERS_APART).split())
    if "://" in text and "@" in text:
        clues |= {b"://@"}
    if not clues:
        return []
    places = {place for clue in clues for place in _places_by_clue()[clue]}
    return [span for place in places for span in _at(place, text)]


def _at(place: _Place, text: str) -> Iterator[Span]:
    pattern = compiled(place.pattern)
    for match in pattern.finditer(text):
        if "secret" in pattern.groupindex:
            start, end = match.span("secret")
        else:
            start, end, _ = value_at(text, match.end(), is_argument=True)
        if judge_value(text[start:end]) >= Look[place.needs]:
            yield start, end


@cache
def _name_and_link() -> re.Pattern[str]:
    """Grouped by their first letter, the stems are found faster."""
    groups = groupby(sorted(words("names", "stems")), lambda stem: stem[0])
    stems = "|".join(f"{first}(?:{'|'.join(stem[1:] for stem in group)})" for first, group in groups)
    return re.compile(f"(?:{stems}){_LINK}", re.VERBOSE)


def _named(text: str, lowered: str) -> list[Span]:
    spans, position = [], 0
    while link := _name_and_link().search(lowered, position):
        name, position = _name_of(text, link), link.start("link")
        if link["aside"]:  # other words stand between, as in "API key provided: …"
            name = name + link["aside"] if judge_name(name) >= Name.KEY else ""
        if needs := _NEEDS.get(judge_name(name)):
            value = value_at(text, link.end(), is_argument=name.startswith("-"))
            tie, found = _tie(text, name, link, value), text[value.start : value.end]
            is_literal = value.is_quoted or (tie == "literal" and not name.islower())
            if tie in needs and judge_value(found, is_literal) >= needs[tie]:
                spans.append((value.start, value.end))
                position = value.end
    return spans


def _name_of(text: str, link: re.Match[str]) -> str:
    """With the word before it, where that belongs to it, as in "API key". Empty for a file's or a test's name."""
    before = text[max(0, link.start() - 60) : link.start()]
    outside = before.rstrip(_NAME_CHARACTERS)
    name = before[len(outside) :] + text[link.start() : link.start("link")]
    if outside.endswith("::") or name.endswith("."):
        return ""
    if outside.endswith("\\"):
        return name[1:] if name[0] in "nrt" else name
    earlier = outside[:-1].rpartition(" ")[2] if outside.endswith(" ") and name.isalpha() else ""
    belongs = earlier.lower() in words("names", "qualifiers") or earlier.lower() in ("public", "cache", "primary")
    return f"{earlier} {name}" if belongs else name


def _tie(text: str, name: str, link: re.Match[str], value: Value) -> Tie:
    if link["aside"]:
        return "field"
    if link["below"]:
        return "mention"
    if link["pair"] or (name.startswith("--") and not link["verb"]):
        return "literal"
    if link["sign"] and (value.is_quoted or link["sign"] in ("=", ">")):
        return "literal"
    if value.is_quoted:
        return "field" if link["verb"] or link[0].endswith((name[-1].lower() + " ", " to ")) else "mention"
    is_last = re.match(r"[.!]?[ \t]*(?:$|[\r\n#\"`]|'(?!s\b)|\\n)|\. ", text[value.end : value.end + 40])
    if link["sign"]:
        return "field" if is_last or judge_name(name) != Name.PASSWORD else "mention"
    return "field" if link["verb"] and (is_last or judge_name(name) != Name.PASSWORD) else "mention"
