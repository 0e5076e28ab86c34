"""The start of a session on the real CLIs."""

import pytest

from compactor.core.marker import START_LINE
from tests.real_hosts.drivers import DRIVERS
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
