"""Every tool, on what it really prints. outputs/README.md says where the files come from."""

import re
from pathlib import Path

import pytest

from tests.gather.session import Session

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


@pytest.fixture(params=FILES, ids=lambda path: path.stem)
def recording(request):
    parts = re.split(r"(?m)^\$\$ (.*)\n\$\$ exit (\d+)\n", request.param.read_text(encoding="utf-8"))
    _, command, failed_code, failed, _, passed_code, passed = parts
    assert (failed_code != "0", passed_code) == (True, "0")
    return request.param.stem, command, int(failed_code), failed, passed


@pytest.mark.parametrize("pipe", ["", " 2>&1 | tail -200"], ids=["plain", "piped"])
def test_a_failure_is_named_and_a_pass_retires_it(recording, pipe):
    name, command, code, failed, passed = recording
    session = Session().run(command + pipe, failed, 0 if pipe else code)

    [failure] = session.shown("failure")
    assert re.search(CAUSES.get(name, "1351|coupon"), failure)
    if name.startswith(tuple(TEST_RUNNERS.split())) and name != "pytest-collection":
        assert "discount" in failure.lower()
    assert session.run(command + pipe, passed).shown("failure") == []


def test_it_is_understood_behind_a_script(recording):
    name, _, _, failed, _ = recording
    [failure] = Session().run("make ci 2>&1 | tail -200", failed).shown("failure")
    assert re.search(CAUSES.get(name, "1351|coupon"), failure)


def test_a_pass_is_no_failure_behind_a_script(recording):
    assert Session().run("make ci 2>&1 | tail -200", recording[-1]).shown("failure") == []
