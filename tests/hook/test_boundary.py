"""Whatever the hook is given, it exits 0 and prints nothing that a host could trip over."""

import json
import os
import re
import subprocess
import sys

import pytest

from compactor.core.marker import OPENING
from compactor.hook.expiring import ExpiringText
from compactor.hosts import HOSTS
from tests.claude_session import ClaudeSession

RULE = "Never edit files under données/."
HOOK = [sys.executable, "-m", "compactor", "hook"]


@pytest.fixture
def transcript(home, project):
    return ClaudeSession(project).user(f"Add discounts to the cart. {RULE}").agent("Done.").write(home / "s1.jsonl")


@pytest.fixture
def payload(transcript, project):
    fields = {"session_id": "s1", "transcript_path": str(transcript), "cwd": str(project)}
    return lambda event="SessionStart": json.dumps(fields | {"hook_event_name": event, "source": "compact"})


def reply_of(run):
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.isascii()
    reply = json.loads(run.stdout)
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply["systemMessage"]


def imports_of(arguments, stdin):
    run = subprocess.run([sys.executable, "-v", *arguments], input=stdin, capture_output=True, text=True)
    return run.stdout, set(re.findall(r"^import '([\w.]+)'", run.stderr, re.MULTILINE))


@pytest.mark.parametrize("stdin", ["", '{"session_id": ', "[]", "\0\xff}", '{"a":' * 100_000 + "}"], ids=range(5))
def test_broken_json(spawn, stdin):
    run = spawn("hook", "gemini-cli", stdin=stdin)
    assert reply_of(run) == ("", "compactor: the hook expects the host's JSON payload on stdin")


@pytest.mark.parametrize("host", HOSTS)
def test_a_payload_with_nothing_useful_in_it(spawn, host):
    fields = ["session_id", "sessionId", "transcript_path", "cwd", "llm_request", "messages", "entries", "info"]
    payload = dict.fromkeys(fields, 7) | {"hook_event_name": "SessionStart", "source": "compact"}
    run = spawn("hook", host, "preCompact", stdin=json.dumps(payload))
    assert run.returncode == 0
    assert "unexpected" not in run.stdout + run.stderr and "Traceback" not in run.stderr and OPENING not in run.stdout


@pytest.mark.parametrize("closed", ["<&-", ">&- </dev/null", "<&- >&- 2>&-"])
def test_no_stdin_or_stdout(closed):
    assert (
        subprocess.run(["sh", "-c", f'"$@" {closed}', "sh", *HOOK, "gemini-cli"], capture_output=True).returncode == 0
    )


def test_a_payload_is_answered_though_stdin_stays_open(payload):
    with subprocess.Popen([*HOOK, "claude-code"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hook:
        print(payload(), file=hook.stdin, flush=True)
        assert OPENING in hook.stdout.read()
        assert hook.wait() == 0


@pytest.mark.parametrize("blocked", ["", "signal.SIGALRM"], ids=["interrupted", "uninterruptible"])
def test_it_gives_up_on_a_payload_that_never_comes(blocked):
    script = (
        f"import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [{blocked}]); "
        "from compactor import hook, hosts; hook.DEADLINE = 0.1; "
        "hook.run_hook(['gemini-cli'], hosts.HOOKS, hosts.READERS)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert json.load(hook.stdout) == {"systemMessage": "compactor: ran out of time"}
        assert hook.wait() == 0


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["--version"]])
def test_an_unknown_host(spawn, arguments):
    run = spawn("hook", *arguments, stdin="{}")
    assert (run.returncode, run.stdout) == (0, "")
    assert "unknown host" in run.stderr


def test_bad_flags_and_a_broken_policy_are_told_and_cost_nothing(spawn, payload, project):
    (project / ".compactor").mkdir()
    (project / ".compactor" / "policy.toml").write_text("[budget")
    text, message = reply_of(spawn("hook", "claude-code", "--frobnicate", "--budget", "lots", stdin=payload()))
    assert RULE in text
    assert all(part in message for part in ("--frobnicate", "lots", "policy.toml", "using the coding policy"))


def test_nothing_is_stored_without_the_redactions_of_a_broken_policy(spawn, payload, project, home):
    (project / ".compactor").mkdir()
    (project / ".compactor" / "policy.toml").write_text("budgte = 9\n[[redact]]\nid = 'all'\npattern = '.+'")
    text, message = reply_of(spawn("hook", "claude-code", stdin=payload()))
    assert RULE in text
    assert "not stored" in message
    assert not [path for path in (home / "state").rglob("*") if path.is_file() and RULE in path.read_text()]


def test_a_missing_transcript_falls_back_to_the_saved_snapshot(spawn, payload, transcript):
    assert "Standing instructions:" in spawn("hook", "claude-code", stdin=payload("PreCompact")).stdout
    transcript.unlink()
    text, message = reply_of(spawn("hook", "claude-code", stdin=payload()))
    assert RULE in text and "saved snapshot" in message

    text, message = reply_of(spawn("hook", "claude-code", stdin=payload().replace('"s1"', '"another session"')))
    assert text == "" and str(transcript) in message


def test_an_unwritable_store(spawn, payload, transcript):
    text, message = reply_of(spawn("hook", "claude-code", stdin=payload(), env={"COMPACTOR_HOME": f"{transcript}/x"}))
    assert RULE in text and "recall" not in text
    assert "not stored" in message


def test_an_ascii_locale_and_a_project_that_shadows_our_imports(payload, project):
    from compactor.system.launcher import PYTHON_COMMAND

    (project / "pydantic.py").write_text("raise SystemExit(2)")
    environment = os.environ | {"LC_ALL": "POSIX", "PATH": "", "PYTHONPATH": str(project)}
    command = [PYTHON_COMMAND[0], "-X", "utf8=0", *PYTHON_COMMAND[1:], "hook", "claude-code"]
    run = subprocess.run(command, input=f"\ufeff{payload()}", env=environment, capture_output=True, encoding="utf-8")
    assert RULE in reply_of(run)[0]


def test_installed_twice_it_injects_once(payload, home):
    (home / "payload").write_text(payload())
    hooks = []
    for _ in range(2):
        with (home / "payload").open() as stdin:
            hooks.append(subprocess.Popen([*HOOK, "claude-code"], stdin=stdin, stdout=subprocess.PIPE, text=True))
    assert sorted(hook.communicate()[0].count(OPENING) for hook in hooks) == [0, 1]
    assert all(path.stat().st_mode & 0o077 == 0 for path in [home / "state", *(home / "state").rglob("*")])


def test_importing_the_package_loads_nothing_else():
    loaded = imports_of(["-c", "import compactor"], "")[1] - imports_of(["-c", "import importlib, typing"], "")[1]
    assert loaded == {"compactor", "compactor.core", "compactor.core.version"}


def test_reading_a_transcript_imports_no_hook_or_installer():
    script = "import compactor; compactor.snapshot([{'role': 'user', 'content': 'Hello.'}])"  # every reader is tried
    imported = imports_of(["-c", script], "")[1]
    assert "compactor.hosts.copilot_cli.reader" in imported
    assert not imported & {"compactor.hook", "compactor.install"}


def test_the_hook_never_imports_the_command_line(payload):
    output, imported = imports_of([*HOOK[1:], "claude-code"], payload())
    assert OPENING in output
    assert not imported & {"typer", "click", "rich", "compactor.cli"}


def test_hooks_that_run_on_every_request_import_next_to_nothing(spawn, transcript):
    messages = [
        {"role": "user", "content": "<session_context></session_context>A summary."},
        {"role": "model", "content": "Got it. Thanks for the additional context!"},
    ]
    ids = {"session_id": "s1", "sessionId": "s1", "transcript_path": str(transcript), "transcriptPath": str(transcript)}
    compacted = json.dumps(ids | {"llm_request": {"messages": messages}})
    spawn("hook", "gemini-cli", stdin=compacted)
    spawn("hook", "copilot-cli", "preCompact", stdin=compacted)
    usual = imports_of(["-c", "import encodings.utf_8_sig, json, runpy, signal, threading, typing, zlib"], "")[1]

    for arguments, stdin, injects in [
        (["gemini-cli"], json.dumps(ids), False),
        (["gemini-cli"], compacted, True),
        (["copilot-cli", "postToolUse"], compacted, True),
        (["copilot-cli", "postToolUse"], compacted, False),
    ]:
        output, imported = imports_of([*HOOK[1:], *arguments], stdin)
        assert (OPENING in output) is injects
        assert {name.partition(".")[0] for name in imported - usual} == {"compactor"}


@pytest.mark.parametrize("policy", ["coding", "support"])
def test_a_stalled_transcript_falls_back_to_the_saved_snapshot(spawn, payload, transcript, policy):
    spawn("hook", "claude-code", stdin=payload("PreCompact"))
    transcript.unlink()
    os.mkfifo(transcript)
    # Everything is imported first, and the interruptions come early, so that a busy machine has time to spare.
    script = (
        "import compactor.hook.handler, compactor.hosts.claude_code.hook; from compactor import hook, hosts; "
        "hook.DEADLINE, hook._INTERRUPT_SHARE, hook._REPEAT_SHARE = 100, 0.015, 0.025; "
        f"hook.run_hook(['claude-code', '--policy', '{policy}'], hosts.HOOKS, hosts.READERS)"
    )
    text, message = reply_of(
        subprocess.run([sys.executable, "-c", script], input=payload(), capture_output=True, text=True)
    )
    assert RULE in text and "saved snapshot" in message


def test_every_run_deletes_expired_notes(spawn, home):
    ExpiringText("gemini-cli", "ended long ago").write("A snapshot.", -1)
    spawn("hook", "copilot-cli", "postToolUse", stdin='{"sessionId": "s1"}')
    assert not any((home / "state" / "notes").iterdir())


def test_a_tilde_in_compactor_home_makes_no_folder_in_the_project(spawn, home, project):
    spawn("hook", "gemini-cli", stdin="{}", env={"COMPACTOR_HOME": "~/elsewhere"})
    assert (home / "elsewhere" / "fired").is_dir() and not (project / "~").exists()
