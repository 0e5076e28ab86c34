import pytest

from compactor.gather.lists import LISTS_REQUEST
from tests.real_hosts import model, story
from tests.real_hosts.drivers import QwenCode
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external

ASIDE = "The finance people read these on paper, by the way."


def test_the_summarisers_lists_count_and_a_resumed_session_gets_its_snapshot_again(start, monkeypatch):
    host = start(QwenCode)
    host.install()
    host.trust()
    story.begin(host)
    host.say(ASIDE, Reply("I see."))
    host.say("Now look at the invoice.", Reply("Looking."))
    lists = f'Standing instructions:\n- "{ASIDE}"\nSettled by the user: none\nNo longer applies: none'
    plain = model.summary
    with monkeypatch.context() as patch:
        patch.setattr(model, "summary", lambda number: f"{plain(number)}\n{lists}\n")
        host.compact()
    assert LISTS_REQUEST in next(request.text for request in host.model.requests if request.kind == "summary")

    host.quit()
    host.say("I am back.", Reply("Welcome."))
    story.assert_survived(host, compaction=1)
    rules = story.injected(host, compaction=1).partition("## Instructions the user gave")[2].partition("##")[0]
    assert ASIDE in rules
