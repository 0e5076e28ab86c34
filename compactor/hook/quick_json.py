"""JSON for hooks that run on every request. Importing `json` costs nearly as much as starting Python."""

from _json import encode_basestring_ascii, make_scanner


class _Defaults:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(raw: bytes) -> object:
    """None if it is not JSON."""
    text = raw.decode("utf-8", "replace").lstrip("\ufeff \t\r\n")  # PowerShell pipes a BOM
    try:
        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
    except Exception:  # what the scanner raises differs with the Python, and with whether `json` is loaded
        return None
    return None if text[end:].strip() else value


def dumps(value: object) -> str:
    """ASCII only, since some hosts decode a reply in chunks. Takes tables, lists, strings and integers."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return encode_basestring_ascii(value) if isinstance(value, str) else str(value)
