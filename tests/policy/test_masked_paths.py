"""A value under a redact path is masked wherever it occurs."""

import pytest

from compactor import snapshot
from compactor.testing import Conversation
from compactor.text.known_values import KnownValues

PATHS = ["arguments.patient_name", "arguments.age", "result.people.chart"]
POLICY = {"extends": "support", "redact": [{"id": "patient", "paths": PATHS}]}
PRIVATE = ("zoë", "zoe", "okafor", "7654321")


def visit():
    return (
        Conversation()
        .user("Please book a visit for Zoë Okafor next week. Never call ZOE OKAFOR at work.")
        .agent("I will email Zoë Okafor. Shall I book it?")
        .user("Yes.")
        .tool("find_people", {"query": "zoe_okafor"}, {"people": [{"chart": n} for n in range(7654260, 7654322)]})
        .tool("create_visit", {"patientName": "Zoë Okafor", "age": 61}, '{"id": "v_7", "for": "Zo\\u00eb Okafor"}')
        .tool("send_letter", {"chart_number": 7654321, "text": "Dear\nZoë Okafor"}, None)
        .agent("Booked for Zoë Okafor, chart 7654321, in room 61.")
    )


def leaks(text):
    return [word for word in PRIVATE if word in text.lower()]


@pytest.mark.parametrize("size", [1, 3, 100])
def test_it_is_neither_shown_nor_carried(size):
    records, taken = visit().records, None
    for start in range(0, len(records), size):
        taken = snapshot(records[start : start + size], policy=POLICY, previous=taken)
    assert not leaks(taken.model_dump_json())
    assert "create_visit v_7 patientName=[redacted] age=[redacted]" in taken.text
    assert "visit for [redacted] next week" in taken.text and "in room 61" in taken.text


def test_what_every_gatherer_kept_earlier_is_masked():
    policy = POLICY | {"extends": "coding"}
    earlier = (
        Conversation()
        .user("Fix the record of Zoë Okafor.")
        .edit("zoe_okafor.py", "def zoe_okafor(): ...")
        .shell("git switch -c zoe-okafor && git commit -am 'Zoë Okafor'", "[zoe-okafor abc1234] Zoë Okafor")
        .shell("gh pr create --title 'Zoë Okafor'", "https://example.com/acme/shop/pull/7")
        .shell("pytest -k zoe_okafor", "FAILED t.py::test_zoe_okafor - no Zoë Okafor\n1 failed in 1s", 1)
        .tool("TodoWrite", {"todos": [{"content": "Call Zoë Okafor", "status": "pending"}]})
        .tool("Bash", {"command": "./import zoe_okafor.csv"}, None)
        .snapshot(policy)
    )
    call = Conversation().tool("look_up", {"patient_name": "Zoë Okafor"})
    assert leaks(earlier.text)
    assert not leaks(snapshot(call.records, policy=policy, previous=earlier).model_dump_json())


def test_recall_and_the_handoff(cli, write, project):
    write(f'extends = "support"\nredact = [{{ id = "patient", paths = {PATHS} }}]')
    transcript = visit().write(project.parent / "chat.jsonl")
    found = "".join(cli("recall", transcript, word).stdout for word in ("visit", "v_7", "chart_number", "age"))
    assert "[redacted]" in found and not leaks(found) and 'age: "61"' not in found
    assert not cli("recall", transcript, "Okafor").stdout
    assert cli("handoff", transcript).returncode == 0
    handoff = (project / ".compactor/handoff.toml").read_text(encoding="utf-8")
    assert "[redacted]" in handoff and not leaks(handoff)


def test_a_look_back_masks_what_was_learnt_later(cli, write, project):
    write(f'extends = "support"\nredact = [{{ id = "patient", paths = {PATHS} }}]')
    chat = Conversation().user("Please book a visit for Zoë Okafor.").compaction("Zoë Okafor needs a visit.")
    transcript = chat.tool("create_visit", {"patient_name": "Zoë Okafor"}).write("chat.jsonl")
    cli("report", transcript, "--out", "page.html")
    page = (project / "page.html").read_text(encoding="utf-8")
    for text in (
        page,
        cli("snapshot", transcript, "--at", 1).stdout,
        cli("audit", transcript, "--format", "json").stdout,
    ):
        assert "[redacted]" in text and not leaks(text)


def test_a_masked_value_can_be_a_key():
    def entry(kind, tool):
        return {"id": kind, "kind": kind, "from": "tool", "tools": [tool], "key": ["arguments.patient_name"]}

    policy = POLICY | {
        "extract": [entry("consent", "ask"), entry("scan", "scan")],
        "invariant": [{"id": "consented", "kind": "scan", "requires": "consent"}],
    }
    for name, is_broken in [("Zoë Okafor", False), ("Imre Vadas", True)]:
        chat = Conversation().user("Scan.").tool("ask", {"patient_name": "Zoë Okafor"})
        *start, result = chat.tool("scan", {"patient_name": name}).records
        assert bool(snapshot([result], policy=policy, previous=snapshot(start, policy=policy)).broken) == is_broken


@pytest.mark.parametrize("value", ["done", "write", "tool", "prompt"])
def test_a_value_that_is_one_of_our_own_words_damages_nothing(value):
    first = (
        Conversation().user("Book it.").tool("create_visit", {"patient_name": value}, {"id": "v_7"}).snapshot(POLICY)
    )
    assert "v_7" in snapshot([], policy=POLICY, previous=first).text


@pytest.mark.parametrize(
    ("value", "text", "masked"),
    [
        ("Ann", "Ann's annual plan, ANN.", "[redacted]'s annual plan, [redacted]."),
        ("123-45-6789", "SSN123456789 or 123 45 6789", "SSN[redacted] or [redacted]"),
        ("4021", "4021 in a4021f and 40215", "[redacted] in a4021f and 40215"),
        ("山田太郎", "患者は山田 太郎です", "患者は[redacted]です"),
        ("José Núñez", "Jose\u0301 Nunez, JoseNunez", "[redacted], [redacted]"),
        ("M", "M is short", "M is short"),
    ],
)
def test_a_known_value_is_found_by_its_fingerprint(value, text, masked):
    known = KnownValues()
    known.learn(value)
    assert KnownValues(known.fingerprints).mask(text) == masked
