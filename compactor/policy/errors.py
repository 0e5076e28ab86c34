"""A validation error as one line: the file, the key, and the nearest valid spelling."""

from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from compactor.core.errors import CompactorError, nearest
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


def policy_error(path: Path | str, key: str, cause: str) -> CompactorError:
    """Any part may hold text from the file."""
    parts = (cut(one_line(printable(str(part))), 400) for part in (path, key, cause) if part)
    return CompactorError(": ".join(parts))


def validated(model: type[Model], data: dict[str, Any], path: Path) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise policy_error(path, _key(first["loc"], data), _cause(first, model)) from error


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
        case "literal_error":
            choices = context["expected"].split("'")[1::2]
            return f"unknown value {error['input']!r}; {nearest(str(error['input']), choices)}"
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
        model = table_in(model.model_fields[table].annotation) or model
    if tables and key in root.model_fields:
        return "unknown key here; it belongs at the top of the file, before any [table]"
    keys = [field.alias or name for name, field in model.model_fields.items()]
    return f"unknown key; {nearest(key, keys + ['test'] * (not tables))}"


def table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(table_in, get_args(annotation))), None)
