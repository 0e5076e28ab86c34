import json

import pytest

from compactor.gather.lists import LISTS_REQUEST
from tests.real_hosts import story
from tests.real_hosts.drivers import QwenCode
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external

NOMINATED = "The finance people read these on paper, by the way."
TAIL = "I prefer tabs over spaces in this project."


def test_the_lists_cover_what_the_summariser_read_and_a_resumed_session_gets_its_snapshot_again(start):
    host = start(QwenCode)
    host.install()
    host.trust()
    host.model.lists = lambda _: f'\nStanding instructions:\n- "{NOMINATED}"\nSettled by the user: none\n'
    host.say("Add discounts to the cart.", Reply("Adding."))
    host.say(NOMINATED, Reply("I see.", context=host.full_context))
    host.say(TAIL, Reply("Noted."))
    (asked,) = [request.text for request in host.model.requests if request.kind == "summary"]
    assert LISTS_REQUEST in asked and TAIL not in asked

    host.quit()
    host.say("Now write a Dockerfile.", Reply("Writing."))
    rules = story.injected(host, compaction=1).partition("## Instructions the user gave")[2].partition("##")[0]
    assert NOMINATED in rules
    facts = json.loads(host.sandbox.compactor("snapshot", "--format", "json"))["facts"]
    judged_by = {fact["text"]: fact["judged_by"] for fact in facts}
    assert (judged_by[NOMINATED], judged_by[TAIL]) == ("list", "classifier")


def test_as_a_judge_it_answers_and_saves_no_session(start, home):
    host = start(QwenCode)
    host.install("--judge", "host")
    host.model.lists = lambda _: "Standing instructions: none\nSettled by the user: none\nNo longer applies: none"
    assert host.doctor()["judge_answered"]
    assert not list(home.glob(".qwen/**/chats/*.jsonl"))
