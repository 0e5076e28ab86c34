"""A command whose help is whole at any width, and names no Python type."""

import sys
from typing import Any

from typer.core import TyperCommand


class Command(TyperCommand):
    def get_short_help_str(self, limit: int = 0) -> str:
        """The whole first sentence. The list of commands wraps it."""
        return super().get_short_help_str(sys.maxsize)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if not (record := parameter.get_help_record(ctx)):
                continue
            name, description = record
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((name.partition(" <")[0], description))
            else:
                sections["Options"].append((name, description))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
