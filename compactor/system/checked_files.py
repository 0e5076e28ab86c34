"""Reading files that people write. A fault is one line: the file, the key, and the nearest valid spelling."""

import os
import re
import tomllib
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from compactor.core.errors import CompactorError, nearest
from compactor.system.files import read_text
from compactor.text.strings import cut, one_line, printable

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "dict_type": "a table",
    "model_type": "a table",
    "list_type": "a list",
    "string_type": "text in quotes",
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "bool_type": "true or false, without quotes",
}
# A word of the parser's error, a sign in the text, and the likely cause.
_TOML_HINTS = (
    ("Invalid", r"(?m)^<{7} ", "it has an unresolved merge conflict"),
    ("Invalid", r"\A\s*```", "take out the ``` lines around it"),
    ("Unescaped", "", "put a pattern in 'single quotes', like any text with a backslash"),
    ("Invalid", "= [“‘]|\xa0", "TOML needs straight quotes and plain spaces"),
)


def file_error(path: Path | str, key: str, cause: str) -> CompactorError:
    """Any part may hold text from the file."""
    parts = (cut(one_line(printable(str(part))), 400) for part in (path, key, cause) if part)
    return CompactorError(": ".join(parts))


def read_bounded(path: Path, largest: int) -> str:
    if os.path.exists(path) and not os.path.isfile(path):
        raise file_error(path, "", "not a regular file")  # reading a pipe would never end
    is_large = os.path.exists(path) and os.path.getsize(path) > largest
    if is_large or len(text := read_text(path)) > largest:  # it may have been gzipped
        raise file_error(path, "", f"larger than {largest:,} bytes")
    return text


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hints = (hint for kind, sign, hint in _TOML_HINTS if kind in str(error) and re.search(sign, text))
        raise file_error(path, "", "; ".join([f"invalid TOML: {error}", *islice(hints, 1)])) from error


def validated(model: type[Model], data: Any, path: Path | str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise file_error(path, _key(first["loc"], data), _cause(first, model)) from error


def _key(location: tuple[int | str, ...], data: Any) -> str:
    """An entry is named by its id, since merging moves it; else by its place, from 1."""
    key = ""
    for step in location:
        if isinstance(step, int) and isinstance(data, list):
            data = data[step]
            key += f"[{data['id'] if isinstance(data, dict) and 'id' in data else step + 1}]"
        elif step != "[key]":
            data = data.get(step) if isinstance(data, dict) else None
            key += f".{step}"
    return key.removeprefix(".")


def _cause(error: ErrorDetails, model: type[BaseModel]) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return _unknown_key(error["loc"], model)
        case "literal_error" if choices := context["expected"].split("'")[1::2]:
            return f"unknown value {error['input']!r}; {nearest(str(error['input']), choices)}"
        case "literal_error" if isinstance(error["input"], str):
            return f"expected {context['expected']}, without quotes"
        case "missing":
            return "is missing"
        case "value_error":
            return str(context["error"])
        case kind if kind in _EXPECTED:
            return f"expected {_EXPECTED[kind]}"
    return error["msg"].removeprefix("Input ")


def _unknown_key(location: tuple[int | str, ...], root: type[BaseModel]) -> str:
    *tables, key = (step for step in location if isinstance(step, str))
    model = root
    for table in tables:
        field = model.model_fields.get(table)
        if field is None or (inner := _table_in(field.annotation)) is None:  # it is one of several kinds of table
            return "unknown key"
        model = inner
    if key in root.model_fields:
        return "unknown key here; it belongs at the top of the file, before any [table]"
    return f"unknown key; {nearest(key, [field.alias or name for name, field in model.model_fields.items()])}"


def _table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
