"""The same session on every real CLI. Only the model is scripted, and its summaries hold nothing."""

import pytest

from compactor.core.marker import OPENING
from compactor.hosts.setups import setup_of
from compactor.install.changes import install
from compactor.system import launcher
from tests.real_hosts import story
from tests.real_hosts.drivers import DRIVERS
from tests.real_hosts.model import Reply

pytestmark = [
    pytest.mark.external,
    pytest.mark.parametrize("driver", DRIVERS, ids=lambda driver: driver.name),
]


def test_the_snapshot_follows_a_manual_and_an_automatic_compaction(start, driver):
    host = start(driver)
    host.install()
    host.trust()
    story.begin(host)

    host.compact()
    host.say("Go on.", Reply("Going on."))
    story.assert_survived(host, compaction=1)

    story.fill_the_context(host)
    story.assert_survived(host, compaction=2)

    host.quit()
    assert story.RULE in host.sandbox.compactor("snapshot"), "the project's newest session is not found"
    checkup = host.doctor()
    assert checkup["version"] and checkup["trusted"] and checkup["ran"] and checkup["last_fired"]


def test_at_project_scope_and_then_at_both_it_comes_once(start, driver):
    host = start(driver)
    host.install("--scope", "project")
    if host.asks_for_trust:
        assert host.doctor(status=1)["trusted"] is False
    host.trust()
    story.begin(host)
    story.fill_the_context(host)
    story.assert_survived(host, compaction=1)

    host.quit()
    host.install()
    host.trust()
    story.fill_the_context(host)
    story.assert_survived(host, compaction=2)


def test_with_compactor_deleted_the_host_compacts_and_goes_on(start, driver, project, monkeypatch):
    host = start(driver)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(launcher, "PYTHON_COMMAND", ("/gone/python", *launcher.PYTHON_COMMAND[1:]))
    assert install(host.name, setup_of(host.name), "user", project, dry_run=False).status == "installed"
    host.trust()
    story.begin(host)
    story.fill_the_context(host)

    request = host.model.first_request_after(1).text
    assert OPENING not in request and story.FAILING_TEST not in request
    assert host.repeats_prompts or story.RULE not in request, "the other tests would pass without the hook"
