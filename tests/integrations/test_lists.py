"""The three lists in each framework, from its summariser or from a judge."""

import asyncio
from threading import Event

import pytest

import compactor.integrations
from compactor import open_store
from tests.claude_session import ClaudeSession
from tests.integrations import story
from tests.integrations.story import agent_in
from tests.judge.scripted import GOAL, RULE, Judge, is_an_instruction, lists, nominating_once, wait_until
from tests.real_hosts.model import Reply

pytestmark = pytest.mark.external

PREFERENCE = "I prefer tabs over spaces in this project."


@pytest.mark.parametrize("framework", ["langchain", "pydantic_ai"])
def test_what_the_summariser_nominates_once_lasts(framework, caplog):
    agent = agent_in(framework)
    agent.lists = nominating_once()
    agent.say(GOAL)
    agent.say(RULE)
    assert is_an_instruction(story.talk_until(agent, 6).snapshots[0])
    assert not caplog.text


def who_judged(store):
    return next(fact.judged_by for fact in open_store(store).find(None)[0].facts if fact.text == PREFERENCE)


@pytest.mark.parametrize(("framework", "options"), [("langchain", {}), ("pydantic_ai", {"keeps": 3})])
def test_lists_cover_a_kept_message_only_once_the_summariser_has_read_it(framework, options, tmp_path):
    agent = agent_in(framework, store=tmp_path, **options)
    agent.lists = lambda _: f"\n\n{lists()}"
    for text in (GOAL, "Look at the cart.", PREFERENCE, "Now write a Dockerfile."):
        agent.say(text)
    assert (agent.summaries, who_judged(tmp_path)) == (1, "classifier")
    story.talk_until(agent, 3)
    assert who_judged(tmp_path) == "list"


def test_lists_do_not_cover_what_langchain_trims_away(tmp_path):
    agent = agent_in("langchain", store=tmp_path)
    agent.lists = lambda _: f"\n\n{lists()}"
    agent.say(GOAL)
    agent.say(f"{PREFERENCE}\n\n```\n{'cart.py ' * 3000}\n```")
    story.talk_until(agent, 4)
    assert who_judged(tmp_path) == "classifier"


def test_a_pydantic_ai_capability_that_declines_a_focus_still_compacts(monkeypatch):
    agent = agent_in("pydantic_ai")
    from tests.integrations.scripted.pydantic_ai import Summarising

    compact = Summarising.compact_history

    async def unless_focused(self, ctx, request):
        return None if request.focus else await compact(self, ctx, request)

    monkeypatch.setattr(Summarising, "compact_history", unless_focused)
    for number in range(4):
        agent.say(f"Look at page {number}.")
    assert agent.summaries == 1


@pytest.mark.parametrize("framework", story.PACKAGES)
def test_what_a_judge_nominates_lasts(framework):
    agent = agent_in(framework, judge=(judge := Judge()))
    agent.say(GOAL)
    agent.say(RULE)
    assert is_an_instruction(story.talk_until(agent, 4).snapshots[0])
    assert sum(GOAL in prompt for prompt in judge.prompts) == 1


def test_the_claude_agent_sdks_lists_reach_a_session_that_takes_over(start_sdk, tmp_path):
    host, answer = start_sdk(store=str(tmp_path / "store"), session_id="ticket-7"), nominating_once()
    host.model.lists = lambda request: answer(request.text)
    for text in (GOAL, RULE, "Now add a chart."):
        host.say(text, Reply("Done."))
    host.compact()
    host.quit()

    for text in ("Now write a Dockerfile.", "Now add a health check."):
        host.say(text, Reply("Done."))
    host.compact()
    host.say("Go on.", Reply("Going on."))
    assert is_an_instruction(host.model.turns[-1].text)


def test_the_claude_agent_sdks_hook_does_not_wait_for_the_judge(home, project):
    pytest.importorskip("claude_agent_sdk", reason="needs the claude-agent-sdk extra")
    hook_has_answered, judge = Event(), Judge()
    hooks = compactor.integrations.compactor_hooks(judge=lambda prompt: hook_has_answered.wait(60) and judge(prompt))
    session = ClaudeSession(project).user(GOAL).agent("Ok.").user(RULE).agent("Ok.").user("Now add a chart.")
    payload = {"session_id": "s1", "transcript_path": str(session.write(home / "s1.jsonl"))}

    def snapshot():
        reply = asyncio.run(hooks["SessionStart"][0].hooks[0](payload, None, None))
        return reply["hookSpecificOutput"]["additionalContext"]

    assert not is_an_instruction(snapshot())
    session.compact().write(home / "s1.jsonl")
    hook_has_answered.set()
    wait_until(lambda: judge.prompts and is_an_instruction(snapshot()))
    assert len(judge.prompts) == 1
