import re
from inspect import getsource

import pytest

from compactor.hosts.claude_code import queue, reader, tools
from compactor.hosts.claude_code.fields import Fields, Message, ToolDetails
from tests.claude_session import ClaudeSession
from tests.reading.sessions import jsonl, read


@pytest.mark.parametrize(
    ("variable", "declared"), [("(?:record|holder)", Fields), ("details", ToolDetails), ("message", Message)]
)
def test_every_field_that_is_looked_up_is_declared(variable, declared):
    source = "".join(map(getsource, (reader, tools, queue)))
    found = re.findall(rf'\b{variable}(?:\.get\(|\[)"(\w+)"|"(\w+)" in {variable}\b', source)
    used = {first or second for first, second in found} - {"leafUuid"}  # it only tells the format
    assert used
    assert used <= set(declared.__annotations__)


@pytest.mark.parametrize("odd", [{}, {"toolUseResult": 7}, {"data": []}, {"message": "text"}, {"usage": float("nan")}])
def test_a_file_gives_the_same_events_as_its_records_whole(odd):
    session = ClaudeSession().user("Add tides.")
    session.tool("Write", {"file_path": "a.py"}, toolUseResult={"type": "create", "filePath": "a.py", "content": "x"})
    session.tool("AskUserQuestion", {}, toolUseResult={"questions": [], "answers": {"Which port?": "Brest"}})
    session.records[-1] |= odd
    assert read(jsonl(session.records)) == read(session.records)
