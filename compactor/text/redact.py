"""Secrets become `[redacted]`. Shapes are matched, never entropy, so hashes, UUIDs and paths stay."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from compactor.text.strings import cut, head, one_line, printable

MASK = "[redacted]"

_TOKENS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|ptt)-[\w.-]{20,}",  # GitLab
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}",  # model providers
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}",  # Stripe
    r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}",  # Slack
    r"AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"(?:npm|hf|gsk|r8|shpat|shpss|sbp|lin_api|dop_v1)_[A-Za-z0-9]{30,}",
    r"pypi-Ag[\w-]{30,}|dckr_pat_[\w-]{20,}|xai-[A-Za-z0-9]{30,}|hv[sb]\.[\w-]{24,}|dapi[a-f0-9]{32}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",  # JWT
)
_TOKEN = "|".join(_TOKENS)
# An escape such as `\n`, `%3D` or `[32m` ends in a letter, but what follows it is a new word.
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%\w\w)|(?<=\\x\w\w)|(?<=\\u\w{4})|(?<=[\d\[]m))"
_LONG_WORD = re.compile(rb" [^ ]{15,}")  # no token is shorter
_WORDS_APART = re.sub(rb"[^\w.\x80-\xff-]", b" ", bytes(range(256)))  # for `translate`
_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|secret(?:_key_base)?|token|credential"
    r"|(?:api|access|account|private|secret|signing|encryption|master)[_ -]?key)"
)
_SECRET_KEY = rf"(?i)(?:{_SECRET_NAME}|(?:password|secret|credential|api_?key)s)$"  # `max_tokens` is a count
_NAME_AND_SIGN = r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret(?:_key_base)?|token|credential|key)\W{0,5}?(?:[:=]|is)"
_VALUE = r"""(?P<secret>(?<=")[^"\n]{4,400}(?=")|(?<=')[^'\n]{4,400}(?=')|[^\s"'`,;&\\]{4,})"""
_SIGNS_IN = "(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf)"  # elsewhere `-p` is a profile or a port
_OPTIONS = r"(?: [^\s-]\S{0,200})?(?: -\S{1,200}(?: [^\s-]\S{0,200})?){0,8}?"  # after a host, if any
_ARGUMENT = r"""["']?(?P<secret>(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')|[^\s"']+)"""
_ASKS_FOR_SECRET = (
    r"(?i)\W*(?:(?:can|could) you )?(?:please )?(?:what(?: is|['’]s)|enter|provide|paste) (?:the|your) "
    rf"(?:[\w-]{{1,30}} ){{0,2}}{_SECRET_NAME}(?: (?:for|of|on|to) |\s*(?:[?:.(]|$))"
)
_PLACEHOLDER = r"\$[{(]|\$[A-Z_a-z]+\W*$|[<{\[]|%\w*[%s(]|\*+$"
_CODE = rf"{_PLACEHOLDER}|\(|\.{{0,2}}/[a-z]+/|~/|[\w.]+[(\[]|[a-zA-Z_]+(?:\.[a-zA-Z_]+)+\W*$|[A-Z]+_[A-Z_]+\W*$"


def _always(match: re.Match[str]) -> bool:
    return True


def _has_token(text: str) -> bool:
    long_words = _LONG_WORD.findall(f" {text}".encode(errors="replace").translate(_WORDS_APART))
    return bool(long_words and re.search(_TOKEN, b"".join(long_words).decode()))


def _is_literal(match: re.Match[str]) -> bool:
    return not re.match(_PLACEHOLDER, match["secret"])


def _is_assigned_secret(match: re.Match[str]) -> bool:
    """Tells `token = "f3a9…"` from `token: string` and from "the token is expired"."""
    value = match["secret"].rstrip(".)]}?!:")
    if re.match(_CODE, value):
        return False
    is_password = match["name"].lower().startswith(("pass", "pwd"))
    in_quotes = match.string[match.start("secret") - 1] in "\"'"
    is_named_plainly = is_password or (match["name"].lower() != "token" and len(value) >= 8 and " " not in value)
    if (is_named_plainly and in_quotes) or (match["sign"] == "=" and (is_password or match["name"].isupper())):
        return value.lower() not in ("none", "null", "true", "false", "password")
    mixed = any(c.isdigit() for c in value) and (is_password or any(c.isalpha() for c in value))
    return " " not in value and ((mixed and len(value) >= (6 if is_password else 8)) or len(value) >= 32)


class _Shape(NamedTuple):
    clues: str  # words of which one must occur; they spare most text the search
    pattern: str  # its group `secret` is masked
    is_secret: Callable[[re.Match[str]], bool] = _always
    may_occur: Callable[[str], object] = bool  # a second, quick look, where the clues are too common


_SHAPES = (
    _Shape(
        "-----begin", r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|\Z))"
    ),
    _Shape("", rf"{_WORD_START}(?P<secret>{_TOKEN})", may_occur=_has_token),
    _Shape("whsec_", rf"{_WORD_START}(?P<secret>whsec_[A-Za-z0-9+/=]{{16,}})"),  # Stripe's, which has slashes
    _Shape("://", r"://[^\s:/@]{0,200}:(?P<secret>[^\s/]{1,200})@", _is_literal),
    _Shape("://", r"://(?P<secret>[\w-]{24,200})@"),
    _Shape("sig= signature=", r"(?i)[?&][\w-]{0,10}sig(?:nature)?=(?P<secret>[\w%+/=-]{16,})"),
    _Shape("hooks", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)"),
    _Shape(
        "bearer",
        rf"(?i)(?:\b|{_WORD_START})bearer(?: +|%20|\+)"
        r"(?P<secret>(?=[\w.~+/-]{0,40}\d)[\w.~+/=-]{12,}|[\w.~+/=-]{24,})",
    ),
    _Shape("authorization", r"(?i)authorization\W{1,6}(?:basic|token) +(?P<secret>[\w+/=.-]{8,})"),
    _Shape("curl", r"\s(?:-u|--user)[ =][\"']?[^\s:]{1,100}:(?P<secret>[^\s\"']+)", _is_literal),
    _Shape("mysql", rf"mysql\w{{0,9}}(?: [^\n|;&]{{0,200}}?)? -p{_ARGUMENT}", _is_literal),
    _Shape("login", rf"\b{_SIGNS_IN} login{_OPTIONS} -p[ =]?{_ARGUMENT}", _is_literal),
    _Shape("redis-cli", rf"redis-cli{_OPTIONS} -a {_ARGUMENT}", _is_literal),
    _Shape("sshpass", rf"sshpass -p ?{_ARGUMENT}", _is_literal),
    _Shape("--pass", rf"--passw(?:or)?d +[\"']?(?!-|flag|option){_VALUE}", _is_literal),
    _Shape("--", rf"(?i)--(?:[a-z]{{1,20}}-)?{_SECRET_NAME} +[\"']?(?!-)(?=\S{{0,40}}\d){_VALUE}", _is_literal),
    _Shape(
        "pass pwd secret token credential key",
        rf"(?i)(?P<name>{_SECRET_NAME}|(?<=_)(?:pass|pwd))\\?[\"']?"
        rf"(?P<sign> {{0,3}}(?::=|=>|=|:(?!:)) {{0,3}}| is:? )\\?[\"'`]?{_VALUE}",
        _is_assigned_secret,
        lambda text: re.search(_NAME_AND_SIGN, text.lower()),
    ),
)
_CLUES = [(clue, shape) for shape in _SHAPES for clue in shape.clues.split(" ")]


@lru_cache(maxsize=1)  # several gatherers redact one message in turn
def redact(text: str) -> str:
    lowered = text.lower()
    for shape in {shape: None for clue, shape in _CLUES if clue in lowered}:
        if shape.may_occur(text):
            text = _mask(text, shape)
    return text


def masked_answer(question: str, answer: str) -> str:
    """A password has no shape. Given alone, only the question shows what it is."""
    is_one_word = len(answer) >= 6 and len(answer.split(maxsplit=1)) == 1
    return MASK if is_one_word and re.match(_ASKS_FOR_SECRET, question[:500]) else answer


def _mask(text: str, shape: _Shape) -> str:
    def masked(match: re.Match[str]) -> str:
        if not shape.is_secret(match):
            return match[0]
        return text[match.start() : match.start("secret")] + MASK + text[match.end("secret") : match.end()]

    return re.sub(shape.pattern, masked, text)


class Redactor:
    """The built-in redaction, then a policy's own. Nothing can switch the first off."""

    def __init__(self, extra: Sequence[Callable[[str], str]] = ()) -> None:
        self._extra = extra

    def __call__(self, text: str) -> str:
        text = redact(printable(text))
        for mask in self._extra:
            text = mask(text)
        return text

    def keep(self, text: str, limit: int) -> str:
        """Raw text as it may be retained: redacted first, then on one line and cut."""
        start = head(text, limit * 4 + 2000)
        return cut(one_line(self(start)) + ("" if len(start) == len(text) else " …"), limit)

    def values(self, data: Any, name: str = "") -> Any:
        """JSON data with every string redacted, and all that stands under a key such as `password` masked."""
        is_secret = re.search(_SECRET_KEY, name)
        if isinstance(data, dict):
            return {self(str(key)): self.values(value, name if is_secret else str(key)) for key, value in data.items()}
        if isinstance(data, list):
            return [self.values(value, name) for value in data]
        if is_secret and data and not isinstance(data, bool):
            return MASK
        return self(data) if isinstance(data, str) else data
