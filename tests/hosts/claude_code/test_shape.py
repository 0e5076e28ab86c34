import inspect
import re

import pytest

from compactor.hosts.claude_code import reader, tools
from compactor.hosts.claude_code.shape import Entry, Message, ResultDetails
from tests.claude_session import ClaudeSession
from tests.transcript.sessions import endings, jsonl, read, said


@pytest.mark.parametrize(("variable", "shape"), [("record", Entry), ("details", ResultDetails), ("message", Message)])
def test_the_shape_names_the_fields_that_are_read_and_no_others(variable, shape):
    source = inspect.getsource(reader) + inspect.getsource(tools)
    uses = re.findall(rf'\b{variable}(?:\.get\(|\[)"(\w+)"|"(\w+)" (?:not )?in {variable}\b', source)
    only_for_detection = {"leafUuid"}
    assert {got or tested for got, tested in uses} - only_for_detection == set(shape.__annotations__)


@pytest.mark.parametrize("odd", [{"toolUseResult": None}, {"toolUseResult": 7}, {"data": []}, {"data": {"message": 1}}])
def test_a_record_of_another_shape_is_still_read(odd):
    session = ClaudeSession().user("One.").tool("Bash", {"command": "ls"}, "a.py", **odd).user("Two.", **odd)
    events = read(jsonl(session.records))
    assert (said(events), endings(events)) == (["One.", "Two."], [("ok", None, "a.py")])


def test_an_older_versions_subagent_is_read_from_progress_records():
    child, session = ClaudeSession().bash("pytest", "1 failed", 1), ClaudeSession().user("Delegate.")
    for record in child.records:
        session.add("progress", data={"type": "agent_progress", "message": record})
    assert endings(read(jsonl(session.records))) == [("error", 1, "1 failed")]
