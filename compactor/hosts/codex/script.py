"""The tool calls in a script that Codex CLI's model wrote, found without running its JavaScript."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from compactor.core.events import ToolCall
from compactor.transcript.tools import describe_call

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?|[\w$]+|\S""", re.S
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_MOST_CALLS = 64
_DEEPEST = 8


def script_calls(line: int, source: str) -> list[ToolCall]:
    """Each `tools.NAME(…)`, with the arguments that are literals or constants that hold one."""
    return [describe_call(line, "", name, arguments) for name, arguments in islice(_calls(source), _MOST_CALLS)]


def _calls(source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    tokens = [token for token in reversed(_TOKEN.findall(source)) if not token.startswith(("//", "/*"))]
    constants: dict[str, Any] = {}
    while len(tokens) > 3:
        token = tokens.pop()
        if token in ("const", "let", "var") and tokens[-2] == "=" and tokens[-3][0] in "\"'`{[":
            name, _ = tokens.pop(), tokens.pop()
            constants[name] = _value(tokens, constants, _DEEPEST)
        elif token == "tools" and tokens[-1] == "." and tokens[-3] == "(":
            _, name, _ = tokens.pop(), tokens.pop(), tokens.pop()
            given = _value(tokens, constants, _DEEPEST)
            yield name, given if isinstance(given, dict) else {"input": given}


def _value(tokens: list[str], constants: dict[str, Any], depth: int) -> Any:
    """Take one literal off the stack. Whatever would have to be computed is None."""
    if not tokens or tokens[-1] in ("tools", ")", "]", "}"):
        return None
    token = tokens.pop()
    if token in "{[" and depth:
        return _container(tokens, constants, depth - 1, token == "{")
    if token[0] in "\"'`":
        return _ESCAPE.sub(_unescaped, token[1:-1])
    return json.loads(token) if re.fullmatch(r"0|[1-9][0-9]{0,14}|true|false", token) else constants.get(token)


def _container(tokens: list[str], constants: dict[str, Any], depth: int, is_object: bool) -> Any:
    items: list[tuple[str, Any]] = []
    while tokens and tokens[-1] not in (")", "]", "}"):
        key = tokens[-1].strip("\"'")
        if is_object and tokens[-2:-1] == [":"]:
            del tokens[-2:]
        items.append((key, _value(tokens, constants, depth)))
        if tokens[-1:] == [","]:
            tokens.pop()
        elif tokens[-1:] not in (["]"], ["}"]):
            items.pop()  # part of an expression
            break
    if tokens[-1:] == ["}" if is_object else "]"]:
        tokens.pop()
    return dict(items) if is_object else [value for _, value in items]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _CONTROLS.get(escape[1], escape[1])
