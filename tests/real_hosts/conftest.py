import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.real_hosts.model import ScriptedModel
from tests.real_hosts.sandbox import NoNamespace, Sandbox
from tests.real_hosts.story import write_shop


@pytest.fixture
def start(home, project):
    """Gives a driver for a real CLI, in a small project whose one test fails. The hook is not installed yet."""
    with ExitStack() as stack:

        def start_host(driver, variable="TEST_AGENT_CLIS"):
            programs = Path(os.environ.get(variable, ""), "node_modules", ".bin")
            if not (os.environ.get(variable) and (programs / driver.program).exists()):
                pytest.skip(f"{variable} names no npm prefix that holds {driver.program}; see .ci/agent-clis")
            try:
                sandbox = stack.enter_context(Sandbox(programs, home, project))
            except NoNamespace as error:
                pytest.skip(f"no network namespace to run {driver.program} in: {error}")
            sandbox.offer(programs / driver.program)  # for `install` and `doctor` to find
            write_shop(project)
            subprocess.run(["git", "init", "-q", "-b", "discounts"], cwd=project, check=True)
            return driver(sandbox, stack.enter_context(ScriptedModel(driver.dialect, sandbox.listener)))

        yield start_host
