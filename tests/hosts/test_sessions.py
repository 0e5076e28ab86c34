"""Finding this project's newest session. tests/real_hosts checks each host's real layout."""

import os
import re

from compactor.install.host_data import write_records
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
