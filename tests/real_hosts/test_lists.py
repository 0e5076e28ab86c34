"""A rule with no telling words, which a model nominates once, is an instruction three compactions later."""

import json

import pytest

from tests.judge.scripted import GOAL, RULE, is_an_instruction, nominating_once, wait_until
from tests.real_hosts.drivers import ClaudeCode, Codex, OpenCode, Pi
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external

TAIL = "I prefer tabs over spaces in this project."
REPLY = Reply("The totals were compared with those on the invoice, line after line, and they agree. " * 3)


def by_name(*drivers):
    return pytest.mark.parametrize("driver", drivers, ids=lambda driver: driver.name)


def begin(host, *flags):
    host.install(*flags)
    host.trust()
    answer = nominating_once()
    host.model.lists = lambda request: answer(request.text)
    host.say(GOAL, REPLY)
    host.say(RULE, REPLY)


def compact_four_times(host, after_each=lambda number: None):
    for number in range(1, 5):
        host.say(f"Now add a chart to page {number}.", REPLY)
        host.compact()
        host.say(f"Go on with page {number}.", REPLY)
        after_each(number)
    assert is_an_instruction(host.model.first_request_after(4).text)
    return who_judged(host, "show")[RULE]


def assert_asked_safely(host):
    for request in (request for request in host.model.requests if request.kind == "judge"):
        tools = [tool.get("name", "") for tool in request.body.get("tools") or []]
        assert not tools or host.name == "codex", tools
        assert str(host.sandbox.project) not in request.text


@by_name(ClaudeCode, OpenCode)
def test_through_the_summariser(start, driver):
    host = start(driver)
    begin(host)
    assert compact_four_times(host) == "list"

    host.quit()
    newest = host.sandbox.compactor("snapshot")
    host.install("--judge", "host")
    assert host.doctor()["judge_answered"]
    assert_asked_safely(host)
    assert host.sandbox.compactor("snapshot") == newest, "the judge's session was saved"


@by_name(Codex, Pi)
def test_through_the_hosts_own_model_as_judge(start, driver, home):
    def answers():
        files = (home / "state" / "answers").glob("[!.]*")
        return [answer for path in files for answer in json.loads(path.read_text())["answers"]]

    host = start(driver)
    begin(host, "--judge", "host")
    assert compact_four_times(host, lambda number: wait_until(lambda: len(answers()) == number)) == "judge"

    assert_asked_safely(host)
    prompts = [request.text for request in host.model.requests if request.kind == "judge"]
    assert len(prompts) == 4 and sum(GOAL in prompt for prompt in prompts) == 1
    assert len(list(home.glob("**/sessions/**/*.jsonl"))) == 1, "the judge's session was saved"


def who_judged(host, command):
    facts = json.loads(host.sandbox.compactor(command, "--format", "json"))["facts"]
    return {fact["text"]: fact["judged_by"] for fact in facts}


def test_claude_codes_lists_do_not_cover_the_prompt_that_set_off_the_compaction(start):
    host = start(ClaudeCode)
    begin(host)
    host.say("Look at the cart.", Reply("It is full.", context=host.full_context))
    host.say(TAIL, REPLY)
    host.say("Now write a Dockerfile.", REPLY)
    host.quit()

    assert TAIL not in next(request.text for request in host.model.requests if request.kind == "summary")
    judged_by = who_judged(host, "snapshot")
    assert (judged_by[RULE], judged_by[TAIL]) == ("list", "classifier")


def test_opencodes_lists_do_not_cover_the_tail_that_its_summariser_never_read(start, home):
    host = start(OpenCode)
    path = home / ".config" / "opencode" / "opencode.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"compaction": {"tail_turns": 2}}))
    begin(host)
    host.say(TAIL, REPLY)
    host.say("Now write a Dockerfile.", REPLY)
    host.compact()
    host.quit()

    assert TAIL not in next(request.text for request in host.model.requests if request.kind == "summary")
    for command in ("show", "snapshot"):  # what the hook was sent, and what OpenCode then saved
        judged_by = who_judged(host, command)
        assert (judged_by[RULE], judged_by[TAIL]) == ("list", "classifier")
