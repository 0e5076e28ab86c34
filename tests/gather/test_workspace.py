import pytest

from compactor.core.events import Setting
from tests.gather.session import Session


def on_branch():
    return Session().add(Setting(2, "branch", "start"))


@pytest.mark.parametrize(
    ("command", "output", "code", "branch"),
    [
        ("git checkout -b cart", "Switched to a new branch 'cart'", 0, "cart"),
        ("git switch -q cart && pytest", "1 failed in 1s", 1, "cart"),
        ("git checkout -", "Switched to branch 'tax'", 0, "tax"),
        ("git status && git checkout -q cart", "On branch start", 0, "cart"),
        ("git commit -m x", "[cart 1a2b3c4] x\n", 0, "cart"),
        ("git branch --show-current", "cart\n", 0, "cart"),
        ("git branch -m cart", "", 0, "cart"),
        ("git checkout nope", "error: pathspec 'nope' did not match", 1, "start"),
        ("git checkout tax -- cart.py; git checkout cart.py", "", 0, "start"),
        ("git checkout docs", "Updated 2 paths from the index", 0, "start"),
        ("git -C ../lib checkout tax", "Switched to branch 'tax'", 0, "start"),
        ("cd .worktrees/tax && git status", "On branch tax", 0, "start"),
        ("git checkout 1a2b3c4", "Note: switching to '1a2b3c4'.", 0, None),
        ("gh pr checkout 12", "", 0, None),
    ],
)
def test_the_branch_is_followed(command, output, code, branch):
    assert on_branch().run(command, output, code).shown("workspace") == [f"branch: {branch}"] * bool(branch)


def test_a_host_that_repeats_the_starting_branch_is_not_believed():
    session = on_branch().run("git switch cart").add(Setting(9, "branch", "start"))
    assert session.shown("workspace") == ["branch: cart"]


def test_settings_come_and_go():
    values = {"mode": "plan", "worktree": "/srv/shop/.trees/a", "plan file": "/srv/shop/plan.md", "skill": "pdf"}
    session = Session().add(*(Setting(2, name, value) for name, value in values.items()))
    assert session.shown("workspace") == ["mode: plan", "worktree: .trees/a", "plan file: plan.md", "skill used: pdf"]
    assert session.add(Setting(3, "mode", ""), Setting(3, "worktree", "")).compact(10).shown("workspace") == []
