import pytest

from compactor.core.events import Setting
from compactor.pipeline import facts_of, fold
from tests.gather.session import POLICY, Session

COMMIT = ("git commit -am 'Round once'", "[cart 4be91c2] Round once\n 1 file changed")
LAST = "agent's last commit: 4be91c2 Round once"
REFUSED = " ! [rejected]  cart -> cart (fetch first)\nerror: failed to push some refs"


def committed():
    return Session().run(*COMMIT)


def lines(session):
    """All but the branch."""
    return [line for line in session.shown("workspace") if not line.startswith("branch: ")]


def on_branch():
    return Session().add(Setting(2, "branch", "start"))


@pytest.mark.parametrize(
    ("command", "output", "code", "branch"),
    [
        ("git checkout -b cart", "Switched to a new branch 'cart'", 0, "cart"),
        ("git switch -q cart && pytest", "1 failed in 1s", 1, "cart"),
        ("git checkout -", "Switched to branch 'tax'", 0, "tax"),
        ("git status && git checkout -q cart", "On branch start", 0, "cart"),
        ("git branch --show-current", "cart\n", 0, "cart"),
        ("git branch -m cart", "", 0, "cart"),
        ("git checkout nope", "error: pathspec 'nope' did not match", 1, "start"),
        ("git checkout tax -- cart.py; git checkout cart.py", "", 0, "start"),
        ("git checkout docs", "Updated 2 paths from the index", 0, "start"),
        ("git -C ../lib checkout tax", "Switched to branch 'tax'", 0, "start"),
        ("cd .worktrees/tax && git status", "On branch tax", 0, "start"),
        ("git checkout 1a2b3c4", "Note: switching to '1a2b3c4'.", 0, "none, HEAD is detached"),
        ("gh pr checkout 12", "", 0, None),
    ],
)
def test_the_branch_is_followed(command, output, code, branch):
    assert on_branch().run(command, output, code).shown("workspace") == [f"branch: {branch}"] * bool(branch)


def test_a_host_that_repeats_the_starting_branch_is_not_believed():
    session = on_branch().run("git switch cart").add(Setting(9, "branch", "start"))
    assert session.shown("workspace") == ["branch: cart"]


def test_a_failed_push_and_the_edits_after_it():
    session = Session().touch("core.py").run(*COMMIT).run("git push", REFUSED, 1).touch("tax.py").touch("tmp_try.py")
    assert session.shown("workspace") == [
        "branch: cart",
        f"{LAST} (the agent has not pushed it)",
        "edited since: tax.py",
    ]
    assert session.shown("write") == ["last push failed: git push: ! [rejected] cart -> cart (fetch first)"]
    assert lines(session.run("git checkout -- tax.py && git push")) == [f"{LAST} (pushed)"]
    assert session.shown("write") == []


@pytest.mark.parametrize(
    ("command", "output", "state"),
    [
        ("git push -u origin cart", "", " (pushed)"),
        ("git push --force-with-lease origin HEAD", "", " (pushed)"),
        ("git status", "On branch cart\nYour branch is up to date with 'origin/cart'.", " (pushed)"),
        ("git push 2>&1 | head -1", "Enumerating objects", ""),
        ("gh pr create --fill", "", ""),
        ("git push origin tax", "", " (the agent has not pushed it)"),
        ("git push --tags", "", " (the agent has not pushed it)"),
        ("git push --dry-run", "", " (the agent has not pushed it)"),
        ("git -C ../lib push", "", " (the agent has not pushed it)"),
        ("git reset cart.py", "", " (the agent has not pushed it)"),
        ("git commit --amend --no-edit", COMMIT[1], " (the agent has not pushed it)"),
        (*COMMIT, " (the agent has not pushed its last 2 commits)"),
        ("git switch main", "Switched to branch 'main'", " (on cart; the agent has not pushed it)"),
    ],
)
def test_whether_the_commit_was_pushed(command, output, state):
    assert lines(committed().run(command, output))[0] == LAST + state


@pytest.mark.parametrize(
    "command",
    ["git reset --soft HEAD~1", "git rebase main", "git pull", "gh pr merge 3", "git commit -q --amend | cat"],
)
def test_a_commit_that_may_no_longer_be_the_last_is_forgotten(command):
    assert lines(committed().touch("tax.py").run(command)) == []


def test_a_commit_that_failed_changes_nothing():
    assert lines(committed().run("git commit -m Tax", "hook failed", 1)) == lines(committed())


def test_a_quiet_commit_is_known_by_the_log():
    session = Session().run(
        "git commit -q -F - <<'EOF'\nRound once\n\nWhy.\nEOF\ngit log --oneline", "4be91c2 Round once"
    )
    assert lines(session) == [f"{LAST} (the agent has not pushed it)"]


def test_a_commit_says_where_and_when_it_was_made():
    session = Session().run(f"cd ../lib && {COMMIT[0]} && git push", COMMIT[1]).touch("cart.py").compact(3)
    assert lines(session) == [f"{LAST} (in /srv/lib; on cart; 3 turns ago; pushed)"]
    assert lines(Session().run(f"cd /tmp/try && {COMMIT[0]}", COMMIT[1])) == []


def test_a_stash_lasts_until_it_is_restored():
    session = Session().run("git stash push -m tax", "Saved working directory and index state On cart: tax")
    assert lines(session) == ["stashed, not restored: On cart: tax"]
    assert lines(session.run("git stash -q && pytest; git stash pop")) == ["stashed, not restored: On cart: tax"]
    assert lines(session.run("git stash pop")) == []
    assert lines(Session().run("git stash", "No local changes to save")) == []


def test_a_worktree_from_its_making_to_its_removal():
    session = Session().run("git worktree add /tmp/search -b search").touch("/tmp/search/index.py")
    assert lines(session) == ["worktree added: /tmp/search (branch search)"]
    assert [(fact.text, fact.minor) for fact in session.facts("file")] == [("/tmp/search/index.py", "")]
    assert lines(session.add(Setting(9, "cwd", "/tmp/search/src"))) == ["worktree: /tmp/search"]
    session.add(Setting(10, "cwd", "/srv/shop")).run("git worktree remove /tmp/search")
    assert lines(session) == session.facts("file") == []


def test_a_worktree_of_the_host():
    session = Session().add(Setting(2, "worktree", "/srv/shop/.trees/a"))
    assert lines(session) == ["worktree: .trees/a"]
    assert lines(session.add(Setting(3, "worktree", ""))) == []


def test_a_policy_without_the_workspace_still_shows_the_last_push():
    policy = POLICY.model_copy(update={"tiers": {"write": 1}})
    (fact,) = facts_of(fold(Session().run("git push -u origin cart").run("git push").events, policy), policy)
    assert (fact.label, fact.text, fact.retired, fact.minor) == ("last push", "git push", "", "")


def test_a_chain_that_fails_after_its_commit_failed_at_the_push():
    output = f"{COMMIT[1]}\nfatal: Could not read from remote repository."
    assert Session().run(f"{COMMIT[0]} && git push", output, 128).shown("write") == [
        "last push failed: git push: fatal: Could not read from remote repository."
    ]


def test_a_push_with_no_upstream_failed_whatever_the_scripts_status():
    session = committed().run("git push; git status -s", "fatal: The current branch cart has no upstream branch.")
    assert lines(session) == [f"{LAST} (the agent has not pushed it)"]
