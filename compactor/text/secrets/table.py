"""Reading `data/secrets.toml`. Each pattern is compiled only when some text needs it."""

import re
from functools import cache

from compactor.core.tables import load_table


@cache
def words(section: str, name: str) -> frozenset[str]:
    return frozenset(load_table("secrets")[section][name].split())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"<<(\w+)>>", lambda reference: _part(reference[1]), pattern))


def _part(name: str) -> str:
    table = load_table("secrets")
    return "|".join(table["tokens"].values()) if name == "token" else str(table["parts"][name])
