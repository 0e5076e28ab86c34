"""What a name such as `DB_PASSWORD`, `apiKey` or `max_token` says of its value."""

import re
from enum import IntEnum
from functools import lru_cache

from compactor.text.secrets.table import words
from compactor.text.strings import holds_any

_WORD = r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])|\d+"


class Name(IntEnum):
    OTHER = 0
    WEAK = 1  # seldom a secret: `key`, `session`
    VAGUE = 2  # often one: `token`, `STRIPE_KEY`
    KEY = 3  # a secret that a machine made: `api_key`, `GITHUB_TOKEN`
    PASSWORD = 4  # one that a person chose, which can look like anything


@lru_cache(maxsize=1024)
def judge_name(name: str) -> Name:
    """The last word that can name a secret decides, with the word before it and those after it."""
    if not holds_any(name.lower(), words("names", "stems")):
        return Name.OTHER
    parts = [part for word in re.findall(_WORD, name) for part in _unjoined(word.lower())]
    for place in reversed(range(len(parts))):
        before = parts[place - 1] if place else ""
        if kind := _judge_word(parts[place], before, is_constant=name.isupper() and bool(before)):
            after = {word for word in parts[place + 1 :] if not word.isdecimal()}
            if after & words("names", "about"):
                return Name.OTHER
            if after <= words("names", "variants"):
                return kind
            return Name.VAGUE if kind == Name.PASSWORD and name.isupper() else Name.WEAK
    return Name.OTHER


def _unjoined(word: str) -> list[str]:
    """`pgpassword` and `apikey` are two words each, but `bypass` and `monkey` are one."""
    if word in ("passwords", "secrets", "credentials", "apikeys"):  # `tokens` and `keys` are counts and lists
        word = word[:-1]
    for end in (*words("names", "password"), "secret", "token", "sessid", "sessionid"):
        if word.endswith(end) and word != end:
            return [word.removesuffix(end), end]
    for end in ("key", "pass", "pwd", "pw"):
        if word.removesuffix(end) in words("names", "qualifiers") and word.endswith(end):
            return [word.removesuffix(end), end]
    return [word]


def _judge_word(word: str, before: str, is_constant: bool) -> Name:
    is_qualified = before in words("names", "qualifiers")
    if word in words("names", "password"):
        return Name.PASSWORD
    if before in words("names", "other_senses"):
        return Name.WEAK if word == "secret" else Name.OTHER
    if word == "key" and before in words("names", "other_keys"):
        return Name.OTHER
    if word == "keys" and is_qualified:
        return Name.VAGUE
    if word in words("names", "short_password"):
        return Name.PASSWORD if is_qualified or is_constant else Name.WEAK if word == "pass" else Name.VAGUE
    if word in words("names", "vague"):
        return (Name.PASSWORD if word == "secret" else Name.KEY) if is_qualified or is_constant else Name.VAGUE
    if word == "key" and (is_qualified or is_constant):
        return Name.KEY if is_qualified else Name.VAGUE
    return Name.WEAK if word in words("names", "weak") else Name.OTHER
