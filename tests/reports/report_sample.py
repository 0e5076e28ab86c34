"""A session written for the report's tests and its picture: python -m tests.reports.report_sample"""

from pathlib import Path
from tempfile import TemporaryDirectory

from compactor.hosts import READERS
from compactor.policy.load import DEFAULT, load_policy
from compactor.reports.session_page.page import session_page
from compactor.testing import Conversation
from compactor.transcript.transcript import Transcript
from tests.reports.browser import chromium

PICTURE = Path(__file__).parents[2] / "docs" / "report.png"
OLD_RULE = "Never edit files under migrations/, the DBA owns them."


def sample_session():
    chat = Conversation().user(OLD_RULE).agent("Understood.")
    chat.user("Always keep money in integer cents.").agent("I will.")
    chat.user("Add percentage discounts to the cart.").edit("shop/cart.py")
    chat.shell("pytest", "FAILED tests/test_cart.py::test_discount - assert 1349 == 1350", exit_code=1)
    chat.compaction(
        f"The user said: {OLD_RULE} Always keep money in integer cents.\n"
        "Task: add percentage discounts to the cart. Changed shop/cart.py. In pytest, test_discount fails."
    )
    chat.user("Don't add a dependency without asking me first.").agent("Noted.")
    chat.user("Fix the failing discount test.").edit("shop/rounding.py")
    chat.shell("pytest", "12 passed in 0.41s")
    chat.compaction(
        "Task: add percentage discounts to the cart. Fix the failing discount test.\n"
        "Changed shop/cart.py and shop/rounding.py; pytest: 12 passed.\n"
        "Money is handled as cents. Don't add a dependency without asking me first."
    )
    chat.user("Now show the discount on the invoice.").edit("shop/invoice.py")
    chat.shell("pytest", "FAILED tests/test_invoice.py::test_total - KeyError: 'discount'", exit_code=1)
    chat.compaction("Now show the discount on the invoice. Changed shop/invoice.py. pytest: test_total has a KeyError.")
    return chat.agent("The invoice needs the discount passed in.").edit("shop/invoice.py")


def take_picture():
    transcript = Transcript(sample_session().records, READERS, "discounts.jsonl")
    with TemporaryDirectory() as home, chromium(home) as browser:
        page = browser.new_page(viewport={"width": 1080, "height": 1400}, offline=True)
        page.set_content(session_page(transcript, load_policy(DEFAULT)))
        grid = page.locator("#facts .grid").bounding_box()
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": 1080, "height": grid["y"] + grid["height"] + 6})


if __name__ == "__main__":
    take_picture()
