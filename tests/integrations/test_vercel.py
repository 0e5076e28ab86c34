"""The docs' example, on the real `ai` package and with the JavaScript that compactor prints."""

import json
import os
import re
from pathlib import Path

import pytest

import compactor
from compactor.core.marker import OPENING
from tests.real_hosts.sandbox import NoNamespace, Sandbox

pytestmark = pytest.mark.external

DOCS = Path(__file__).parents[2] / "docs" / "library.md"
PROGRAM = Path(__file__).with_name("scripted") / "vercel.mjs"


@pytest.fixture
def sandbox(home, project, cli):
    modules = Path(os.environ.get("TEST_VERCEL_AI", ""), "node_modules")
    if not (modules / "ai").is_dir():
        pytest.skip("TEST_VERCEL_AI names no npm prefix that holds the ai package; see .ci/agent-clis")
    (project / "node_modules").symlink_to(modules)
    (project / "compactor.mjs").write_text(cli("prepare", "--javascript").stdout)
    (example,) = re.findall(r"(?s)```js\n(.*?)```", DOCS.read_text("utf-8"))
    (project / "agent.mjs").write_text(PROGRAM.read_text().replace("// EXAMPLE\n", example))
    try:
        with Sandbox(Path(os.environ["TEST_AGENT_CLIS"], "node_modules", ".bin"), home, project) as started:
            yield started
    except NoNamespace as error:
        pytest.skip(f"no network namespace to run Node in: {error}")


def parts(request, kind):
    return [part for message in request for part in message["content"] if part["type"] == kind]


def test_a_refund_made_before_two_trims_is_still_known(sandbox):
    sandbox.offer(sandbox.compactor_script)
    output = json.loads(sandbox.run("node", "agent.mjs"))
    for request in output["requests"]:
        calls, results = (
            [part["toolCallId"] for part in parts(request, kind)] for kind in ("tool-call", "tool-result")
        )
        assert calls == results
    last = output["requests"][-1]
    (text,) = (part["text"] for part in parts(last, "text") if part["text"].startswith(OPENING))
    assert int(re.match(rf"{OPENING} (\d+)", text)[1]) >= 2
    assert "re_71" not in str([*parts(last, "tool-call"), *parts(last, "tool-result")])
    assert text.count("re_71") == 1 and "times" not in text
    assert "88123" in text and "Never refund to a different card." in text

    asked = {"id": "1", "role": "user", "parts": [{"type": "text", "text": "Refund it."}]}
    assert "re_71" in compactor.snapshot([asked, output["ui"]], policy="support").text


def test_without_compactor_the_agent_goes_on(sandbox):
    requests = json.loads(sandbox.run("node", "agent.mjs"))["requests"]
    assert len(requests) == 10 and OPENING not in str(requests)
