"""The commands that read a store, against each store."""

import json
from datetime import timedelta

import pytest

from compactor import SessionKey, open_store, snapshot
from tests.stores import BOTH_STORES, dead_server, stamped, store_location

RULE = "Never edit files under migrations/."


@pytest.fixture(params=BOTH_STORES)
def store(request, tmp_path, monkeypatch):
    with store_location(request.param, tmp_path) as location:
        monkeypatch.setenv("COMPACTOR_STORE", location)
        yield open_store()


@pytest.fixture
def three(store, project):
    store.save(stamped("aaa1", SessionKey(str(project), "codex", "s1"), age=timedelta(days=9)))
    store.save(stamped("bbb2", SessionKey(str(project), "codex", "s1", "agent-1"), age=timedelta(days=1)))
    store.save(stamped("ccc3", SessionKey("acme", "langchain", "s2"), age=timedelta(days=8)))


def listed(cli, *flags):
    return [entry["id"] for entry in json.loads(cli("list", "--format", "json", *flags).stdout)]


def test_list_crosses_scopes_only_when_asked(three, cli, monkeypatch):
    assert listed(cli) == ["bbb2", "aaa1"]
    assert listed(cli, "--limit", 1) == ["bbb2"]
    assert listed(cli, "--all") == ["bbb2", "ccc3", "aaa1"]
    headings, first, _ = cli("list").stdout.splitlines()
    assert headings.split() == ["ID", "SAVED", "HOST", "SESSION", "COMPACTION", "TOKENS", "INVARIANTS"]
    assert first.split()[3:] == ["codex", "s1/agent-1", "1", "1", "held"]
    assert cli("list", "--all").stdout.splitlines()[2].endswith("acme")
    monkeypatch.setenv("COMPACTOR_SCOPE", "acme")
    assert listed(cli) == ["ccc3"]


def test_an_empty_list_says_where_it_looked(store, cli, project):
    result = cli("list")
    assert (result.returncode, result.stdout) == (0, "")
    assert f"No snapshots of {project} in {store.location}" in result.stderr


def test_prune_takes_live_snapshots_only_from_the_scope_in_hand(three, store, cli, monkeypatch):
    store.save(stamped("ddd4", days=-1))
    assert cli("prune").stdout == f"Deleted 1 snapshot from {store.location}.\n"
    assert json.loads(cli("prune", "--older-than", 7, "--format", "json").stdout) == {"deleted": 1}
    assert listed(cli, "--all") == ["bbb2", "ccc3"]
    monkeypatch.setenv("COMPACTOR_SCOPE", "acme")
    cli("prune", "--older-than", 0)
    assert listed(cli, "--all") == ["bbb2"]


def save_two(store, scope):
    first = snapshot([{"role": "user", "content": "Add discounts to the cart."}])
    second = snapshot([{"role": "user", "content": RULE}], previous=first)
    for taken in (first, second):
        store.save(SessionKey(scope, "worker", "s1").stamp(taken))
    return first, second


def test_show_explain_and_diff(store, cli, project):
    first, second = save_two(store, str(project))
    assert cli("show").stdout == f"{second.text}\n"
    assert cli("show", first.id[:6]).stdout == f"{first.text}\n"
    assert "migrations" in cli("explain", second.id).stdout
    difference = cli("diff", first.id, second.id)
    assert (difference.returncode, "migrations" in difference.stdout) == (1, True)


def test_a_tenants_snapshot_is_shown_only_when_asked_for(store, cli, monkeypatch):
    _, second = save_two(store, "acme")
    assert [cli(*command).returncode for command in (["show"], ["show", second.id])] == [2, 2]
    monkeypatch.setenv("COMPACTOR_SCOPE", "acme")
    assert cli("show").stdout == cli("show", second.id).stdout == f"{second.text}\n"


@pytest.mark.external
@pytest.mark.parametrize("command", ["list", "show", "prune"])
def test_a_dead_server_is_one_line_and_status_2(command, cli, monkeypatch):
    with dead_server(listening=False) as url:
        monkeypatch.setenv("COMPACTOR_STORE", url)
        result = cli(command)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "refused" in result.stderr
    assert "hunter2" not in result.stderr
