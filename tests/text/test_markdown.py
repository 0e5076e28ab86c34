import pytest

from compactor.testing import Conversation
from tests.shown import shown


@pytest.mark.parametrize(
    ("markdown", "tasks"),
    [
        ("Remaining:\n- Rename `__init__.py` in **shop**", ["Rename `__init__.py` in shop"]),
        ("> Remaining:\n> - Handle quoted commas", ["Handle quoted commas"]),
        ("**Remaining**\n4. Handle quoted commas", ["Handle quoted commas"]),
        ("- [x] Parse the header\n- [ ] Handle [quoted commas](https://example.com)", ["Handle quoted commas"]),
        ("~~~\n- [ ] Handle quoted commas\n~~~", []),
        ("````\n```\n- [ ] Handle quoted commas\n```\n````", []),
    ],
)
def test_lists_are_read_as_a_renderer_shows_them(markdown, tasks):
    assert shown(Conversation().user("Write the CSV importer.").agent(markdown).snapshot(), "task") == tasks
