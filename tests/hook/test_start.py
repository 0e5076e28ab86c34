"""What a new session is told, and what crosses /clear. tests/real_hosts has the same with the real CLIs."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

import compactor
from compactor.core.marker import OPENING, START_LINE
from compactor.hook import start_notice
from compactor.hosts import HOSTS
from tests.claude_session import ClaudeSession
from tests.hook.test_boundary import HOOK, imports_of
from tests.hook.test_hosts import PROMPT, RULE, respond, session_start

PIN = "Prices are whole cents."
STARTUP = {"hook_event_name": "SessionStart", "source": "startup"}
STARTS = {host: ([], STARTUP) for host in HOSTS} | {
    "copilot-cli": (["sessionStart"], {"source": "new"}),
    "opencode": ([], {"event": "start"}),
    "pi": ([], {"event": "start"}),
}
HEAVY = {"pydantic", "msgspec", "jinja2", "tiktoken", "tomllib"}


def start(session_id="s1"):
    """What the model and the user are told."""
    reply = respond("claude-code", **STARTUP, session_id=session_id) or {}
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")


def hand_off(cli, home, project):
    (project / "cart.py").write_text("def total(): ...\n")
    session = ClaudeSession()
    session.common["cwd"] = str(project)
    session.user(PROMPT).tool("Write", {"file_path": str(project / "cart.py"), "content": "def total(): ...\n"})
    session_start(session.write(home / "old.jsonl"), session_id="old")
    assert cli("handoff").returncode == 0


@pytest.mark.parametrize("host", HOSTS)
def test_with_nothing_to_say_nothing_heavy_is_imported(host):
    arguments, payload = STARTS[host]
    stdin = json.dumps(payload | {"session_id": "s1", "sessionId": "s1"})
    output, imported = imports_of([*HOOK[1:], host, *arguments], stdin)
    assert not any(json.loads(output or "{}").values())
    assert "compactor.hook.start" in imported and not imported & HEAVY


@pytest.mark.parametrize("host", HOSTS)
def test_pins_come_once_under_their_files_names(cli, host):
    cli("pin", PIN)
    cli("pin", "--user", "Answer in English.")
    arguments, payload = STARTS[host]
    first, second = (str(respond(host, *arguments, **payload)) for _ in range(2))
    if host == "gemini-cli":
        assert PIN not in first
        first, second = (str(respond(host, hook_event_name="BeforeAgent")) for _ in range(2))
    assert f'## Rules in .compactor/pins.toml\\n- "{PIN}"' in first
    assert '/pins.toml\\n- "Answer in English."' in first
    assert PIN not in second


def test_the_command_for_a_ledgers_next_item_works(cli):
    cli("ledger", "init", "port", "--item", "one", "--item", "part two; $(touch ran)")
    cli("ledger", "init", "over", "--item", "last")
    for plan, item in (("port", "one"), ("over", "last")):
        cli("ledger", "mark", plan, item, "done", "--evidence", "Seen.")
    text, message = start()
    assert "- Next: port item part two; $(touch ran): pending" in text and "over.toml" not in text
    assert message == "compactor: started with the ledger port."

    command = text.partition("- Record progress: ")[2].splitlines()[0].replace("in-progress|edited|done", "done")
    subprocess.run(command, shell=True, check=True)
    assert start("s2") == ("", "") and not os.path.exists("ran")


def test_a_handoff_gets_one_line_with_its_age_and_drift_and_none_of_its_words(cli, home, project):
    hand_off(cli, home, project)
    assert ".compactor/handoff.toml is 0 minutes old; no drift." in start()[0]
    (project / "cart.py").write_text("")
    os.utime(project / ".compactor" / "handoff.toml", (0, time.time() - 3.5 * 24 * 3600))
    _, _, line = start("s2")[0].splitlines()
    assert "is 3 days old; drift in cart.py." in line and line.endswith(" resume")


def test_a_cloned_handoff_is_as_old_as_its_commit(cli, home, project, monkeypatch):
    hand_off(cli, home, project)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time() - 9.5 * 24 * 3600)} +0000")
    subprocess.run("git init -q; git add .; git -c user.name=A -c user.email=a@b commit -qm A", shell=True, check=True)
    assert "is 9 days old" in start()[0]


@pytest.mark.parametrize("name", ["pins.toml", "ledgers/bad.toml", "handoff.toml"])
@pytest.mark.parametrize(
    "damage",
    [lambda path: path.write_bytes(b"\xff[["), lambda path: path.write_text("format = 99"), os.mkfifo, os.mkdir],
    ids=["bytes", "newer", "pipe", "folder"],
)
def test_a_damaged_file_costs_only_its_own_lines(cli, project, name, damage):
    cli("ledger", "init", "port", "--item", "one")
    damage(project / ".compactor" / name)
    text, message = start()
    assert "port item one" in text and name not in text
    assert name in message and "going on without it" in message


def test_a_slow_file_is_given_up(cli, project, monkeypatch):
    cli("pin", PIN)
    monkeypatch.setattr(start_notice, "read_handoff", lambda root: time.sleep(600))
    text, message = start()
    assert PIN in text and "handoff.toml: too slow to read" in message


def test_too_many_pins_are_left_out_whole_and_secrets_are_masked(project):
    rules = ["Log in with ghp_" + "a1B2" * 9, *(f"Rule {number} holds {'always ' * 30}now." for number in range(99))]
    (project / ".compactor").mkdir()
    (project / ".compactor" / "pins.toml").write_text("".join(f'[[pin]]\ntext = "{rule}"\n' for rule in rules))
    text, message = start()
    shown = text.count('now."')
    assert len(text) <= 10_000 and "a1B2" not in text and shown == text.count("Rule ") > 10
    assert f"{99 - shown} more lines" in text and "did not fit" in message


def test_the_notice_is_neither_the_users_words_nor_the_snapshot_that_is_owed(cli, home):
    cli("pin", "Never use floats.")
    text, _ = start()
    pasted = compactor.snapshot([{"role": "user", "content": f"{text}\n{PROMPT}"}]).text
    assert RULE in pasted and "floats" not in pasted and START_LINE not in pasted
    session = ClaudeSession().user(PROMPT).compact().attachment("hook_additional_context", content=[text])
    assert OPENING in session_start(session.write(home / "s1.jsonl"), "resume")


def test_qwen_code_is_told_again_when_it_resumes(cli):
    cli("pin", PIN)
    for moment, source in enumerate(["startup", "resume"]):
        assert PIN in session_start("", source, "qwen-code", timestamp=str(moment))


class TestClear:
    @pytest.fixture(autouse=True)
    def asked_to_carry(self, project, monkeypatch):
        monkeypatch.setenv("CLAUDE_PID", "41")
        (project / ".compactor").mkdir()
        self.policy = project / ".compactor" / "policy.toml"
        self.policy.write_text('extends = "coding"\nacross_clear = ["constraint", "decision"]')

    def end(self, path):
        respond(
            "claude-code", hook_event_name="SessionEnd", reason="clear", session_id=path.stem, transcript_path=str(path)
        )

    def clear(self, path, new):
        self.end(path)
        return session_start(path.with_stem(new), "clear", session_id=new)

    @pytest.fixture
    def first(self, home):
        return ClaudeSession().user(PROMPT).agent("Started.").write(home / "s1.jsonl")

    def test_only_the_named_kinds_cross(self, first):
        text = self.clear(first, "s2")
        assert f'"{RULE}" (from before /clear)' in text and "discounts" not in text

    def test_a_settled_choice_crosses_as_the_users(self, home):
        choice = "The invoices stay in SQLite."
        lists = f'Standing instructions: none\nSettled by the user:\n- "{choice}"\nNo longer applies: none'
        session = ClaudeSession().user(PROMPT).agent("Started.").user(choice).agent("Fine.").compact(lists)
        before = session_start(session.user("Now add taxes.").write(home / "s1.jsonl"))
        heading = before.partition(choice)[0].rpartition("## ")[2].splitlines()[0]
        assert f'## {heading}\n- "{choice}"' in self.clear(home / "s1.jsonl", "s2")
        later = ClaudeSession().user("Add a chart.").agent("Done.").write(home / "s2.jsonl")
        assert f'## {heading}\n- "{choice}"' in session_start(later, session_id="s2")

    def test_facts_stored_in_format_1_still_open(self, first, home):
        self.clear(first, "s2")
        (path,) = (home / "state" / "inherited").iterdir()
        expiry = path.stat().st_mtime
        path.write_bytes((Path(__file__).parents[1] / "formats" / "inherited-1.json").read_bytes())
        os.utime(path, (expiry, expiry))
        second = ClaudeSession().user("Add taxes.").agent("Done.").write(home / "s2.jsonl")
        assert '"Always keep prices in whole cents." (from before /clear)' in session_start(second, session_id="s2")

    def test_it_is_off_by_default(self, first):
        self.policy.write_text('extends = "coding"')
        assert self.clear(first, "s2") == ""

    def test_nothing_comes_from_another_process_or_comes_twice(self, first, monkeypatch):
        self.end(first)
        assert session_start("", "startup", session_id="s2") == ""
        monkeypatch.setenv("CLAUDE_PID", "42")
        assert session_start("", "clear", session_id="s3") == ""
        monkeypatch.setenv("CLAUDE_PID", "41")
        assert [RULE in session_start("", "clear", session_id=name) for name in ("s4", "s5")] == [True, False]

    def test_it_outlasts_compactions_and_further_clearings(self, first, home):
        self.clear(first, "s2")
        second = ClaudeSession().user("Add taxes to the invoice.").agent("Done.").compact().write(home / "s2.jsonl")
        assert session_start(second, session_id="s2").count(RULE) == 1
        assert RULE not in session_start(second, session_id="another")
        self.clear(second, "s3")
        assert f'"{RULE}" (from before /clear)' in self.clear(home / "s3.jsonl", "s4")

    @pytest.mark.parametrize(
        ("later", "summary"),
        [
            ("You can edit files under migrations/ now.", "Work went on."),
            ("The schema is open again.", f'Standing instructions: none\nNo longer applies:\n- "{RULE}"'),
        ],
    )
    def test_the_user_can_still_lift_it(self, first, home, later, summary):
        self.clear(first, "s2")
        second = ClaudeSession().user("Add taxes.").agent("Done.").user(later).agent("Fine.").compact(summary)
        text = session_start(second.write(home / "s2.jsonl"), session_id="s2")
        assert OPENING in text and RULE not in text

    def test_forget_and_prune_reach_it(self, first, home, cli):
        self.clear(first, "s2")
        second = ClaudeSession().user("Add taxes.").agent("Done.")
        session_start(second.write(home / "s2.jsonl"), session_id="s2")
        (rule,) = [fact for fact in json.loads(cli("show", "--format", "json").stdout)["facts"] if RULE in fact["text"]]
        cli("forget", rule["id"])
        text = session_start(second.compact().user("Go on.").write(home / "s2.jsonl"), session_id="s2")
        assert OPENING in text and RULE not in text
        cli("prune", "--older-than", "0")
        assert not any(RULE in path.read_text() for path in (home / "state").rglob("*") if path.is_file())
