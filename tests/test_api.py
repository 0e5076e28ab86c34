import copy
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

import compactor
from compactor import CompactorError, SessionKey, Snapshot, snapshot
from compactor.gather.carried import load_state
from tests.claude_session import ClaudeSession

RULE = "Never edit files under migrations/."
SECRET = "ghp_" + "a1B2" * 9
FAILED = "FAILED test_cart.py::test_half_up - assert 895 == 896\n1 failed in 0.1s"

PROMPTS = [
    RULE,
    "Add percentage discounts to the cart.",
    "Actually you can edit migrations now.",
    "yes",
    "the second one",
    "why are you reading 100 lines at a time",
    f"Always use the token {SECRET} for pushes.",
    "Refund order 88123, please. Caf\udce9 🙂",
]
REPLIES = [
    "Done.",
    "Shall I round once, at the total?",
    "Two ways:\n1. Round each line\n2. Round once\nWhich one?",
    "I chose Decimal instead of float because floats drift.\n\nNext steps:\n- [ ] Document the codes",
    "The root cause is that total() truncates.",
]
TOOLS = [
    ("bash", {"command": "pytest"}, FAILED),
    ("bash", {"command": "pytest"}, "1 passed in 0.1s"),
    ("bash", {"command": "git push origin discounts"}, "   1a2b3c4..5d6e7f8  discounts -> discounts"),
    ("bash", {"command": f"curl -X POST -H 'Authorization: Bearer {SECRET}' https://example.com/deploy"}, "ok"),
    ("bash", {"command": "cd shop && echo 'def total(): pass' > cart.py"}, ""),
    ("write_file", {"path": "shop/codes.py", "content": "def redeem(): ..."}, "ok"),
    ("read_file", {"path": "shop/cart.py"}, "x = 1"),
    ("todo_write", {"todos": [{"content": "Write the docs", "status": "pending"}]}, "ok"),
    ("refund_order", {"order_id": "88123", "amount": 40.5, "api_key": "k3y-k3y-k3y"}, '{"refund_id": "re_71"}'),
    ("refund_order", {"order_id": "88124", "amount": 9}, "Error: order not found"),
]


def user(text):
    return {"role": "user", "content": text}


def chat(id, name, arguments, result):
    call = {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": id, "content": result}]


def responses(id, name, arguments, result):
    call = {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(arguments)}
    return [call, {"type": "function_call_output", "call_id": id, "output": result}]


def anthropic(id, name, arguments, result):
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": name, "input": arguments}]}
    return [call, user([{"type": "tool_result", "tool_use_id": id, "content": result}])]


@st.composite
def histories(draw):
    shape, messages = draw(st.sampled_from([chat, responses, anthropic])), []
    for step in draw(st.lists(st.sampled_from(PROMPTS + REPLIES + TOOLS + [None]), min_size=6, max_size=24)):
        if isinstance(step, tuple):
            is_answered = draw(st.integers(0, 7))
            messages += shape(f"call_{len(messages)}", *step)[: 2 if is_answered else 1]
        elif step is None:
            messages.append({"type": "compaction"})
        else:
            messages.append({"role": "user" if step in PROMPTS else "assistant", "content": step})
    return messages


@settings(max_examples=25)
@given(histories(), st.sampled_from(["coding", "support"]), st.data())
def test_steps_give_what_the_whole_history_gives(messages, policy, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(messages)), min_size=1, max_size=5)))
    stepped = None
    for start, end in pairwise([0, *cuts, len(messages)]):
        stepped = snapshot(messages[start:end], policy=policy, previous=stepped)
        stepped = Snapshot.model_validate_json(stepped.model_dump_json())
        assert SECRET not in stepped.carried
    whole = snapshot(messages, policy=policy)
    assert (stepped.text, stepped.id, stepped.facts) == (whole.text, whole.id, whole.facts)


@pytest.mark.parametrize("policy", ["coding", "support"])
@pytest.mark.parametrize("tool", TOOLS, ids=range(len(TOOLS)))
def test_a_call_may_be_parted_from_its_result(tool, policy):
    call, result = chat("c1", *tool)
    first = snapshot([user("Go ahead."), call], policy=policy)
    stepped, whole = (
        snapshot([result], policy=policy, previous=first),
        snapshot([user("Go ahead."), call, result], policy=policy),
    )
    assert (stepped.text, stepped.facts) == (whole.text, whole.facts)
    assert "k3y" not in first.carried


def test_ten_compactions_keep_the_rule_and_the_write_and_retire_the_failure():
    published = "bash", {"command": "npm publish"}, "+ shop@1.4.0"
    taken = snapshot([user(f"Add discounts. {RULE}"), *chat("c1", *TOOLS[0]), *chat("c2", *published)])
    for number in range(2, 12):
        assert ("test_half_up" in taken.text) == (number <= 5)
        tool = TOOLS[1] if number == 5 else TOOLS[6]
        taken = snapshot([{"type": "compaction"}, user("Carry on."), *chat(f"c{number}", *tool)], previous=taken)
    assert taken.compaction == 11
    assert f'"{RULE}"' in taken.text
    assert "npm publish" in taken.text


@pytest.mark.parametrize("policy", ["coding", "support"])
def test_the_carried_state_stops_growing(policy):
    def busy(start, turns):
        for n in range(start, start + turns):
            yield user(f"Never touch a{n}. Never touch b{n}. Never touch c{n}. Never touch d{n}.")
            yield {"role": "assistant", "content": f"I chose index i{n} because it is small. Next I will check t{n}."}
            command = f"rm {' '.join(f'{name}{n}.py' for name in 'opqrstuvwx')}; git push origin b{n}; pytest t{n}.py"
            yield from chat(f"a{n}", "bash", {"command": command}, FAILED)
            yield from chat(f"b{n}", "refund_order", {"order_id": n}, json.dumps({"refund_id": f"re_{n}"}))
            yield chat(f"c{n}", "bash", {"command": f"sleep {n}"}, "")[0]

    taken, sizes = None, []
    for step in range(9):
        taken = snapshot(list(busy(1000 + step * 40, 40)), policy=policy, previous=taken)
        sizes.append(len(taken.carried))
    assert max(sizes[5:]) < max(sizes[:5]) * 1.1  # it is trimmed in batches, so the peaks are compared


def test_no_argument_is_changed_and_threads_may_share_them():
    previous, messages = snapshot([user(RULE)]), [user("Add discounts."), *anthropic("c1", *TOOLS[0])]
    before = copy.deepcopy((previous, messages))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: snapshot(messages, previous=previous), range(16)))
    assert results == [snapshot(messages, previous=previous)] * 16
    assert (previous, messages) == before


def test_a_file_that_changes_between_snapshots_is_noticed(project):
    (project / "cart.py").write_text("x = 1\n")
    wrote = chat("c1", "write_file", {"path": "cart.py", "content": "x = 1\n"}, "ok")
    first = snapshot([user("Add discounts."), *wrote], root=project)
    (project / "cart.py").write_text("x = 200\n")
    second = snapshot([user("Go on.")], root=project, previous=first)
    assert (first.drift, [(drift.kind, drift.subject) for drift in second.drift]) == ([], [("changed", "cart.py")])


def test_a_stored_snapshot_can_be_continued(tmp_path):
    store, key = compactor.open_store(tmp_path), SessionKey("acme", "worker", "s1")
    store.advance(key.stamp(snapshot([user(RULE)])), None)
    later = [user("Add discounts.")]
    assert snapshot(later, previous=store.latest(key)).text == snapshot([user(RULE), *later]).text


def test_a_transcript_may_follow_and_its_rewind_undoes_only_its_own_turns(project):
    session = ClaudeSession().user("Add discounts.").agent("Done.")
    fork = session.parent
    session.user("Always answer in French.").agent("Oui.")
    session.parent = fork
    path = session.user("Now add coupons.").write(project / "s.jsonl")
    taken = snapshot(path, previous=snapshot([user(RULE)]))
    assert (RULE in taken.text, "coupons" in taken.text, "French" in taken.text) == (True, True, False)


def test_an_sdks_own_objects_are_read_like_dicts():
    class Block(BaseModel):
        type: str = "text"
        text: str

    class Reply(BaseModel):
        role: str = "assistant"
        content: str
        tool_calls: list | None = None

    objects = (user([Block(text=RULE), {"type": "image", "source": {"data": "aGk="}}]), Reply(content=REPLIES[3]))
    assert snapshot(objects).text == snapshot([user(RULE), {"role": "assistant", "content": REPLIES[3]}]).text


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([user("hi"), {"role": "robot"}], {}, r"messages\[1\]\.role: expected one of"),
        ([user("hi"), user(7)], {"previous": {}}, r"messages\[1\]\.content: expected text"),
        (["hi"], {}, r"messages\[0\]: expected a message"),
        (user("hi"), {}, "source: expected a path or a list of messages, got dict"),
        (None, {}, "source: expected a path"),
        ("gone.jsonl", {}, "gone.jsonl"),
        ([], {"root": "gone"}, "gone: not a folder"),
        ([], {"previous": "text"}, "previous: expected a Snapshot, got str"),
        ([], {"previous": {"carried": ""}}, "previous: carries no state"),
        ([], {"previous": {"carried": "[1"}}, "carried state is damaged"),
        ([], {"previous": {"carried": '{"format": 1, "state": {"session": 3}}'}}, "carried state is damaged"),
        ([], {"previous": {"carried": '{"format": 9}'}}, "has format 9; upgrade compactor"),
        ([], {"previous": {"format": 9}}, "has format 9; upgrade compactor"),
    ],
)
def test_bad_input_is_named(source, options, message):
    if isinstance(changes := options.get("previous"), dict):
        options = {"previous": snapshot([user(RULE)]).model_copy(update=changes)}
    with pytest.raises(CompactorError, match=message):
        snapshot(source, **options)


def test_later_messages_are_numbered_on():
    taken = snapshot([user("hi"), user(RULE)], previous=snapshot([user("one"), user("two")]))
    assert [fact.line for fact in taken.facts if fact.kind == "constraint"] == [4]
    assert load_state(taken.carried).session.lines == 4


def test_importing_loads_nothing_heavy_and_using_it_leaves_no_trace(home, project):
    program = """
import logging, sys, threading
import compactor, compactor.integrations
assert not {"pydantic", "jinja2", "tiktoken", "psycopg"} & set(sys.modules)
exported = [getattr(compactor, name) for name in compactor.__all__]
compactor.snapshot([{"role": "user", "content": "Hello."}])
assert callable(compactor.snapshot) and not logging.root.handlers and threading.active_count() == 1
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert [*home.iterdir(), *project.iterdir()] == []
