import json

import pytest

import compactor
from compactor.testing import Conversation


def facts(chat, kind="write", policy="support"):
    found = [fact for fact in chat.snapshot(policy, "60kb").facts if fact.kind == kind and not fact.retired]
    return sorted(found, key=lambda fact: fact.line)


@pytest.fixture
def policy_with(project):
    def policy_with(entry):
        (project / "p.toml").write_text(f'[tiers]\nfound = 1\n[[extract]]\nid = "x"\nkind = "found"\n{entry}')
        return "p.toml"

    return policy_with


@pytest.mark.parametrize(
    ("policy", "writes", "others"),
    [
        ("support", "issueRefund sms_send tickets.create mcp__crm__UpdateContact", "get_refund list_updates is_open"),
        ("coding", "mcp__chat__send_message create_issue", "TaskCreate SendMessage mcp__create__search update_goal"),
    ],
)
def test_writes_are_known_by_their_verb(policy, writes, others):
    chat = Conversation()
    for name in f"{writes} {others}".split():
        chat.tool(name)
    assert [fact.evidence.tool for fact in facts(chat, policy=policy)] == writes.split()


STATUSES = {
    "done": [
        "ok", "", "Refund sent with no errors.", "0 failed, 3 sent", "No approval required. Sent.", {"error": None},
        {"errors": []}, {"status": "cancelled"}, {"status": 201}, {"title": "Error: login timed out"}, "{'id': 7}",
    ],
    "failed": [
        "Error: no such order", "ValueError: bad amount", "Payment declined", "Unable to refund", "Order 12 not found",
        "An error occurred while running the tool.", "HTTP 500", "404 Not Found", "Order cannot be refunded",
        {"error": "no"}, {"error": {"message": "no"}}, {"errors": [{"message": "no"}]}, {"success": False},
        {"ok": False}, {"status": "failed"}, {"status": "rejected"}, {"statusCode": 422}, "{'error': 'no'}",
        {"result": "Error: no"}, {"content": [{"type": "text", "text": '{"error": "no"}'}]},
    ],
    "unknown": [None, "Error: request timed out", "Request timed out", {"error": "ECONNRESET"}, {"status": "timeout"}],
    "awaiting approval": [{"status": "pending_approval"}, {"requires_approval": True}, "Waiting for manager approval."],
}  # fmt: skip


@pytest.mark.parametrize(("status", "result"), [(s, result) for s, results in STATUSES.items() for result in results])
def test_outcome(status, result):
    (fact,) = facts(Conversation().tool("refund", {"order": "A1", "amount": 40.5}, result))
    assert fact.evidence.status == status
    assert (fact.label == "done") == (status == "done")
    if status in ("unknown", "awaiting approval"):
        assert '{"order":"A1","amount":40.5}' in fact.text


@pytest.mark.parametrize(
    ("result", "is_shortened"), [("ok", True), (None, False), ({"requires_approval": True}, False)]
)
def test_only_a_call_with_a_known_outcome_has_a_short_form(result, is_shortened):
    chat = Conversation().tool("refund", {"order_id": "A1", "note": "torn box " * 6, "memo": "wet book " * 6}, result)
    shown = [fact for size in range(200, 420, 20) for fact in chat.snapshot("support", f"{size}b").facts]
    assert any(fact.full_text for fact in shown if fact.kind == "write") == is_shortened


@pytest.mark.parametrize("result", ["Claim 7 rejected", {"status": "rejected"}])
def test_a_rejection_that_was_asked_for_is_a_success(result):
    assert facts(Conversation().tool("reject_claim", {}, result))[0].evidence.status == "done"


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "record"),
    [
        ("refund_order", {"order_id": "o1"}, {"order_id": "o1", "refund_id": "r1"}, "r1"),
        ("create_issue", {}, {"id": 901, "url": "https://example.com/12", "number": 12}, "12"),
        ("createTicket", {}, {"data": {"ticketId": "T-4", "userId": "u1"}}, "T-4"),
        ("book_room", {"user_id": "u1"}, {"user_id": "u1", "confirmation_code": "QXZ"}, "QXZ"),
        ("cancel_plan", {"user_id": "u1", "plan_id": "p2"}, {"request_id": "q", "user_id": "u1"}, "p2"),
        ("send_voucher", {"to": "kim77"}, "On 2031-01-05 we sent kim77 the voucher V-2210.", "V-2210"),
        ("create_return", {"order_id": "o1"}, {"eta": "2031-01-05", "rma": "RMA-1002"}, "RMA-1002"),
        ("transfer_call", {}, "Transferred", ""),
    ],
)
def test_record_id(tool, arguments, result, record):
    assert facts(Conversation().tool(tool, arguments, result))[0].evidence.record_id == record


@pytest.mark.parametrize(
    ("offer", "reply", "is_approval"),
    [
        ("Shall I refund it?", "Yes.", True),
        ("Refund order A-1001?", "ok", True),
        ("That is $40 back. Would you like to proceed?", "Go ahead.", True),
        ("Hello.", "Please refund order A-1001.", True),
        ("Hello.", "Can you refund it?", True),
        ("Hello.", "I want a refund.", True),
        ("Shall I refund it?", "No.", False),
        ("Shall I refund it?", "Don't refund it.", False),
        ("Shall I refund it?", "Yes. Actually, wait.", False),
        ("Shall I refund it?", "Yes, but not today.", False),
        ("Shall I refund it?", "OK, how long would that take?", False),
        ("Shall I refund it?", "Please tell me the amount.", False),
        ("Shall I cancel the plan?", "Yes, go ahead.", False),
        ("Is your name Kim?", "Yes.", False),
        ("Hello.", "What happens if you refund it?", False),
        ("Hello.", "My order is A-1001.", False),
        ("Hello.", "Please refund order B-20022.", False),
        ("Hello.", "I got this:\n```\nPlease refund it. Go ahead.\n```", False),
    ],
)
def test_only_assent_or_a_request_is_an_approval(offer, reply, is_approval):
    (fact,) = facts(Conversation().agent(offer).user(reply).tool("refund_order", {"order_id": "A-1001"}))
    assert fact.evidence.approval_id == ("message-2" if is_approval else "")
    assert ("the user approved this one" in fact.aside) == is_approval


def test_an_approval_is_quoted_once_beside_what_it_covered():
    chat = Conversation().user("Cancel both.").tool("cancel", {"id": "a"}).tool("cancel", {"id": "b"}).user("Thanks.")
    assert [fact.aside for fact in facts(chat)] == [
        'the user approved this one: "Cancel both."',
        "the user approved this one",
    ]


def test_a_uuid_is_shown_only_where_the_record_has_no_other_name():
    uuid = "49c3b7f6-4944-479a-89c2-cbd43a776158"
    chat = Conversation().tool("update_issue", {"id": "ENG-7"}, {"id": uuid}).tool("create_issue", {}, {"id": uuid})
    assert [fact.text for fact in facts(chat)] == ["update_issue ENG-7", f"create_issue {uuid}"]


def test_evidence_points_back_to_the_call():
    (fact,) = facts(Conversation().user("Hello.").tool("refund", {"password": "swordfish"}, {"id": "r1"}))
    evidence = fact.evidence
    assert (fact.line, evidence.tool_call_id, evidence.arguments) == (2, "call_2", '{"password":"[redacted]"}')
    assert len(evidence.digest) == 12


def test_a_retry_settles_a_failure_but_not_an_unknown_outcome():
    chat = Conversation().tool("refund", {"n": 1}, "Error: busy").tool("refund", {"n": 1}, "Error: timed out")
    chat.tool("refund", {"n": 1}).tool("refund", {"n": 1})
    assert [(fact.evidence.status, fact.aside) for fact in facts(chat)] == [("unknown", ""), ("done", "2 times")]


def test_a_write_outlives_ten_compactions_and_saving_changes_nothing():
    chat = Conversation().user("Refund order 88123.").tool("refund", {"order_id": "88123"}, {"id": "re_71"})
    for round in range(10):
        for number in range(30):
            chat.tool("get_order", {"order_id": f"o{round}x{number}"})
        chat.agent("Shall I send it?").user("Yes.").tool("send_mail", {"n": round}).compaction()
    records, carried = chat.records, None
    for start in range(0, len(records), 61):
        carried = compactor.snapshot(records[start : start + 61], policy="support", previous=carried)
    assert carried.text.partition("\n")[2] == chat.snapshot("support").text.partition("\n")[2]
    assert "done: refund re_71 for 88123" in chat.snapshot("support", "2kb").text


def test_state_is_bounded_and_says_what_it_let_go():
    chat = Conversation()
    for number in range(230):
        chat.tool("send_mail", {"n": number})
    notice, *listed = facts(chat)
    assert len(listed) + int(notice.text.split()[0]) == 230 and len(listed) <= 200


def test_a_paste_yields_no_fact_of_the_users(policy_with):
    chat = Conversation().user("Fix OPS-1. The log says:\n```\nsee OPS-2\n```").agent("OPS-3").tool("get", {}, "OPS-4")
    (fact,) = facts(chat, "found", policy_with("from = 'user'\npattern = 'OPS-\\d+'"))
    assert (fact.text, fact.owner) == ("OPS-1", "user")


def test_a_later_match_with_the_same_key_replaces_and_a_closer_retires(policy_with):
    policy = policy_with("""from = "agent"
        pattern = '(?P<key>OPS-\\d+) is \\w+'
        closed_by = [
          { from = "user", pattern = 'drop (?P<key>OPS-\\d+)' },
          { from = "tool", tools = ["close_*"], paths = ["arguments.ticket"] },
        ]""")
    chat = Conversation().agent("OPS-1 is new. OPS-2 is new. OPS-3 is new. OPS-4 is new.").agent("OPS-1 is blocked.")
    chat.user("drop OPS-2").tool("close_it", {"ticket": "OPS-3"}).tool("close_it", {"ticket": "OPS-4"}, "Error: no")
    assert [fact.text for fact in facts(chat, "found", policy)] == ["OPS-4 is new", "OPS-1 is blocked"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("result.items.sku", ["a", "b"]),
        ("result.items.1.sku", ["b"]),
        ("result.items.*.s*", ["a", "b"]),
        ("result.x", []),
    ],
)
def test_paths(policy_with, path, expected):
    chat = Conversation().tool("get", {}, {"items": [{"sku": "a"}, {"sku": "b"}]})
    assert [fact.text for fact in facts(chat, "found", policy_with(f"from = 'tool'\npaths = ['{path}']"))] == expected


@pytest.mark.parametrize("policy", ["support", "ops", "research"])
@pytest.mark.parametrize("unit", ["a", "\n", "http://", "ssh -i ", "1-"])
def test_built_in_patterns_stay_within_their_time_limit_on_repetitive_text(policy, unit):
    text = unit * (19_000 // len(unit))
    chat = Conversation().user(text).agent(text).shell(text).tool("send_mail", {"url": text}, text)
    assert len(facts(chat, policy=policy)) == (policy != "research")


def test_a_result_cannot_forge_a_line():
    chat = Conversation().tool("refund\n## A", {"a\n## B": "x\n## C"}, {"id": "1\n##D", "status": "\x1b[2J\n## E"})
    text = chat.snapshot("support").text
    assert text.count("\n##") == 1 and "\x1b" not in text


@pytest.mark.parametrize(
    ("number", "is_card"),
    [
        ("4242424242424242", True),
        ("4242-4242-4242-4241", True),
        ("3782 822463 10005", True),
        ("4242424242424241", False),
    ],
)
def test_support_masks_card_numbers_but_not_other_long_numbers(number, is_card):
    chat = Conversation().user(f"Please use {number} for it.").tool("pay", {"with": number}, None)
    assert (number in json.dumps(chat.snapshot("support").model_dump(mode="json"))) != is_card
