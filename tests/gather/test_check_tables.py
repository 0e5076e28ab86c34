"""A row's patterns are compiled only when an output needs them, so a mistake in one could lie unseen."""

import re

import pytest

from compactor.gather.checks.layouts import LAYOUTS
from compactor.gather.checks.tools import tool_table

TABLE = tool_table()
NAMES = [tool.name for tool in TABLE.tools]


@pytest.mark.parametrize("tool", [*TABLE.tools, TABLE.hook, TABLE.merge, TABLE.ci], ids=lambda tool: tool.name)
def test_a_row_is_sound(tool):
    for pattern in (*tool.failed, *tool.passed, *tool.fault, *tool.error):
        re.compile(pattern)
    assert all(re.compile(pattern).groups for pattern in tool.test), "`test` needs a group for the name"
    assert tool.cues or not (tool.failed or tool.passed or tool.test or tool.fault), "no pattern is tried without cues"
    assert {tool.prepare, tool.explain} <= {"", *LAYOUTS}
    assert set(tool.same_tests_as) <= set(NAMES)


def test_names_are_unique():
    assert len(set(NAMES)) == len(NAMES)
