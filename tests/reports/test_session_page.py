import re
import stat
from html.parser import HTMLParser

import pytest

from compactor.testing import Conversation
from tests.reports.browser import chromium, find_chromium
from tests.reports.report_sample import OLD_RULE, sample_session

MARKUP = "</summary><script>document.title = 1</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(cli, project):
    def write(chat, *options):
        result = cli("report", chat.write("chat.jsonl"), "--out", "report.html", *options)
        assert result.returncode == 0, result.stderr
        return project / "report.html"

    return write


def marks(path, text):
    row = next(row for row in path.read_text(encoding="utf-8").split("<tr id=") if f">{text}</span>" in row)
    return re.findall(r'aria-label="([^"]*)"', row.partition("</tr>")[0])


def test_the_grid_says_who_kept_a_fact_at_each_compaction(report):
    assert marks(report(sample_session()), OLD_RULE) == [
        "Compaction 1: summary kept, snapshot kept",
        "Compaction 2: summary lost, snapshot kept",
        "Compaction 3: summary lost, snapshot kept",
        "Now: snapshot kept",
    ]


def test_a_tight_budget_shows_what_it_dropped_and_broke(report):
    path = report(sample_session(), "--budget", 40)
    assert "Compaction 3: summary lost, snapshot dropped" in marks(path, "shop/cart.py")
    assert re.search(r"(?s)rules-survive.{,2000}?>broken<", path.read_text(encoding="utf-8"))


def test_the_tiers_and_the_frame_add_up_to_the_snapshots_size(report):
    chat = Conversation().user(OLD_RULE).edit("cart.py")
    text = Tags(report(chat, "--budget", "2kb").read_text(encoding="utf-8")).text
    size, *parts = map(int, re.search(r"(\d+) bytes tier 1: (\d+) · tier 2: (\d+) · frame: (\d+)", text).groups())
    assert size == sum(parts) == chat.snapshot(budget="2kb").size.bytes
    assert parts[1] == len("- cart.py\n") and "No compaction yet" in text


def test_text_stays_text_and_secrets_stay_out(report, project):
    (project / "p.toml").write_text('extends = "coding"\n[[redact]]\nid = "mrn"\npattern = "MRN-[0-9]+"')
    chat = Conversation().user(f"Never print {MARKUP} anywhere. My key is {TOKEN} and I am MRN-4417.")
    path = report(chat.edit('a"><b>.py').compaction(f"{MARKUP} {TOKEN} MRN-4417"), "--policy", "p.toml")
    source = path.read_text(encoding="utf-8")
    page = Tags(source)
    assert MARKUP in page.text and TOKEN not in source and "MRN-4417" not in source
    assert not {tag for tag, _ in page.found} & {"script", "img", "link", "iframe"}
    assert all(attributes["href"].startswith("#") for _, attributes in page.found if "href" in attributes)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(("out", "expected"), [("chat.jsonl", "ends in .html"), ("no/such.html", "cannot write")])
def test_a_bad_destination(cli, out, expected):
    before = sample_session().write("chat.jsonl").read_bytes()
    result = cli("report", "chat.jsonl", "--out", out)
    assert result.returncode == 2 and expected in result.stderr
    with open("chat.jsonl", "rb") as transcript:
        assert transcript.read() == before


@pytest.fixture
def browser(home):
    pytest.importorskip("playwright")
    if not find_chromium():
        pytest.skip("needs Chromium on the PATH")
    with chromium(home) as running:
        yield running


@pytest.mark.external
def test_in_a_browser(browser, report):
    chat = sample_session().user(f"Never print {MARKUP} or {'unbroken' * 30} anywhere.")
    for _ in range(12):
        chat.compaction("Carried on.")
    address, backgrounds = report(chat).as_uri(), set()
    for scheme, width in (("light", 1100), ("dark", 1100), ("light", 360)):
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, offline=True)
        requests, messages = [], []
        page.on("request", lambda request, seen=requests: seen.append(request.url))
        page.on("console", lambda message, seen=messages: seen.append(message.text))
        page.goto(address)
        for place in ("#facts tbody", "#snapshot-15 .text"):
            fact = page.locator(f"{place} details", has_text=OLD_RULE).first
            assert not fact.locator(".about").is_visible()
            fact.locator("summary").click()
            assert re.search(r"(?s)Line 1 of the transcript.*shown in full", fact.locator(".about").inner_text())
        assert MARKUP in page.locator("#facts").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (requests, messages) == ([address], [])
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2

    shapes = page.locator("#facts .legend span:not(.marks) > i").evaluate_all(
        """marks => marks.map(getComputedStyle).map(style =>
            [style.borderRadius, style.backgroundColor == style.color, style.backgroundImage.split("(")[0]].join())"""
    )
    assert len(set(shapes)) == len(shapes) == 7, "the marks must differ without their colours"
