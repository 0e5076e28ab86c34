"""The start of a session on the real CLIs."""

import pytest

from compactor.core.marker import START_LINE
from tests.real_hosts import story
from tests.real_hosts.drivers import DRIVERS, ClaudeCode
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external

PIN = "Never use floats for prices."


@pytest.mark.parametrize("driver", DRIVERS, ids=lambda driver: driver.name)
def test_a_pin_reaches_the_first_request_once_and_is_not_read_back_as_the_users(start, driver):
    host = start(driver)
    host.install()
    host.install("--scope", "project")
    host.trust()
    host.sandbox.compactor("pin", PIN)
    host.say("Add discounts to the cart.", Reply("Adding."))
    host.say("Go on.", Reply("Going on."))
    assert [(turn.text.count(START_LINE), turn.text.count(PIN)) for turn in host.model.turns] == [(1, 1), (1, 1)]
    assert "Add discounts" in host.model.turns[-1].text, "a host may drop a prompt for what was added to it"

    host.quit()
    (host.sandbox.project / ".compactor" / "pins.toml").unlink()
    snapshot = host.sandbox.compactor("snapshot")
    assert "Add discounts" in snapshot and PIN not in snapshot and START_LINE not in snapshot


def test_a_rule_crosses_clear_only_when_asked_to_and_then_outlasts_a_compaction(start):
    host = start(ClaudeCode)
    host.install()

    def first_request_after_clearing():
        host.say(f"Add percentage discounts to the cart. {story.RULE}", Reply("Adding."))
        host.prompt("/clear")
        host.say("Now add taxes to the invoice.", Reply("Adding."))
        return host.model.turns[-1].text

    assert story.RULE not in first_request_after_clearing()

    host.sandbox.write(
        host.sandbox.project / ".compactor/policy.toml", 'extends = "coding"\nacross_clear = ["constraint"]'
    )
    request = first_request_after_clearing()
    assert request.count(story.RULE) == 1 and "percentage discounts" not in request

    story.fill_the_context(host)
    assert story.RULE in story.injected(host, compaction=1)
