"""The loop's snapshot is a message that the caller's provider takes."""

import json

import pytest

from compactor.core.marker import OPENING
from compactor.integrations import CompactorLoop

RULE = "Never refund to a different card."
TALK = [("user", f"Refund order 88121. {RULE}"), ("assistant", "Done."), ("user", "When will it arrive?")]

SHAPES = {
    "openai": lambda role, text: {"role": role, "content": text},
    "bedrock": lambda role, text: {"role": role, "content": [{"text": text}]},
    "gemini": lambda role, text: {"role": role.replace("assistant", "model"), "parts": [{"text": text}]},
    "vercel": lambda role, text: {"id": "compactor", "role": role, "parts": [{"type": "text", "text": text}]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_one_snapshot_stands_in_the_callers_shape(shape, tmp_path):
    make = SHAPES[shape]
    messages = [make(*said) for said in TALK]
    loop = CompactorLoop("t7", store=tmp_path)
    sent = loop.prepare(messages, messages[-1:])
    assert RULE in loop.snapshot.text
    assert sent == [make("user", loop.snapshot.text), messages[-1]]

    sent += [make("assistant", "On Monday."), make("user", "Thanks.")]
    assert loop.prepare(sent) == sent
    again = loop.prepare(sent, [sent[0], sent[-1]])
    assert json.dumps(again).count(OPENING) == 1

    worker = CompactorLoop("t7", store=tmp_path)
    assert worker.prepare([]) == [make("user", worker.snapshot.text)]


@pytest.mark.external
@pytest.mark.filterwarnings("ignore")  # LangChain's own, about `load`
@pytest.mark.parametrize("form", ["objects", "to_dict", "dumpd", "model_dump"])
def test_langchain_reads_the_snapshot_back(form):
    pytest.importorskip("langchain_core")
    from langchain_core.load import dumpd, load
    from langchain_core.messages import HumanMessage, convert_to_messages, messages_from_dict, messages_to_dict

    save, restore = {
        "objects": (list, list),
        "to_dict": (messages_to_dict, messages_from_dict),
        "dumpd": (dumpd, load),
        "model_dump": (lambda messages: [one.model_dump() for one in messages], convert_to_messages),
    }[form]
    messages = save(convert_to_messages(TALK))
    loop = CompactorLoop()
    sent = loop.prepare(messages, messages[-1:])
    assert RULE in loop.snapshot.text
    assert restore(sent) == [HumanMessage(loop.snapshot.text), HumanMessage(TALK[-1][1])]
    assert loop.prepare(sent) == sent
