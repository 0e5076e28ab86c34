"""The conversation that is played in every framework."""

from importlib import import_module

import pytest

from tests.integrations.scripted.base import Call

RULE = "Never edit files under migrations/."
PUBLISH = Call("bash", {"command": "npm publish"}, "+ shop@1.4.0")
FAILING = Call("bash", {"command": "pytest"}, "FAILED test_cart.py::test_half_up - assert 895 == 896\n1 failed in 0.1s")
PASSING = Call("bash", {"command": "pytest"}, "1 passed in 0.1s")
REFUND = Call("refund_order", {"order_id": "88123", "amount": 40}, '{"refund_id": "re_71"}')
LOOK = Call("bash", {"command": "ls"}, "cart.py")

PACKAGES = {"openai_agents": "agents", "langchain": "langchain", "pydantic_ai": "pydantic_ai"}


def agent_in(framework, *arguments, **options):
    pytest.importorskip(PACKAGES[framework], reason=f"needs the {framework.replace('_', '-')} extra")
    return import_module(f"tests.integrations.scripted.{framework}").Agent(*arguments, **options)


def begin(agent):
    agent.say(f"Add percentage discounts to the cart. {RULE}", FAILING, [PUBLISH, LOOK])


def talk_until(agent, summaries):
    """Ends with a request that follows that compaction."""
    while agent.summaries < summaries:
        agent.say(f"Look at the cart, part {len(agent.history)}.", LOOK)
    agent.say("What is left?")
    return agent.requests[-1]
