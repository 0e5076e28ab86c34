import codecs
import gzip
import subprocess
import sys

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from compactor.core.errors import CompactorError
from compactor.policy.authoring import check_policy, merged
from compactor.policy.files import built_in, read_toml
from compactor.policy.load import find_policy, load_policy, user_policy

TICKETS = """
extends = "coding"
[tiers]
ticket = 1
[[extract]]
id = "tickets"
kind = "ticket"
from = "user"
pattern = 'OPS-\\d+'
"""


def test_tables_merge_by_key_and_entries_by_id(write):
    write(TICKETS.replace("[tiers]", 'protected = ["a/"]\n[budget]\ntokens = 700\n[tiers]'), "base.toml")
    child = """
        extends = "../base.toml"
        protected = ["b/"]
        budget = { ceiling = 900 }
        extract = [{ id = "tickets", pattern = 'JOB-\\d+' }]
        invariant = [{ id = "goal-survives", enabled = false }, { id = "new", kind = "ticket" }]
    """
    policy = load_policy(write(child))
    assert (policy.budget.tokens, policy.budget.ceiling, policy.protected) == (700, 900, ["a/", "b/"])
    assert policy.tiers == load_policy("coding").tiers | {"ticket": 1}
    assert (policy.extract[-1].source, policy.extract[-1].pattern) == ("user", r"JOB-\d+")
    ids = [invariant.id for invariant in policy.invariant]
    assert "goal-survives" not in ids and "rules-survive" in ids and ids[-1] == "new"
    assert (policy.description, check_policy(policy).tests) == ("", 0)


def test_a_grandchild_can_switch_an_entry_back_on(write):
    write('extends = "coding"\ninvariant = [{ id = "goal-survives", enabled = false }]', "base.toml")
    policy = load_policy(
        write('extends = "base.toml"\ninvariant = [{ id = "goal-survives", enabled = true }]', "p.toml")
    )
    assert policy.invariant == load_policy("coding").invariant


def test_look_up_order(write, project, monkeypatch):
    monkeypatch.setattr("compactor.policy.load.config_folder", lambda: project / "config")
    assert find_policy(None, project).name == "coding"
    write('extends = "ops"', "config/policy.toml")
    own = find_policy(None, project)
    assert (own.name, own.from_project) == (str(user_policy()), False)
    write('extends = "research"')
    shared = find_policy(None, project)
    assert (shared.name, shared.from_project) == (".compactor/policy.toml", True)
    assert find_policy("support", project).name == "support"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[budjet]", "budjet: unknown key; did you mean 'budget'?"),
        ("[[tests]]", "tests: unknown key; did you mean 'test'?"),
        ("[budget]\ntoken = 5", "budget.token: unknown key; did you mean 'tokens'?"),
        ('[budget]\nextends = "coding"', "budget.extends: unknown key here; it belongs at the top"),
        ('[budget]\ntokens = "600"', "budget.tokens: expected a whole number"),
        ("[budget]\ntokens = 0", "budget.tokens: should be greater than 0"),
        ('extends = "suport"', "did you mean 'support'?"),
        ('extends = "gone.toml"', "extends: 'gone.toml': no such file"),
        ('extends = "policy.toml"', "cycle: policy.toml -> policy.toml"),
        (
            "[tiers]\nconstrant = 1",
            "tiers.constrant: unknown kind 'constrant', which no [[extract]] finds; did you mean",
        ),
        ('[titles]\ngaol = "G"', "did you mean 'goal'?"),
        ('[invariant]\nid = "a"', "invariant: write each entry as [[invariant]]"),
        ('[[invariant]]\nkind = "goal"', "invariant[1]: expected a table with an id"),
        ('invariant = [{ id = "a", kind = "gaol" }]', "invariant[a].kind: unknown kind"),
        ('invariant = [{ id = "a", kind = "goal", form = "breif" }]', "did you mean 'brief'?"),
        ('invariant = [{ id = "a", kind = "goal" }, { id = "a" }]', "two entries have this id"),
        ('extends = "coding"\ninvariant = [{ id = "rule-survive", enabled = false }]', "'rules-survive'?"),
        (TICKETS.replace("from", "form"), "extract[tickets].form: unknown key; did you mean 'from'?"),
        (TICKETS.replace("OPS", "(OPS"), "extract[tickets].pattern: bad pattern: missing )"),
        (TICKETS.replace("'", '"'), "put a pattern in 'single quotes'"),
        (TICKETS + 'tools = ["a"]', 'tools needs from = "tool"'),
        (
            TICKETS + 'closed_by = [{ from = "tool", path = [] }]',
            "closed_by[1].path: unknown key; did you mean 'paths'?",
        ),
        ('extract = [{ id = "a", kind = "write", from = "tool", record = "results.id" }]', "did you mean 'result'?"),
        ('extract = [{ id = "a", kind = "writes", from = "tool" }]', "did you mean 'write'?"),
        ('redact = [{ id = "a", pattern = "[" }]', "redact[a].pattern: bad pattern"),
        ('protected = ["a\\\\"]', "is not a valid glob"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(refusal, text, expected):
    message = refusal(text)
    assert "policy.toml: " in message and expected in message


def test_an_error_in_a_parent_names_the_parent(write, refusal):
    write("[budget]\ntoken = 5", ".compactor/base.toml")
    assert "base.toml: budget.token" in refusal('extends = "base.toml"')


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(CompactorError, match="did you mean 'research'"):
        load_policy("reserch")


@pytest.mark.parametrize("name", ["support", "ops"])
@pytest.mark.parametrize(("bom", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_a_file_saved_on_windows_reads_like_a_clean_one(project, name, bom, encoding):
    text = built_in()[name].read_text(encoding="utf-8").replace("\n", "\r\n")
    (project / "saved.toml").write_bytes(bom + text.encode(encoding))
    assert merged(load_policy("saved.toml")) == merged(load_policy(name))


def test_a_gzipped_policy_is_read_up_to_the_same_size(project):
    text = built_in()["ops"].read_bytes()
    (project / "saved.toml").write_bytes(gzip.compress(text))
    assert merged(load_policy("saved.toml")) == merged(load_policy("ops"))
    (project / "saved.toml").write_bytes(gzip.compress(text + b"\n" * 200_000))
    with pytest.raises(CompactorError, match="larger than 200,000 bytes"):
        load_policy("saved.toml")


def test_loading_the_default_imports_nothing_that_it_does_not_use():
    script = "import sys; from compactor.policy.load import *; load_policy(DEFAULT); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "compactor.policy.load" in loaded
    assert not {"regex", "jinja2", "pathspec", "compactor.policy.cases"}.intersection(loaded)


def _places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data[:3]):
        yield data, key
        if isinstance(value, dict | list):
            yield from _places(value)


_TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
_VALUES = st.recursive(
    st.integers(-2, 10**12) | st.booleans() | st.floats() | st.dates() | _TEXT,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "kind"]) | _TEXT, inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=40)
@given(st.data())
def test_a_damaged_policy_loads_or_gets_a_one_line_error(write, data):
    policy = read_toml(built_in()["support"]) | {"extends": "coding", "template": "x", "protected": ["a"]}
    places = list(_places(policy))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(_VALUES)
    try:
        check_policy(load_policy(write(tomli_w.dumps(policy))))
    except CompactorError as error:
        assert "policy.toml" in str(error) and len(str(error).splitlines()) == 1
