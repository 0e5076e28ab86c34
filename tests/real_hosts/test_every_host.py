"""The same session on every real CLI. Only the model is scripted, and its summaries hold nothing."""

import json

import pytest

from tests.real_hosts import drivers, story
from tests.real_hosts.model import Reply

pytestmark = [
    pytest.mark.external,
    pytest.mark.parametrize("driver", drivers.Driver.__subclasses__(), ids=lambda driver: driver.name),
]


def test_the_snapshot_follows_a_manual_and_an_automatic_compaction(start, driver):
    host = start(driver)
    host.install()
    story.begin(host)

    host.compact()
    host.say("Go on.", Reply("Going on."))
    story.assert_survived(host, compaction=1)

    story.fill_the_context(host)
    story.assert_survived(host, compaction=2)

    host.quit()
    assert story.RULE in host.sandbox.compactor("snapshot"), "the project's newest session is not found"
    (checkup,) = json.loads(host.sandbox.compactor("doctor", host.name, "--format", "json"))["hosts"]
    assert checkup["version"] and checkup["trusted"] and checkup["ran"] and checkup["last_fired"]
