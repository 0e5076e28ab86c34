"""The tools that are understood, by language. To add one, add a row; docs/checks.md says how."""

from compactor.gather.checks.tool import Tool
from compactor.gather.checks.tools import compiled, javascript, other, python

TOOLS: tuple[Tool, ...] = (*python.TOOLS, *javascript.TOOLS, *compiled.TOOLS, *other.TOOLS)
