"""Writes carried state for the migration tests: PYTHON -m tests.formats.make_carried

It uses the public API alone, so PYTHON can be that of any release. A released format's files are never written again.
Beside the state goes the snapshot that this release made of it once the waiting calls had ended.
"""

import json
from pathlib import Path

from compactor import snapshot
from tests.claude_session import ClaudeSession

RULE = "Never edit files under migrations/."
PLAN = """# Percentage discounts
## Context
Finance wants discounts on the whole cart.
## Steps
1. Round the total once
2. Show the saving on the receipt
## Decisions
- Amounts stay in integer cents
"""
FAILURE = "FAILED tests/test_cart.py::test_half_up - assert 895 == 896\n1 failed in 1s"


def coding():
    """Something for every gatherer, and a waiting call with every sort of effect."""
    session = ClaudeSession(branch="discounts").user(f"Add percentage discounts to the cart. {RULE}")
    session.user("Do not:\n- rename the columns\n- add a dependency").user("Always squash commits.")
    session.user("Scratch that.").user("my eyes glaze over at tables").user("We decided on SQLite for the cache.")
    session.compact('Standing instructions:\n- "my eyes glaze over"')
    for _ in range(40):
        session.agent("Done.").user("continue")
    session.bash("touch " + " ".join(f"generated/f{number}.py" for number in range(610)))
    session.attachment("goal_status", condition="all totals match the invoices")
    session.tool("TodoWrite", {"todos": [{"content": "Document the codes", "status": "pending"}]})
    session.tool("ExitPlanMode", {"plan": PLAN}, "User has approved your plan.", toolUseResult={"plan": PLAN})
    session.agent("Two ways:\n\n1. Round each line\n2. Round once, at the total\n\nWhich?").user("2")
    session.edit("shop/cart.py", "def total(): ...").tool("Read", {"file_path": "/srv/shop/shop/tax.py"})
    session.tool("Skill", {"skill": "review"})
    session.bash("ruff check", "shop/cart.py:1:1: F401 unused\nFound 1 error.", 1)
    session.bash("ruff check", "All checks passed!").bash("pytest | tee run.log", FAILURE)
    session.agent("I chose Decimal instead of float because floats drift.")
    session.user("Create an issue for the rounding bug, and open a pull request.")
    session.tool("mcp__tracker__create_issue", {"title": "Rounding"}, '{"number": 412}')
    session.bash("gh pr create --title Discounts", "https://example.com/shop/pull/7")
    session.bash("python seed.py", "Traceback (most recent call last):\nKeyError: 'sku'", 1)
    session.tool("Bash", {"command": "npm run dev"}, "Command running in background with ID: job1")
    session.call("Edit", {"file_path": "/srv/shop/shop/receipt.py", "old_string": "", "new_string": "x"})
    session.call("TodoWrite", {"todos": []}).call("Skill", {"skill": "ship"}).call("ExitPlanMode", {"plan": PLAN})
    session.call("Bash", {"command": "git push origin discounts"})
    before = list(session.records)
    result = "   1a2b3c4..5d6e7f8  discounts -> discounts"
    session.user([{"type": "tool_result", "tool_use_id": session.call_id, "content": result}])
    return before, session.records[len(before) :]


def support():
    """A policy's own kinds, and an approval that is spent after the state was stored."""
    session = ClaudeSession().user("My order 88123 arrived broken. My email is kim@example.com.")
    session.tool("get_order", {"order_id": "88123"}, '{"order_id": "88123", "status": "delivered"}')
    session.agent("Shall I refund order 88123?").user("Yes, go ahead.")
    session.tool("refund_order", {"order_id": "88123"}, '{"refund_id": "re_71"}')
    session.agent("Refunded. Shall I cancel order 88124 too?").user("Yes, cancel it.")
    before = list(session.records)
    session.tool("cancel_order", {"order_id": "88124"}, '{"status": "cancelled"}').user("Thanks.")
    return before, session.records[len(before) :]


STORIES = {"coding": coding, "support": support}

if __name__ == "__main__":
    for policy, story in STORIES.items():
        before, after = story()
        first = snapshot(before, policy=policy)
        path = Path(__file__).with_name(f"carried-{json.loads(first.carried)['format']}-{policy}.json")
        path.write_text(first.carried + "\n")
        path.with_suffix(".txt").write_text(snapshot(after, policy=policy, previous=first, budget="8kb").text + "\n")
