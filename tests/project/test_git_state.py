"""Where the work stands, as real git tells it."""

import pytest

import compactor


@pytest.fixture
def state(shop):
    def lines():
        facts = compactor.snapshot(shop.saved(), root=shop.root).facts
        return {
            fact.label: fact.text + (fact.aside and f" ({fact.aside})")
            for fact in facts
            if fact.kind in ("workspace", "write") and not fact.retired
        }

    shop.commit()
    return lines


def last_commit(shop):
    return shop.git("log", "-1", "--format=%h %s").decode().strip()


def test_git_replaces_what_the_transcript_suggests(shop, state, tmp_path):
    shop.bash("git commit -m Old", "[main 4be91c2] Old")
    shop.bash("git stash", "Saved working directory and index state WIP on main")
    shop.bash("git push 2>&1 | tail -1", "error: failed to push some refs")
    shop.git("init", "--bare", tmp_path / "origin")
    shop.git("remote", "add", "origin", tmp_path / "origin")
    assert "last push failed" in state()
    shop.git("push", "origin", "main")
    assert state() == {"branch": "main", "last commit": f"{last_commit(shop)} (pushed)"}
    shop.edit("shop/tax.py", "RATE = 1\n")
    shop.commit()
    assert state()["last commit"] == f"{last_commit(shop)} (1 commit not pushed)"


def test_only_files_that_differ_from_the_commit_are_uncommitted(shop, state):
    shop.edit(".gitignore", "local.py\n")
    shop.edit("shop/[old].py", "A = 1\n")
    shop.commit()
    assert "edited, not committed" not in state()
    shop.edit("local.py", "A = 1\n")
    shop.edit("shop/[old].py", "A = 1\r\n")
    shop.edit("shop/cart.py", "A = 2\n")
    shop.edit("shop/tax.py", "A = 3\n")
    assert state()["edited, not committed"] == "shop/tax.py, shop/cart.py"


def test_a_filter_of_the_repository_is_never_run(shop, state):
    shop.write(".gitattributes", "*.py filter=mark\n")
    shop.git("config", "filter.mark.clean", "touch ran; cat")
    shop.edit("shop/cart.py", "A = 2\n")
    assert "edited, not committed" not in state() and not (shop.root / "ran").exists()


def test_a_detached_head(shop, state):
    shop.git("checkout", "--detach")
    assert state()["branch"] == "none, HEAD is detached"


def test_a_session_in_another_tree_is_not_given_this_one(shop, state, tmp_path):
    shop.session.common["cwd"] = str(tmp_path)
    shop.bash("ls", "")
    assert "last commit" not in state()
