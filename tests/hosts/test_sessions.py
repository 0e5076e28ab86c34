"""Finding this project's newest session. tests/real_hosts checks each host's real layout."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from compactor.hosts.setups import setup_of
from compactor.install.host_data import write_records
from compactor.text import paths
from tests.claude_session import ClaudeSession


def at(path, time):
    os.utime(path, (time, time))


def codex_session(home, name, prompt, time, **header):
    folder = home / ".codex" / "sessions" / "2026" / "01" / "02"
    folder.mkdir(parents=True, exist_ok=True)
    said = {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}}
    at(write_records(folder / f"rollout-{name}.jsonl", [{"type": "session_meta", "payload": header}, said]), time)


def test_the_newest_of_any_host_wins_but_never_another_projects_or_a_subagents(cli, home, project):
    folder = home / ".claude" / "projects" / re.sub(r"[\W_]", "-", str(project))
    claude = ClaudeSession(project).user("Add discounts to the cart.").write(folder / "s1.jsonl")
    at(claude, 1000)
    codex_session(home, "ours", "Add taxes to the invoice.", 2000, cwd=str(project))
    codex_session(home, "theirs", "Paint the shed.", 3000, cwd=str(home))
    codex_session(home, "child", "List the callers.", 3000, cwd=str(project), source={"subagent": {}})
    assert "Add taxes" in cli("snapshot").stdout

    at(claude, 2500)
    assert "Add discounts" in cli("snapshot").stdout


def test_one_hosts_damaged_files_do_not_hide_anothers_session(cli, home, project):
    codex_session(home, "ours", "Add taxes to the invoice.", 2000, cwd=str(project))
    for path in (".local/share/opencode/opencode.db", ".gemini/projects.json", ".copilot/session-state/1/events.jsonl"):
        (home / path).parent.mkdir(parents=True)
        (home / path).write_bytes(b"\xff damaged" * 100)
    assert "Add taxes" in cli("snapshot").stdout


def pi_session(folder, name, prompt, cwd, time):
    folder.mkdir(parents=True, exist_ok=True)
    said = {"type": "message", "id": "1", "parentId": None, "message": {"role": "user", "content": prompt}}
    at(write_records(folder / f"{name}.jsonl", [{"type": "session", "id": name, "cwd": str(cwd)}, said]), time)


@pytest.mark.parametrize("moved_by", ["variable", "setting"])
def test_a_session_folder_that_pi_shares_between_projects(cli, home, project, monkeypatch, moved_by):
    pi_session(home / "all", "ours", "Add taxes to the invoice.", project, 1000)
    pi_session(home / "all", "theirs", "Paint the shed.", home, 2000)
    if moved_by == "variable":
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "~/all")
    else:
        (project / ".pi").mkdir()
        (project / ".pi" / "settings.json").write_text('{"sessionDir": "~/all"}')
    assert "Add taxes" in cli("snapshot").stdout


@pytest.mark.parametrize(
    ("file", "variable"), [("opencode-dev.db", ""), ("work.sqlite", "work.sqlite"), ("work.sqlite", "{}/work.sqlite")]
)
def test_opencodes_other_databases_and_its_windows_paths(home, monkeypatch, file, variable):
    data = home / ".local" / "share" / "opencode"
    data.mkdir(parents=True)
    monkeypatch.setenv("OPENCODE_DB", variable.format(data))
    with closing(sqlite3.connect(data / file)) as database, database:
        database.execute("CREATE TABLE session (id, time_updated, revert, directory, parent_id)")
        rows = [("ours", "c:/users/pat/Shop"), ("theirs", "C:/Users/Pat/shop2")]
        database.executemany("INSERT INTO session VALUES (?, 1, NULL, ?, NULL)", rows)
    found = setup_of("opencode").sessions(PureWindowsPath(r"C:\Users\Pat\shop"))
    assert [session.name.split()[0] for session in found] == ["ours"]


@pytest.mark.parametrize(
    ("path", "root", "expected"),
    [
        ("C:/users/pat/SHOP/src/Cart.py", "C:/Users/Pat/shop", "src/Cart.py"),
        ("//NAS/Shop/cart.py", "//nas/shop", "cart.py"),
        ("C:/Users/Pat/shop2/cart.py", "C:/Users/Pat/shop", "C:/Users/Pat/shop2/cart.py"),
        ("/home/pat/Shop/cart.py", "/home/pat/shop", "/home/pat/Shop/cart.py"),
    ],
)
def test_only_windows_paths_are_compared_without_case(path, root, expected):
    assert paths.relative(path, root) == expected
