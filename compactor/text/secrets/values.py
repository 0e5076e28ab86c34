"""Where a value ends, and what it looks like."""

import re
from enum import IntEnum
from typing import NamedTuple

from compactor.text.secrets.table import words
from compactor.text.strings import holds_any


class Look(IntEnum):
    NOTHING = 0  # a placeholder, a keyword, a path or code
    ORDINARY = 1  # a number, a phrase, or a word of English
    WORD = 2  # any other word, or several joined: `swordfish`, `my-pw`
    CHOSEN = 3  # what a person makes up: `hunter22`
    RANDOM = 4  # what a machine makes up


class Value(NamedTuple):
    start: int
    end: int
    is_quoted: bool


# A quote before `;` or `)` closes an earlier string, unless a single word and its own closing quote follow.
_OPENING = r"""(?:[bfruN@$]?(\\?["'`])(?:\1\1)?|[“‘])(?![\s;|&,)](?![^\s"'`]{6,100}+["'`](?!\w)))"""
_CLOSING = r"""(?<!\\)(?<!\w'(?='\w))(?!(?<=\w)''\w)(?:{})|\n"""  # SQL and YAML double a quote to escape it
_BARE = r"""(?:[^\s"'`\\\u3000-\u303f\uff00-\uff1f”’]|\\ \b|\\(?![nrt"'\s])|(?<=\w)["'`](?=[A-Za-z\d]\S{3}))*"""
# A password may hold `&`, `;` or `,`. They end it only where a next setting or a next command follows.
_NEXT_ITEM = r"[&;,][A-Za-z_][\w.-]{0,40}[=:](?!=|$)|;[A-Za-z]{1,10}$|\|[a-z]{1,10}$|[;|]\.{0,2}/|&&|\|\||</|\d?>[>&/]"
_NEXT_COMMAND = r"[;|<>)]|&(?:&|$)"
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}

_PLACEHOLDER = r"""(?x)
      \$[{(] | \$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:]+|\d)(?:$|[.\[/-]) | [A-Z]+(?:_[A-Z]+)+$   # a variable
    | process\.env\.
    | \{\{ | \#\{ | \{[\w.\[\]]*\}$ | \{[A-Za-z_.]*$ | %(?:\w*%|\(\w+\)s|[sdv])$         # a template's field
    | <[^>]*> | \[[^\]]*\]$ | <[^>\d]*$ | \[[^\]\d]*$                                    # a blank to fill in
    | (?:your|YOUR)[_\ -] | .*[_-](?:here|HERE)$
    | \W*$ | .*(?:\*\*\*|\.\.\.|…|xxxx|XXXX|\[redacted\])                                # already hidden
    | (?:\.\.?|~|/[a-z.]+|/Users)/ | [A-Z]:\\ | \w+:// | [\w./-]+\.(?:pem|key|json|txt|env)$   # where it is kept
"""
_CODE = r"""(?x)
      [(\[{] | [!&*]?[A-Za-z_][\w.:?!>-]*[(\[<]                      # a list, a call or an index
    | [!&*]?[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]+)+\W*$         # a member
    | _*[A-Za-z][a-z]+(?:[A-Z][a-z]+|[A-Z]{2,4})+$ | _*[a-z]+(?:_[a-z]+)+$   # a variable of several words
    | \w*(?:Error|Exception|Array)\d*$                               # a type
"""
_TECHNICAL = r"""(?x)
      (?:sha|md|utf|base|aes|rsa|oauth|argon|pbkdf|ed|[ehr]s|u?int|float|bytes|ipv|tls|[a-z]) \d{1,5} [a-z]{0,2}
    | \d{1,5} (?:ms|[smhdk]|min|hours?|days?)                        # an amount
"""
_ENGLISH_ENDING = r"(?:ed|ing|ly|[st]ions?|[ai]ble|ive|[ae]n(?:t|ce)s?|ous|al|ity|ness|less|[ao]ry|ic|ate|i[sz]e|ors?)$"
_RUN = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"


def value_at(text: str, start: int, is_argument: bool = False) -> Value:
    """The value that starts here, without its quotes. A command's argument ends where the shell would end it."""
    window = text[start : start + 200]
    if opening := re.match(_OPENING, window):
        start += opening.end()
        closing = re.compile(_CLOSING.format(re.escape(opening[1]) if opening[1] else "[”’]|[“‘]")).search(text, start)
        if closing and closing[0] not in ("\n", "“", "‘"):
            return Value(start, closing.start(), True)
    word = _bare_word(text, start)
    word = re.split(_NEXT_COMMAND if is_argument else _NEXT_ITEM, word, maxsplit=1)[0]
    return Value(start, start + len(_without_punctuation(word)), False)


def _bare_word(text: str, start: int) -> str:
    """Only one that is all a key's characters is followed far, so that a long line is not read again for each name."""
    short = re.compile(_BARE).match(text, start, start + 200)
    word = short[0] if short else ""
    rest = re.compile(r"[\w+/%.-]*=*").match(text, start + len(word)) if len(word) == 200 else None
    return word + rest[0] if rest else word


def _without_punctuation(word: str) -> str:
    """What closes the sentence, or a bracket that opened before the value, is no part of it."""
    unopened = [word.find(end) for end, start in _BRACKETS.items() if word.count(end) > word.count(start)]
    for place in sorted(unopened):
        if not word[place + 1 : place + 2].isalnum():
            word = word[:place]
            break
    return word if word.endswith(("...", "***")) else word.rstrip(".,;:?&|").removesuffix("**")


def judge_value(value: str, is_literal: bool = True) -> Look:
    """`is_literal` says that it cannot be code, as in quotes or in a URL."""
    value = value[:200]
    if len(value) < 2 or value.lower() in words("values", "nothing") or re.match(_PLACEHOLDER, value):
        return Look.NOTHING
    if _is_random(value):
        return Look.RANDOM
    if not is_literal and re.match(_CODE, value):
        return Look.NOTHING
    if value.lower() in words("names", "password"):  # a label
        return Look.NOTHING
    if " " in value:
        is_label = holds_any(value.lower(), words("names", "password"))
        return Look.NOTHING if is_label else Look.ORDINARY
    return _judge_word(value)


def _is_random(value: str) -> bool:
    """Letters and digits alternate, and little can be pronounced. With many hyphens it is an id, like a UUID."""
    if len(value) < 10 or value.count("-") >= max(3, len(value) / 16):
        return False
    if value.islower() and not re.search(r"\d", value):
        return False
    for piece in re.findall(r"[A-Za-z\d+/]{10,}|[\w-]{20,}", value) or [value]:
        runs = re.findall(_RUN, piece)
        spoken = sum(len(run) for run in runs if _can_be_spoken(run))
        numbers = sum(map(str.isdecimal, runs))
        is_broken_up = len(runs) >= 5 + sum(map(piece.count, "._-/:([,")) and (numbers >= 2 or len(runs) >= 9)
        if is_broken_up and spoken < len(piece) / 2:
            return True
    return False


def _can_be_spoken(run: str) -> bool:
    return len(run) > 2 and bool(re.search("[aeiouy]", run.lower())) and not re.search("[^aeiouy]{5}", run.lower())


def _judge_word(value: str) -> Look:
    plain = value.lower().rstrip("!")
    parts = re.split(r"[-_./:]", plain)
    if len(plain) < 4 or not any(map(str.isalpha, plain)) or re.fullmatch(_TECHNICAL, plain):
        return Look.ORDINARY
    if plain in words("values", "ordinary") or (parts[-1].isalpha() and _is_english(plain, parts[-1])):
        return Look.ORDINARY
    if not plain.isascii():
        return Look.CHOSEN if re.search(r"[A-Za-z]\d|\d[A-Za-z]", plain) else Look.ORDINARY
    if len(parts) > 1 and all(re.fullmatch(r"[a-z]{0,15}\d{0,5}", part) for part in parts):
        return Look.WORD
    return Look.WORD if len(plain) < (14 if plain.isalpha() else 6) else Look.CHOSEN


def _is_english(value: str, last_word: str) -> bool:
    return len(last_word) < 17 and bool(re.fullmatch(r"[a-z\d/-]+", value) and re.search(_ENGLISH_ENDING, last_word))


def is_distinctive(value: str) -> bool:
    """Whether it is the same secret wherever it occurs. A password such as `postgres` is also just a word."""
    return len(value) >= 6 and judge_value(value) >= Look.CHOSEN
