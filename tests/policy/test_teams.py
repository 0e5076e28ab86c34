"""Policies as teams write them: several files, dicts, mistakes, and those written for the first release."""

from pathlib import Path

import pytest

from compactor import CompactorError, snapshot
from compactor.policy.load import load_policy, may_be_stricter
from compactor.testing import Conversation

HERE = Path(__file__).parent
TEAMS = sorted((HERE / "teams").glob("*.toml"))
RELEASED = sorted((HERE.parent / "formats/policies-1").glob("*.toml"))
CALLS = 'extends = "coding"\ntiers.a = 1\n[[extract]]\nid = "a"\nkind = "a"\nfrom = "tool"\n'
OTHER = '\n[[extract]]\nid = "b"\nkind = "b"\nfrom = "tool"\n[[invariant]]\nid = "i"\nkind = "b"\n'


@pytest.mark.parametrize("path", TEAMS, ids=lambda path: path.stem)
def test_a_teams_policy_passes_and_all_of_it_is_tested(cli, path):
    result = cli("policy", "test", path)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "untested" not in result.stdout


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_copy_of_a_released_policy_still_passes_its_tests(cli, write, path):
    result = cli("policy", "test", write(path.read_text(encoding="utf-8")))
    assert (result.returncode, result.stderr) == (0, ""), result.stdout


def test_what_no_test_exercised_is_reported(cli, write):
    write(
        CALLS + 'tools = ["get_alergies"]\n[[invariant]]\nid = "kept"\nkind = "a"\n'
        '[[test]]\nname = "t"\nmessages = [{ user = "Book it." }, { tool = "get_allergies" }]\nshows = ["Book"]'
    )
    assert cli("policy", "test").stdout.splitlines()[1:-1] == [
        "untested extract[a]: it found nothing in any test; it names 'get_alergies', and a test calls 'get_allergies'",
        "untested invariant[kept]: no test has a fact of the kind 'a'",
    ]


def test_a_closer_that_closed_nothing_is_reported(cli, write):
    write((HERE / "teams/approvals.toml").read_text().replace('["run_migration"]', '["run_migraton"]'))
    assert "untested extract[approvals].closed_by[1]: it closed nothing" in cli("policy", "test").stdout


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('closed_by = [{ from = "tool", key = ["arguments.v"] }]', 'give it key = ["arguments.v"]'),
        (
            'record = "result.id"\nkeep = ["arguments.v"]\nclosed_by = [{ from = "tool", paths = ["arguments.v"] }]',
            'give it key = ["arguments.v"]',
        ),
        ('key = ["result.a", "result.b"]\nclosed_by = [{ from = "tool", key = ["result.a"] }]', "1 of the entry's 2"),
        ('closed_by = [{ from = "tool", makes = "task" }]', "makes 'task'"),
        ('tools = ["get_a"]\nexcept_tools = ["get_*"]', "skips every one"),
        ('tools = ["a|b"]', "list each by itself"),
        ('verbs = ["send_mail"]', "one word"),
        ('verbs = ["send"]\ntools = ["get_a"]', "none of tools"),
        (f'key = ["arguments.v"]{OTHER}requires = "a"', "'b' needs a key"),
        (f'enabled = false{OTHER}requires = "a"', "switched off"),
        (f'{OTHER}requires = "b"', "can have no earlier one"),
        (f"{OTHER}at_most = 1\nat_least = 2", "more than at_most"),
        (f'{OTHER}at_most = 1\nowner = "user"', "from 'user'"),
    ],
)
def test_check_refuses_what_can_never_match_and_a_snapshot_goes_on(cli, write, keys, cause):
    path = write(CALLS + keys)
    result = cli("policy", "check")
    assert result.returncode == 2 and "can never match" in result.stderr and cause in result.stderr
    assert "Book it." in Conversation().user("Book it.").snapshot(path).text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("extends = [1]", "extends: expected a name or a path"),
        (f"{CALLS}{OTHER}never = true", "never: unknown key; expected one of: at_least, at_most"),
        (f'{CALLS}{OTHER}requires = "c"', "invariant[i].requires: unknown kind 'c'"),
        (f'{CALLS}{OTHER}requires = "check"', "cannot count 'check'"),
        (f'{CALLS}where = {{ status = "ok" }}', "a path cannot start with 'status'"),
        (f"{CALLS}where = {{ result.status = [] }}", "expected text, a number"),
        ('redact = [{ id = "a" }]', "redact[a]: expected pattern or paths"),
        ('redact = [{ id = "a", paths = ["result"] }]', "name a value in it"),
    ],
)
def test_a_mistake_is_named(refusal, text, cause):
    assert cause in refusal(text)


def test_a_policy_that_keeps_nothing_says_so():
    assert "keeps nothing" in Conversation().user("Book it.").snapshot({"budget": {"tokens": 500}}).warnings[0]


def test_an_empty_policy_opens_as_it_did_in_the_first_release_and_fails_its_check(cli, write):
    snapshot = Conversation().user("Book it.").snapshot(write("# to do\n"))
    assert "Book it." not in snapshot.text and "keeps nothing" in snapshot.warnings[0]
    assert cli("policy", "check").returncode == 1


def test_later_parents_win_and_a_shared_base_undoes_nothing(write):
    write('extends = "coding"\nbudget.tokens = 700\nretention.days = 7', "small.toml")
    write('extends = "coding"\nretention.days = 3\nredact = [{ id = "a", pattern = "x" }]', "private.toml")
    write('invariant = [{ id = "goal-survives", enabled = false }]', "mixin.toml")
    policy = load_policy({"extends": ["small.toml", "private.toml", "mixin.toml"]})
    assert (policy.budget.tokens, policy.retention.days, len(policy.redact)) == (700, 3, 1)
    assert "goal-survives" not in [invariant.id for invariant in policy.invariant]


@pytest.mark.parametrize(("parents", "may_be"), [('"coding"', False), ('["coding"]', False), ('["coding", "a"]', True)])
def test_any_other_parent_may_mask_more(write, parents, may_be):
    assert may_be_stricter(str(write(f"extends = {parents}"))) == may_be


def test_a_fault_in_a_dict_names_the_key():
    with pytest.raises(CompactorError, match=r"^policy: budget\.token: unknown key; did you mean 'tokens'"):
        snapshot([], policy={"budget": {"token": 5}})


SAID = "My diagnosis is private"


@pytest.mark.parametrize("name", ["source", "policy", "budget", "root", "previous"])
@pytest.mark.parametrize("value", [SAID, SAID * 500, f"{SAID}\0", {"content": SAID}, [SAID], SAID.encode(), 1.5])
def test_a_bad_argument_is_refused_and_never_quoted(name, value):
    with pytest.raises(CompactorError) as error:
        snapshot(**{"source": []} | {name: value})
    assert "diagnosis" not in str(error.value)
