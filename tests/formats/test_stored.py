"""What earlier versions stored still opens."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from compactor import SessionKey, open_store, snapshot
from compactor.core.errors import CompactorError
from compactor.core.snapshot import FORMAT
from compactor.gather import carried
from compactor.project.forgotten import list_path
from compactor.store.toml_format import read_snapshot
from compactor.testing import Conversation, SnapshotExtension
from tests.formats.make_carried import RULE, STORIES
from tests.stores import postgres_url, sql, stamped

HERE = Path(__file__).parent
KEY = SessionKey("acme", "worker", "s1")
# Of the release's own snapshot. Wording and ranking may change around these.
LASTING = {
    "coding": [
        RULE, "rename the columns", "my eyes glaze over at tables", "all totals match the invoices", "SQLite",
        "Percentage discounts", "open a pull request", "test_half_up", "KeyError: 'sku'", "Document the codes",
        "2. Round once, at the total", "I chose Decimal", "create_issue 412", "gh pr create → #7",
        "git push origin discounts", "generated/ (about 610 files)", "shop/cart.py", "npm run dev", "discounts",
    ],
    "support": ["88123 arrived broken", "re_71 for 88123", '"Yes, go ahead."', "cancel_order 88124",
                '"Yes, cancel it."'],
}  # fmt: skip


def assert_is_the_fixture(stored):
    assert RULE in stored.text
    assert (stored.id, stored.created_at.year, stored.invariants[0].status) == ("3f9a1c2b4d5e", 2026, "held")
    assert [fact.evidence and fact.evidence.record_id for fact in stored.facts] == [None, "re_71"]


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_snapshot_file(format):
    assert_is_the_fixture(read_snapshot(HERE / f"snapshot-{format}.toml"))


def test_the_layout_of_the_file_store(tmp_path):
    folder = tmp_path / "67dcedd2315ed64cf96b146e" / "0a4418f1b51d44bae55ffa40"
    folder.mkdir(parents=True)
    shutil.copy(HERE / "snapshot-1.toml", folder / "1-1767225600000000-4102444800-3f9a1c2b4d5e.toml")
    assert_is_the_fixture(open_store(tmp_path).latest(KEY))


@pytest.mark.external
@pytest.mark.parametrize("path", sorted(HERE.glob("postgres-*.sql")), ids=lambda path: path.name)
def test_a_database(path):
    with postgres_url() as url:
        sql(url, path.read_text())
        store = open_store(url)
        assert_is_the_fixture(stored := store.latest(KEY))
        store.advance(stamped("next"), stored)
        assert [found.id for found in store.find("acme")] == ["next", stored.id]


@pytest.mark.parametrize("policy", STORIES)
def test_carried_state_of_the_first_format_still_shows_what_lasts(policy):
    previous = stamped(carried=(HERE / f"carried-1-{policy}.json").read_text())
    text = snapshot(STORIES[policy]()[1], policy=policy, previous=previous, budget="8kb").text
    released = (HERE / f"carried-1-{policy}.txt").read_text()
    assert "squash" not in text  # it was withdrawn
    assert [words for words in LASTING[policy] if words not in released or words not in text] == []


def test_the_carried_schema_changes_only_on_purpose(snapshot):
    """A new field needs a default. Any other change to a released format needs a new number and a migration."""
    records = msgspec.json.schema(carried.Carried)["$defs"]
    fields = [f"{name}: {' '.join(record['properties'])}" for name, record in sorted(records.items())]
    assert "\n".join([f"format {carried.FORMAT}", *fields]) == snapshot(extension_class=SnapshotExtension)


def test_newer_carried_state_is_refused():
    with pytest.raises(CompactorError, match=f"format {carried.FORMAT + 1}; upgrade"):
        snapshot([], previous=stamped(carried=json.dumps({"format": carried.FORMAT + 1})))


def test_a_newer_list_of_forgotten_facts_is_named_and_left_alone(cli, project):
    transcript, path = Conversation().user(RULE).write("chat.jsonl"), list_path(project)
    path.parent.mkdir(parents=True)
    path.write_text("format = 2\n")
    taken = snapshot(transcript, root=project)
    assert RULE in taken.text
    assert f"{path}: has format 2" in taken.warnings[0]
    assert f"{path}: has format 2" in cli("forget", taken.facts[0].id, "--from", transcript).stderr
    assert path.read_text() == "format = 2\n"
