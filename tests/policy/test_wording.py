import pytest

from compactor.testing import Conversation

CHAT = Conversation().user("Never edit files under migrations/.").agent("Noted.").user("Add discounts to the cart.")


def test_a_title_can_be_changed(write):
    assert "\n## House rules\n" in CHAT.snapshot(write('extends = "coding"\ntitles.constraint = "House rules"')).text


def test_a_template_file_is_found_from_the_policy_that_names_it(write):
    template = (
        "{% for kind, group in facts | groupby('kind') %}\n{{ kind | upper }} {{ '=' * 3 }}\n"
        "{% for fact in group[:5] if fact.owner == 'user' %}\n{{ loop.index }}. {{ fact.text }}\n"
        "{% endfor %}\n{% endfor %}"
    )
    write(template, "team/page.j2")
    write('extends = "coding"\ntemplate_file = "page.j2"', "team/base.toml")
    snapshot = CHAT.snapshot(write('extends = "../team/base.toml"'))
    assert "CONSTRAINT ===\n1. Never edit files under migrations/.\nGOAL ===\n" in snapshot.text
    assert not snapshot.broken


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ sectons }}", "line 1: unknown variable 'sectons'; did you mean 'sections'?"),
        ("{% if false %}\n{{ facts[0].txet }}{% endif %}", "line 2: unknown field 'txet'; did you mean 'text'?"),
        ("{{ facts | selectattr('knd') | list }}", "did you mean 'kind'?"),
        ("{{ facts | lenght }}", "did you mean 'length'?"),
        ("{% for fact in facts %}{{ fact.title }}{% endfor %}", "no attribute 'title'"),
        ("{% for fact in facts %}", "Unexpected end of template"),
    ],
)
def test_check_catches_a_faulty_template(write, cli, template, expected):
    write(f"extends = \"coding\"\ntemplate = '''{template}'''")
    result = cli("policy", "check")
    assert result.returncode == 2 and "policy.toml: template: " in result.stderr and expected in result.stderr


def test_a_template_cannot_show_a_failed_write_as_done(write):
    policy = write('extends = "support"\ntemplate = "{% for fact in facts %}Done: {{ fact.text }}{% endfor %}"')
    assert "failed, not done: refund" in Conversation().tool("refund", {}, "Error: no").snapshot(policy).text


def test_a_policy_masks_its_own_secrets(write):
    policy = write('extends = "coding"\nredact = [{ id = "a", pattern = \'badge (?P<secret>\\d+)\' }]')
    snapshot = Conversation().user("Look up badge 55012 for me.").snapshot(policy)
    assert "badge [redacted]" in snapshot.text and "55012" not in snapshot.model_dump_json()


def test_limits_are_off_until_set_and_then_say_to_stop(write):
    chat = Conversation().user("Fix the tests.")
    for _ in range(3):
        chat.shell("pytest", "FAILED tests/test_a.py::test_b - assert 1 == 2\n1 failed in 0.1s", 1).compaction()
    assert not chat.snapshot().alerts
    assert not chat.snapshot(write('extends = "coding"\nlimits = { repeats = 4, compactions = 4 }')).alerts
    snapshot = chat.snapshot(write('extends = "coding"\nlimits = { repeats = 3, compactions = 3 }'))
    repeats, compactions = snapshot.alerts
    assert "3 times running" in repeats and "compaction 4" in compactions
    assert snapshot.text.count("Stop and ask a person.") == 2
