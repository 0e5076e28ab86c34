"""What is known about test runners, compilers and linters. data/check_tools.toml explains each field."""

from functools import cache
from typing import Any

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.gather.records import Sort

Strings = tuple[str, ...]


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    sort: Sort
    language: str = ""
    commands: Strings = ()
    takes_goals: Strings = ()
    fixed_by: Strings = ()
    same_tests_as: Strings = ()
    compiles: bool = False
    is_end_to_end: bool = False

    cues: Strings = ()
    failed: Strings = ()
    passed: Strings = ()
    passes_in_parts: bool = False
    test: Strings = ()
    test_needs_summary: bool = False
    fault: Strings = ()
    error: Strings = ()
    prepare: str = ""
    explain: str = ""

    takes_names: bool = False
    subcommands: Strings = ()
    filters: Strings = ()
    excludes: Strings = ()
    switches: Strings = ()
    includes: Strings = ()
    valued: Strings = ()
    never: Strings = ()
    manifest: Strings = ()


class Languages(Struct, forbid_unknown_fields=True):
    compiled: Strings
    by_package: Strings


class ToolTable(Struct):
    languages: Languages
    tools: list[Tool]
    hook: Tool
    merge: Tool
    ci: Tool


NO_TOOL = Tool("", "all")


@cache
def tool_table() -> ToolTable:
    table = load_table("check_tools")
    return convert(_expanded(table, table["shared"]), ToolTable)


def tool_named(name: str) -> Tool:
    """A name that has no row, such as a script's, gets `NO_TOOL`."""
    return next((tool for tool in tool_table().tools if tool.name == name), NO_TOOL)


def _expanded(value: Any, shared: dict[str, list[str]]) -> Any:
    """With each "@name" in a list replaced by the shared items of that name."""
    if isinstance(value, dict):
        return {key: _expanded(item, shared) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    items: list[Any] = []
    for item in value:
        items += shared[item[1:]] if isinstance(item, str) and item.startswith("@") else [_expanded(item, shared)]
    return items
