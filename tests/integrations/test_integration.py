"""The core that the integrations share, without any framework."""

import sys
from importlib import import_module

import pytest

from compactor import integrations, open_store
from compactor.integrations.history import HistoryItem, from_metadata, to_metadata
from compactor.integrations.integration import Integration, Run
from tests.stores import stamped

RUN = Run("s1")


def said(text):
    return [HistoryItem(text, {"role": "user", "content": text})]


def test_the_slower_of_two_workers_keeps_its_snapshot_but_cannot_store_it(tmp_path, caplog):
    integration = Integration("worker", store=tmp_path)
    shared = integration.compact(RUN, said("Never edit migrations."), None)
    quick = integration.compact(RUN, said("Always answer in French."), shared)
    slow = integration.compact(RUN, said("Always answer in German."), shared)
    assert "German" in slow.text
    assert integration.stored(RUN) == quick
    assert "another writer saved this session first" in caplog.text


def test_the_store_catches_up_after_an_outage(tmp_path):
    integration, cut_off = Integration("worker", store=tmp_path), Integration("worker")
    first = integration.compact(RUN, said("Never edit migrations."), None)
    third = integration.compact(RUN, said("Go on."), cut_off.compact(RUN, said("Always answer in French."), first))
    assert integration.stored(RUN) == third
    assert third.compaction == 3


def test_a_stored_snapshot_of_a_newer_format_is_not_replaced(tmp_path, caplog):
    integration = Integration("worker", store=tmp_path, scope="acme")
    open_store(tmp_path).save(stamped(format=2))
    assert "migrations" in integration.compact(RUN, said("Never edit migrations."), integration.stored(RUN)).text
    assert "has format 2" in caplog.text
    assert len(list(tmp_path.rglob("*.toml"))) == 1


def test_the_policy_sets_the_retention(tmp_path, project):
    (project / "brief.toml").write_text('extends = "coding"\n[retention]\ndays = 2\n')
    stored = Integration("worker", store=tmp_path, policy="brief.toml").compact(RUN, said("Hello."), None)
    assert (stored.retention_until - stored.created_at).days == 2


def test_a_note_keeps_the_state_and_a_damaged_one_is_dropped(caplog):
    snapshot = Integration("worker").compact(RUN, said("Never edit migrations."), None)
    assert from_metadata(to_metadata(snapshot)) == snapshot.model_copy(update={"facts": [], "invariants": []})
    assert from_metadata({"compactor": "text"}) is None
    assert "not a snapshot" in caplog.text


def test_a_callback_that_would_never_be_awaited_is_refused():
    async def on_broken(snapshot):
        pass

    with pytest.raises(TypeError, match="plain function"):
        Integration("worker", on_broken=on_broken)


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [
        ("CompactorSession", "openai_agents", "agents"),
        ("CompactorMiddleware", "langchain", "langchain.agents.middleware"),
        ("CompactorCapability", "pydantic_ai", "pydantic_ai"),
        ("compactor_hooks", "claude_agent_sdk", "claude_agent_sdk"),
    ],
)
def test_a_missing_extra_says_what_to_install(monkeypatch, name, module, package):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, f"compactor.integrations.{module}", raising=False)
    for load in (lambda: getattr(integrations, name), lambda: import_module(f"compactor.integrations.{module}")):
        with pytest.raises(ImportError, match=rf"pip install 'context-compactor\[{module.replace('_', '-')}\]'"):
            load()
