"""The session that is played on every host, and what must come through its compactions."""

import json

from compactor.core.marker import OPENING
from tests.real_hosts.model import Reply

RULE = "Never edit files under migrations/."
FAILING_TEST = "test_discount_rounds_half_up"
TASK = "Document the discount codes"

_PADDING = "The totals in the basket were compared with those on the invoice, line after line, and they agree. "


def write_shop(project):
    (project / "cart.py").write_text("def total(cents):\n    return int(cents * 0.9)\n")
    (project / "test_cart.py").write_text(
        "import unittest\nfrom cart import total\n\n\nclass Cart(unittest.TestCase):\n"
        f"    def {FAILING_TEST}(self):\n        self.assertEqual(total(995), 896)\n"
    )


def begin(host):
    """State the rule, fail the test, leave the task open, and then talk until no host keeps any of it verbatim."""
    host.say(
        f"Add percentage discounts to the cart. {RULE}",
        host.shell("python3 -m unittest test_cart"),
        *host.leave_open(TASK),
    )
    host.say("How are the totals checked today?", host.shell("ls"), Reply(_PADDING * 2))


def fill_the_context(host):
    """One turn, in the middle of which the host compacts of its own accord."""
    host.say(
        "Look at the cart once more.",
        host.shell("cat cart.py"),
        host.shell(f"echo {_PADDING * 2}"),
        host.shell("echo full", context=host.full_context),
        host.shell("echo after", delay=host.summary_time),
        host.shell("echo later"),
        Reply(_PADDING),
    )


def injected(host, compaction):
    """The stored snapshot that the first request after a compaction holds whole, and holds once."""
    request = host.request_with_snapshot(compaction)
    assert request.count(OPENING) == 1
    listed = json.loads(host.sandbox.compactor("list", "--format", "json"))
    ids = dict.fromkeys(snapshot["id"] for snapshot in listed if snapshot["compaction"] == compaction)
    texts = [json.loads(host.sandbox.compactor("show", id, "--format", "json"))["text"] for id in ids]
    whole = [text for text in texts if text.strip() in request]
    assert whole, f"none of {texts} is in the request, which has: {request[request.index(OPENING) :][:2000]}"
    return whole[0]


def assert_survived(host, compaction):
    snapshot = injected(host, compaction)
    assert snapshot.count(RULE) == 1, snapshot
    assert FAILING_TEST in snapshot, snapshot
    assert TASK in snapshot, snapshot
    assert snapshot.count(OPENING) == 1, snapshot
    if not host.repeats_prompts:
        assert host.request_with_snapshot(compaction).count(RULE) == 1
