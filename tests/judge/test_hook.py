"""`install --judge`, and the hook's child."""

import json
import shutil

import pytest

from tests.claude_session import ClaudeSession
from tests.judge.scripted import GOAL, RULE, command, lists, wait_until
from tests.machine import programs  # noqa: F401

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def session(project):
    (project / ".compactor").mkdir()
    return ClaudeSession(project).user(GOAL).agent("Ok.").user(RULE).agent("Ok.")


@pytest.fixture
def compact(spawn, session, home, project):
    """Plays a compaction on Claude Code, which writes its summary after the hook. Gives the hook's reply."""

    def run(summary="Some work happened.", waits=True, env=None):
        before, path = answer_files(home), session.user("Now write a Dockerfile.").write(home / "s.jsonl")
        payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "s1", "cwd": str(project)}
        reply = spawn("hook", "claude-code", stdin=json.dumps(payload | {"transcript_path": str(path)}), env=env)
        session.compact(summary).write(path)
        if waits:
            wait_until(lambda: answer_files(home) != before)
        return reply.stdout

    return run


def judged(run):
    facts = json.loads(run.stdout)["facts"]
    return [fact["text"] for fact in facts if (fact["kind"], fact["judged_by"]) == ("constraint", "judge")]


def answer_files(home):
    return {path: path.read_text() for path in (home / "state" / "answers").glob("[!.]*")}


def test_its_answer_counts_from_the_next_compaction_and_is_private_until_pruned(cli, compact, home):
    cli("install", "claude-code", "--judge", command(home / "log", lists(RULE, lifted=f"use {TOKEN}")))
    compact()
    assert judged(cli("show", "--format", "json")) == []
    shutil.rmtree(home / "state" / "snapshots")  # and with them the cache is void
    assert RULE in compact()
    assert judged(cli("show", "--format", "json")) == [RULE]
    assert (home / "log").read_text().count(GOAL) == 1
    assert judged(cli("snapshot", home / "s.jsonl", "--root", ".", "--format", "json")) == [RULE]

    ((path, text),) = answer_files(home).items()
    assert TOKEN not in text and path.stat().st_mode & 0o077 == 0
    cli("prune", "--older-than", "1")
    assert path.exists()
    cli("prune", "--older-than", "0")
    assert not path.exists()


def test_the_hook_does_not_wait_and_a_failure_is_told_at_the_next_compaction(cli, compact, home):
    cli("install", "claude-code", "--judge", f"until [ -e {home}/go ]; do /bin/sleep 0.1; done; echo no key; exit 1")
    assert "compactor: kept" in compact(waits=False)
    (home / "go").touch()
    wait_until(lambda: answer_files(home))
    assert "the judge failed: exit status 1: no key" in json.loads(compact())["systemMessage"]


def test_messages_that_the_summary_covers_are_not_sent(cli, compact, home):
    cli("install", "claude-code", "--judge", command(home / "log"))
    compact(lists(RULE))
    assert not (home / "log").exists()


def test_after_a_rewind_an_answer_holds_only_for_the_messages_that_are_left(cli, compact, session, home):
    cli("install", "claude-code", "--judge", command(home / "log"))
    fork = session.parent
    compact()
    session.parent = fork
    session.user("I prefer tabs over spaces in this project.").agent("Ok.")
    assert "I prefer tabs" in compact()
    assert judged(cli("show", "--format", "json")) == [RULE]
    log = (home / "log").read_text()
    assert log.count(GOAL) == log.count("<message>\nI prefer tabs") == 1


def test_a_hook_that_the_judge_sets_off_does_nothing(cli, compact, home):
    cli("install", "claude-code", "--judge", f"/usr/bin/env > {home}/variables")
    assert cli("doctor", "claude-code").returncode == 1
    variables = dict(line.partition("=")[::2] for line in (home / "variables").read_text().splitlines())
    assert compact(waits=False, env=variables) == ""


def test_a_project_that_brings_its_own_state_folder_cannot_turn_it_on(spawn, compact, project, home):
    moved = {"COMPACTOR_HOME": str(project / "state"), "HOME": str(project)}
    spawn("install", "claude-code", "--judge", command(home / "log"), env=moved)
    reply = json.loads(compact(waits=False, env=moved))
    assert "a judge that is chosen within the project is not run" in reply["systemMessage"]


def test_doctor_tries_it_until_it_is_turned_off_or_uninstalled(cli, home):
    def judge():
        checkup = json.loads(cli("doctor", "pi", "--format", "json").stdout)["hosts"][0]
        return checkup["judge"], checkup["judge_answered"]

    cli("install", "pi", "--judge", "exit 1", "--dry-run")
    cli("install", "pi")
    assert judge() == (None, None)
    assert "redacted, to `" in cli("install", "pi", "--judge", command(home / "log")).stderr
    assert "--judge" not in cli("install", "pi").stderr
    assert judge() == (command(home / "log"), True)
    cli("install", "pi", "--scope", "project", "--judge", "off")
    assert judge() == (None, None)
    cli("uninstall", "pi", "--scope", "project")
    assert judge()[1] is True
    cli("uninstall", "pi")
    assert not list((home / "state" / "judges").iterdir())


@pytest.mark.parametrize(("host", "mention"), [("codex", "--judge host"), ("gemini-cli", "--judge COMMAND")])
def test_install_mentions_it_where_the_summariser_cannot_be_instructed(cli, host, mention):
    assert mention in cli("install", host).stderr
    assert "--judge" not in cli("install", "claude-code", "opencode").stderr


@pytest.mark.parametrize("host", ["gemini-cli", "copilot-cli"])
def test_a_host_with_no_safe_way_to_ask_it_is_refused_by_name(cli, host, home):
    run = cli("install", host, "--judge", "host")
    assert run.returncode == 2 and f"{host} cannot be asked" in run.stderr
    assert not list(home.iterdir())
