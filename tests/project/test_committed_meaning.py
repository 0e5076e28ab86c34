"""Nothing changes its meaning on its way to disk."""

import shutil
from pathlib import Path

import pytest

import compactor
from compactor.system import git
from compactor.worktree import digests
from compactor.worktree.digests import Digests
from tests.claude_session import ClaudeSession


def test_a_path_outside_the_project_and_home_stays_whole(shop, cli, report):
    shop.session.user(f"Never write to /srv/prod/data or {Path.home()}/keys, only to /srv/staging/data")
    cli("handoff", shop.saved())
    rule = "Never write to /srv/prod/data or ~/keys, only to /srv/staging/data"
    assert rule in [fact["text"] for fact in report("resume")["facts"]]
    cli("ledger", "init", "port", "--item", "1")
    cli("ledger", "mark", "port", "1", "edited", "--set", "target=/var/lib/shop/data")
    assert report("ledger", "status", "port")["items"][0]["values"] == {"target": "/var/lib/shop/data"}


def test_a_path_on_another_host_is_not_made_relative(shop, cli, report):
    shop.session.user(f"Never copy {shop.root}/data to backup:{shop.root}/data")
    cli("handoff", shop.saved())
    assert f"Never copy data to backup:{shop.root}/data" in [fact["text"] for fact in report("resume")["facts"]]


@pytest.mark.parametrize(
    "start",
    [
        "mysql -pabc123; ",
        "mysql -pabc123&&",
        "export DB_PASSWORD=abc123;",
        "(curl -u bob:abc123 x.test); ",
        "redis-cli -a abc123;",
        'grep "PASSWORD=" a.txt; ',
    ],
)
def test_a_waiting_command_is_saved_with_all_its_steps(start):
    session = ClaudeSession().user("Ship it.").bash(f'{start}git push "origin" main', "main -> main")
    waiting = compactor.snapshot(session.records[:-1])
    stepwise = compactor.snapshot(session.records[-1:], previous=waiting)
    cold = compactor.snapshot(session.records)
    writes = [[fact.text for fact in one.facts if fact.kind == "write"] for one in (stepwise, cold)]
    assert writes[0] == writes[1]
    assert any("git push" in text for text in writes[0])
    assert "abc123" not in waiting.carried


def test_a_folder_is_hashed_as_a_clone_has_it(shop):
    for name in ("shop/debug.log", "shop/logs/a.log", "dist/app.js"):
        shop.write(name, "1")
    shop.write(".gitignore", "*.log\ndist/\n")
    shop.commit()
    before = Digests(shop.root)
    source, built, as_released = before("shop"), before("dist"), before("shop", with_ignored=True)
    assert Digests(shop.root).matches("shop", as_released)

    (shop.root / "shop/debug.log").unlink()
    shutil.rmtree(shop.root / "shop/logs")
    assert Digests(shop.root)("shop") == source
    shop.write("shop/new.py", "")
    shop.write("dist/app.js", "2")
    assert not Digests(shop.root).matches("shop", source)
    assert not Digests(shop.root).matches("dist", built)


def test_only_hashing_counts_towards_its_time_limit(shop, monkeypatch):
    limited = Digests(shop.root, seconds=1.5)
    much_later = digests.time.monotonic() + 60
    monkeypatch.setattr(digests.time, "monotonic", lambda: much_later)
    assert limited("shop/cart.py") != digests.ABSENT


def test_a_path_in_a_submodule_does_not_hide_what_is_ignored(shop):
    for name, text in {".gitignore": ".env\n", "lib/.gitignore": "*.o\n", "lib/a.c": "", "lib/a.o": ""}.items():
        shop.write(name, text)
    for command in (["init"], ["add", "."], ["commit", "-m", "lib"]):
        shop.git("-C", "lib", *command)
    shop.commit()
    assert git.ignored(shop.root, ["lib/a.c", ".env", "lib/a.o", "shop/cart.py", ":odd"]) == {".env", "lib/a.o"}


def test_settings_in_the_environment_reach_git(shop, tmp_path, monkeypatch):
    shop.commit()
    (tmp_path / "ignore").write_text("*.bak\n")
    for name, value in {"COUNT": 1, "KEY_0": "core.excludesFile", "VALUE_0": tmp_path / "ignore"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", str(value))
    assert git.ignored(shop.root, ["a.bak", "a.py"]) == {"a.bak"}
