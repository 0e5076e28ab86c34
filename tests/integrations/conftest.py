import json
import socket
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.real_hosts import story
from tests.real_hosts.drivers import ClaudeCode
from tests.real_hosts.model import ScriptedModel
from tests.real_hosts.sandbox import NoNamespace, Sandbox

PROGRAM = Path(__file__).with_name("scripted") / "claude_agent_sdk.py"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """A framework's tracing or telemetry that looks up a host is stopped, and fails the test."""
    asked = []
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            asked.append(host)
            raise socket.gaierror("tests use no network")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    yield
    assert not asked


class Sdk(ClaudeCode):
    resume = None

    def prompt(self, text):
        if not self.process:  # -P keeps the program's folder, with its own claude_agent_sdk.py, off the path
            self.process = self.sandbox.start(sys.executable, "-P", PROGRAM, json.dumps([self.options, self.resume]))
        self.process.send(text)
        self.session = self.process.wait_for(lambda message: "session" in message)["session"]


@pytest.fixture
def start_sdk(home, project):
    """Gives a driver for the Claude Agent SDK, which runs in the sandbox with the CLI from its wheel."""
    if not (spec := find_spec("claude_agent_sdk")):
        pytest.skip("needs the claude-agent-sdk extra")
    with ExitStack() as stack:

        def start_host(**options):
            try:
                sandbox = stack.enter_context(Sandbox(Path(spec.origin).with_name("_bundled"), home, project))
            except NoNamespace as error:
                pytest.skip(f"no network namespace to run the SDK in: {error}")
            story.write_shop(project)
            host = Sdk(sandbox, stack.enter_context(ScriptedModel(Sdk.dialect, sandbox.listener)))
            host.options = options
            return host

        yield start_host
