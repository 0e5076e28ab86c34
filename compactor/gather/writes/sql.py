"""The statements of an SQL script that destroy data or change a schema."""

import re

_NOT_CODE = r"'[^']*'|--[^\n]*|/\*.*?\*/"
_NAME = r"""[\w."`]{1,80}"""
_DESTRUCTIVE = (
    rf"(?:^|;)\s*(?:((?:drop|alter)\s+(?:table|database|schema|index|(?:materialized\s+)?view|type|role|user))"
    rf"(?:\s+concurrently)?(?:\s+if\s+exists)?|(truncate)(?:\s+table)?|(delete\s+from)|(update))\s+({_NAME})"
)
_LONGEST = 20_000


def destructive_statements(script: str) -> list[str]:
    """Each as its verb and table alone, since its values may be private. A script that rolls back has none."""
    code = re.sub(_NOT_CODE, " ", script[:_LONGEST], flags=re.DOTALL)
    if re.search(r"(?i)\brollback\b", code):
        return []
    found = re.findall(_DESTRUCTIVE, code, re.IGNORECASE)
    return list(dict.fromkeys(f"{' '.join(''.join(verb).upper().split())} {name}" for *verb, name in found))
