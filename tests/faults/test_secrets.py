"""A secret is planted in every channel, and then looked for in everything that is printed or stored."""

import json
import re
import subprocess

import pytest

import compactor
from compactor.hook import cache as bookmark
from compactor.hook.handler import Handler
from compactor.hook.invocation import Invocation
from compactor.hook.payload import Payload
from compactor.hosts import READERS
from compactor.testing import Conversation
from tests.claude_session import ClaudeSession
from tests.transcript.sessions import ASK, RULE, SESSIONS, jsonl

PLANTED = re.compile(r"Planted([A-Za-z]+)")
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b1m\x08\r\x0b\x0c\u202e"
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def token(channel):
    return f"ghp_Planted{channel}0123456789abcdefghij"


def staff_number(channel):
    """Secret only by the project's policy."""
    return f"staff_Planted{channel}_77"


def with_escapes(channel):
    return f"word{ESCAPES}{channel}"


POLICY = """
extends = "coding"
protected = ["vault/"]
redact = [{ id = "staff", pattern = 'staff_\\w+' }]
extract = [
  { id = "sent", kind = "write", from = "tool", tools = ["mcp__*"], record = "result.id", keep = ["arguments.to"] },
]
"""


def plant(project, make):
    """A repository, and a session in it that stops with a call and a message still waiting."""
    branch = "fix/" + re.sub(r"[\x00-\x20\[]", "", make("Branch"))
    files = {
        f"shop/{make('FileName')}.py": "x = 1\n",
        f"vault/{make('ProtectedName')}": "",
        "shop/cart.py": f"def total():\n    pass\n\n\ndef {make('DefinedName')}():\n    pass\n",
        ".compactor/policy.toml": POLICY,
        ".compactor/pins.toml": f"[[pin]]\ntext = {json.dumps('Never print ' + make('PinFile'))}\n",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    subprocess.run(["git", "init", "-q", "-b", branch], check=True)

    session = ClaudeSession(cwd=project, branch=branch)
    session.user(f"Add coupons to the cart. Never log the key {make('Prompt')} anywhere.")
    session.agent(f"I decided to use {make('AgentText')} because it works. Shall I deploy with {make('Offer')}?")
    session.user("yes")
    session.user("Here is the log:\n```\n" + f"12:00:01 ERROR key {make('Paste')} refused\n" * 40 + "```")
    session.user(f"<command-name>/review</command-name><command-args>key {make('Slash')}</command-args>")
    for name in list(files)[:3:2]:
        session.edit(name, files[name])
    session.tool("Read", {"file_path": f"{project}/{make('ReadName')}.txt"}, f"key {make('ReadOutput')}")
    todo = {"content": f"Rotate key {make('Todo')}", "status": "pending", "activeForm": make("Todo")}
    session.tool("TodoWrite", {"todos": [todo]})
    session.tool("ExitPlanMode", {"plan": f"# Plan\n1. Replace key {make('Plan')}\n2. Test it"}, "User has approved")
    session.compact(f'Work on key {make("Summary")}.\nStanding instructions:\n- "Never log the key {make("Prompt")}"')
    session.bash(f"pytest -k {make('Command')}", f"FAILED t.py::test_key - assert '{make('Failure')}' == 1", 1)
    session.bash(f"ruff check {make('Passing')}", "All checks passed!")
    session.bash(f"git push https://example.com/{make('Push')} main", f"remote: key {make('PushOutput')}")
    session.bash(f"cd {make('Folder')} && git checkout -b {make('NewBranch')}")
    session.tool("mcp__mail__send", {"to": make("Argument"), make("Key"): 1}, json.dumps({"id": make("Record")}))
    session.tool("mcp__mail__create", {"to": "a"}, f"Error: key {make('ToolError')}", error=True)
    session.tool("Skill", {"skill": make("Skill")})
    session.tool("Bash", {"command": f"serve {make('Job')}", "run_in_background": True}, "running with ID: b1")
    session.tool("Task", {"description": make("Subagent"), "prompt": make("Brief")}, f"key {make('Report')}")
    question = {"questions": [{"question": f"Which key, {make('Question')}?", "options": []}]}
    answers = {"answers": {question["questions"][0]["question"]: make("Answer")}}
    session.tool("AskUserQuestion", question, "answered", toolUseResult=question | answers)
    session.agent(f"Found that key {make('Note')} is stale. Next I will revoke {make('NextStep')}.")
    session.call("Bash", {"command": f"git push {make('PendingCommand')}"})
    session.call("mcp__mail__send", {"to": make("PendingArgument")})
    session.call("AskUserQuestion", {"questions": [{"question": make("PendingQuestion"), "options": []}]})
    session.records.append({"type": "queue-operation", "operation": "enqueue", "content": f"use {make('Queued')}"})
    return session


def everything_shown(cli, project, tmp_path, monkeypatch, make):
    """Each output and each stored file, by name."""
    monkeypatch.setattr(bookmark, "SMALLEST", 0)
    session = plant(project, make)
    transcript = session.write(tmp_path / "session.jsonl")
    capture = Handler(Invocation(["claude-code"], READERS), Payload("s1", transcript, project))
    stored, delivery = capture.save(), capture.deliver()
    assert "Never log the key" in delivery.text
    assert "test_key" in delivery.text
    shown = {"hook": f"{delivery.text}\n{delivery.message}"}
    shown["carried"] = compactor.snapshot(transcript, policy=project / ".compactor/policy.toml").carried

    (project / "shop/cart.py").write_text(f"def total():\n    pass\n\n\ndef {make('NewName')}():\n    pass\n")
    (project / "vault" / make("AddedName")).touch()
    (project / make("Artifact")).touch()
    other = ClaudeSession().user("Hello.").write(tmp_path / "other.jsonl")
    changes = [
        ["pin", f"Keep {make('Pin')} safe"],
        ["ledger", "init", "port", "--item", "1", "--item", "2"],
        ["ledger", "mark", "port", "1", "edited", "--evidence", make("Evidence"), "--set", f"k={make('Value')}"],
        ["ledger", "check", "port", "2", "--", "true", make("Check")],
        ["handoff", transcript],
        ["forget", next(fact.id for fact in stored.facts if fact.kind == "task")],
    ]
    reports = [["show"], ["list"], ["explain"], ["verify"], ["resume"], ["ledger", "status", "port"]]
    reports += [["snapshot", transcript, "--root", project], ["audit", transcript, "--all"], ["diff", other, stored.id]]
    reports += [["recall", stored.id, word, "--budget", "9000"] for word in ("key", "planted", "e")]
    commands = [*changes, *reports, *([*report, "--format", "json"] for report in reports)]
    commands += [["show", "--format", "toml"], ["diff", other, transcript, "--format", "markdown"]]
    for command in commands:
        result = cli(*command)
        assert result.returncode in (0, 1), result
        shown[" ".join(map(str, command))] = result.stdout + result.stderr
    for command in (
        ["init", "port", "--item", make("Item")],
        ["mark", "port", "1", "edited", "--artifact", make("Artifact")],
    ):
        shown[f"ledger {command[0]}"] = cli("ledger", *command).stdout

    written = [
        *(tmp_path / "home").rglob("*"),
        *(project / ".compactor").rglob("[!p]*.toml"),
        *project.glob(".*/ledgers/*"),
    ]
    assert {"cache", "forgotten", "ledgers"} <= {path.parent.name for path in written}
    return shown | {str(path): path.read_bytes().decode() for path in written if path.is_file()}


def found_in(shown, pattern):
    found = {name: sorted(set(pattern.findall(text))) for name, text in shown.items()}
    return "\n".join(f"{name!r}: {matches}" for name, matches in found.items() if matches)


@pytest.mark.parametrize("make", [token, staff_number])
def test_no_secret_is_shown_or_stored(cli, project, tmp_path, monkeypatch, make):
    shown = everything_shown(cli, project, tmp_path, monkeypatch, make)
    assert not (found := found_in(shown, PLANTED)), found


def test_no_control_character_is_shown(cli, project, tmp_path, monkeypatch):
    shown = everything_shown(cli, project, tmp_path, monkeypatch, with_escapes)
    assert not (found := found_in(shown, CONTROLS)), found


@pytest.mark.parametrize("policy", ["coding", "support", "ops", "research"])
def test_a_pasted_key_is_masked_though_a_blank_line_parts_it(policy):
    lines = ["-----BEGIN PGP PRIVATE" + " KEY BLOCK-----", "Version: 2", "", "PlantedKey+4711/x", "=a1"]
    pasted = "\n".join([*lines, "-----END PGP PRIVATE KEY BLOCK-----"])
    chat = Conversation().user(f"Never share this key:\n\n{pasted}\n\nPlease refund order 4711.")
    snapshot = compactor.snapshot(chat.records, policy=policy)
    assert not PLANTED.search(snapshot.model_dump_json() + snapshot.carried)


def test_recall_masks_an_argument_that_only_its_key_shows_to_be_secret(cli, tmp_path):
    arguments = {"host": "gateway", "api_key": "PlantedShort", "auth": {"secret": {"value": "PlantedNested"}}}
    found = cli(
        "recall", ClaudeSession().call("connect", arguments).write(tmp_path / "session.jsonl"), "gateway"
    ).stdout
    assert 'host: "gateway" api_key: "[redacted]"' in found
    assert not PLANTED.search(found)


@pytest.mark.parametrize("host", [host for host in SESSIONS if host != "messages"])
def test_no_reader_keeps_a_secret_in_the_cache_wherever_it_stops(home, project, tmp_path, monkeypatch, host):
    monkeypatch.setattr(bookmark, "SMALLEST", 0)
    words = json.dumps(SESSIONS[host](), ensure_ascii=False)
    for place in (ASK, RULE, "tides", "pytest", "main"):
        words = re.sub(rf'(?<!"kind": "){re.escape(place)}', f"{place}/{token('Anywhere')}", words)
    records, transcript, caches = json.loads(words), tmp_path / "session.jsonl", 0
    for end in range(1, len(records) + 1):
        transcript.write_bytes(jsonl(records[:end]))
        Handler(Invocation([host], READERS), Payload("s1", transcript, project)).save()
        stored = {str(path): path.read_text(encoding="utf-8") for path in home.rglob("*.*") if path.is_file()}
        assert not (found := found_in(stored, PLANTED)), found
        caches += any(home.glob("state/cache/*.json"))
    assert caches


@pytest.mark.parametrize(
    "policy",
    [
        f'extends = "{token("Extends")}"',
        f"{token('Key')} = 1",
        f"[[redact]]\nid = 'a'\npattern = '({token('Pattern')}'",
        f"template = '{{{{ {token('Variable')} }}}}'",
        f"[{token('Table')}]\n[{token('Table')}]",
    ],
)
def test_a_policy_error_quotes_no_secret(cli, home, project, tmp_path, policy):
    (project / ".compactor").mkdir()
    (project / ".compactor/policy.toml").write_text(policy)
    transcript = ClaudeSession().user("Add coupons.").write(tmp_path / "session.jsonl")
    delivery = Handler(Invocation(["claude-code"], READERS), Payload("s1", transcript, project)).deliver()
    checked = cli("policy", "check")
    assert "policy.toml" in delivery.message
    assert checked.returncode == 2
    said = [delivery.message, (home / "state/hook.log").read_text(), checked.stderr, cli("policy", "list").stdout]
    assert not PLANTED.findall(" ".join(said))
