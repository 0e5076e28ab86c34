"""Every tool, on what it really prints. outputs/README.md says where the files come from."""

import re
from pathlib import Path

import pytest

from compactor.testing import Conversation
from tests.shown import shown

FILES = sorted((Path(__file__).parent / "outputs").rglob("*.txt"))
TEST_RUNNERS = "pytest unittest make jest npm vitest bun mocha node playwright go-test cargo-test maven gradle rspec"
TEST_RUNNERS += " minitest swift-test dotnet-test"

# What the failure must mention, where that is not the wrong total or the missing name.
CAUSES = {
    "biome": "debugger", "eslint": "cart.js:1: Unexpected 'debugger'", "black": "cart.py", "ruff-format": "cart.py",
    "prettier": "cart.ts", "rustfmt": "lib.rs", "gradle": "AssertionError", "mypy": "cart.py:1: Incompatible",
    "pyright": "cart.py:1: Type", "ty": "invalid-assignment", "tsc": "cart.ts:1: TS2322",
    "tsc-pretty": "cart.ts:1: TS2322", "rubocop": "cart.rb:1: Layout/", "shellcheck": "SC2086",
    "pre-commit": "shellcheck", "git-hook": "SC2086|shellcheck",
}  # fmt: skip


def ran(command, output, code=0):
    return Conversation().user("Fix the cart.").shell(command, output, code)


def failures(chat):
    return shown(chat.snapshot(), "failure")


@pytest.fixture(params=FILES, ids=lambda path: path.stem)
def recording(request):
    parts = re.split(r"(?m)^\$\$ (.*)\n\$\$ exit (\d+)\n", request.param.read_text(encoding="utf-8"))
    _, command, failed_code, failed, _, passed_code, passed = parts
    assert (failed_code != "0", passed_code) == (True, "0")
    return request.param.stem, command, int(failed_code), failed, passed


@pytest.mark.parametrize("pipe", ["", " 2>&1 | tail -200"], ids=["plain", "piped"])
def test_a_failure_is_named_and_a_pass_retires_it(recording, pipe):
    name, command, code, failed, passed = recording
    chat = ran(command + pipe, failed, 0 if pipe else code)

    [failure] = failures(chat)
    assert re.search(CAUSES.get(name, "1351|coupon"), failure)
    if name.startswith(tuple(TEST_RUNNERS.split())) and name != "pytest-collection":
        assert "discount" in failure.lower()
    assert failures(chat.shell(command + pipe, passed)) == []


def test_it_is_understood_behind_a_script(recording):
    name, _, _, failed, _ = recording
    [failure] = failures(ran("make ci 2>&1 | tail -200", failed))
    assert re.search(CAUSES.get(name, "1351|coupon"), failure)


def test_a_pass_is_no_failure_behind_a_script(recording):
    assert failures(ran("make ci 2>&1 | tail -200", recording[-1])) == []
