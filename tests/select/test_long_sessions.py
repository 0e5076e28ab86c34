from compactor.testing import Conversation
from tests.shown import shown

AREAS = ["billing", "search", "profile", "upload", "export", "login", "alerts", "themes", "backup", "metrics"]
PARTS = [
    "header",
    "filter",
    "button",
    "cache",
    "query",
    "layout",
    "parser",
    "footer",
    "badge",
    "dialog",
    "toggle",
    "grid",
]


def go_on(chat, compactions):
    for number in range(compactions):
        area = f"{AREAS[number % 10]}{number // 10 or ''}"
        for part in PARTS:
            chat.user(f"Rework the {part} of the {area} screen.").edit(f"{area}/{part}.py")
            chat.agent(f"The {area} {part} is reworked.")
        chat.compaction()
    return chat


def test_after_ten_compactions_the_rule_stands_and_the_rest_has_aged_out():
    chat = Conversation().user("Add a wishlist to the shop. Never edit files under migrations/.").edit("wishlist.py")
    chat.tool("TodoWrite", {"todos": [{"content": "Share the wishlist", "status": "pending"}]}).agent("Added.")
    chat.user("switch to main and delete the stale branches").agent("Deleted.")
    chat.user("Keep batches under 50 rows.").agent("Yes.").user("Actually keep batches under 200 rows.").agent("Yes.")
    snapshot = go_on(chat, 10).snapshot()
    assert shown(snapshot, "constraint") == [
        "Never edit files under migrations/.",
        "Actually keep batches under 200 rows.",
    ]
    assert not any(words in snapshot.text for words in ("wishlist", "stale branches", "50 rows"))


def test_a_resolved_complaint_and_fragments_are_not_shown():
    chat = Conversation().user("Add a wishlist to the shop.").agent("Added.")
    for message in ("the wishlist test is still failing", "try again", "all there", "commit and push"):
        chat.user(message).edit("wishlist.py").agent("Done.")
    text = chat.user("Now add a share button to the product page.").snapshot().text
    assert not any(words in text for words in ("still failing", "try again", "all there", "commit and push"))


def test_a_request_that_was_taken_back_is_not_shown():
    chat = Conversation().user("Add a wishlist to the shop.").agent("Added.")
    for message in ("The wishlist tables should go into the orders schema.", "actually revert that", *["ok"] * 8):
        chat.user(message).agent("Done.")
    text = chat.user("Now write a Dockerfile for staging.").snapshot().text
    assert "orders schema" not in text


def test_what_is_carried_stops_growing():
    short, long = (len(go_on(Conversation(), compactions).snapshot().carried) for compactions in (60, 120))
    assert long < 1.3 * short
