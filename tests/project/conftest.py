"""A shop with real files and real git, and a session that has worked on it."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

from compactor.hook.handler import Handler
from compactor.hook.invocation import Invocation
from compactor.hook.payload import Payload
from compactor.hosts import READERS
from tests.claude_session import ClaudeSession

CART = "def total(items):\n    return sum(items)\n\n\ndef apply_coupon(cart):\n    return cart\n"


class Shop:
    def __init__(self, root, transcript):
        self.root, self.transcript = root, transcript
        self.session = ClaudeSession(cwd=root)
        self.clock = time.time() - 86_400
        self.session.user("Add coupons to the cart. Never edit files under migrations/.")
        self.edit("shop/cart.py", CART)
        self.bash("pytest", "3 passed in 0.1s")

    def tick(self):
        self.clock += 60
        self.session.common["timestamp"] = datetime.fromtimestamp(self.clock, UTC).isoformat()

    def write(self, path, text, by_agent=False):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        if by_agent:
            os.utime(file, (self.clock, self.clock))

    def edit(self, path, text):
        self.tick()
        self.session.edit(path, text)
        self.write(path, text, by_agent=True)

    def bash(self, *arguments):
        self.tick()
        self.session.bash(*arguments)

    def rename_function(self):
        self.write("shop/cart.py", CART.replace("apply_coupon", "redeem"))

    def git(self, *arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True).stdout

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-m", "work")

    def saved(self):
        return self.session.write(self.transcript)

    def hook(self, write=True):
        return Handler(
            Invocation(["claude-code"], READERS), Payload("s1", self.saved() if write else self.transcript, self.root)
        )


@pytest.fixture
def shop(project, tmp_path):
    return Shop(project, tmp_path / "session.jsonl")


@pytest.fixture
def report(cli):
    return lambda *arguments: json.loads(cli(*arguments, "--format", "json").stdout)


@pytest.fixture
def refused(cli):
    """Assert that a command is refused in one line, and return that line."""

    def run(*arguments):
        result = cli(*arguments)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result
        return result.stderr

    return run
