"""`ledger run`, with real commands."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tomllib
from hashlib import sha256
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs process groups")

FILE = Path(".compactor/ledgers/port.toml")
FORMATS = Path(__file__).parents[1] / "formats"


def sh(script):
    return shlex.join(["sh", "-c", script])


GROW = sh("echo x >> work")


def rounds():
    return [step for step in tomllib.loads(FILE.read_text())["step"] if step["action"] == "round"]


@pytest.fixture(autouse=True)
def ledger(cli):
    cli("ledger", "init", "port", "--item", "10", "--item", "11")


@pytest.fixture
def run(cli, report):
    """The stop reason and the number of rounds, after checking what holds for every run."""

    def run(step, check, *options):
        result = cli("ledger", "run", "port", "10", "--exec", step, "--check", check, "--format", "json", *options)
        found = json.loads(result.stdout)
        passed = found["stop_reason"] == "passed"
        assert (result.returncode, found["verified"]) == (0 if passed else 1, passed)
        assert rounds()[-1]["stop_reason"] == found["stop_reason"]
        if not Path(".compactor/policy.toml").exists():
            assert report("ledger", "status", "port")["items"][0]["status"] == ("verified" if passed else "in-progress")
        return found["stop_reason"], len(found["rounds"])

    return run


def test_passed_with_a_receipt_for_each_round(run, shop):
    shop.commit()
    before = FILE.read_text()
    check = sh("cat work; test $(wc -l < work) -eq 2")
    assert run(GROW, check, "--model", "m1") == ("passed", 2)
    assert FILE.read_text().startswith(before)
    first, second = rounds()
    del first["time"]
    assert first == {
        "action": "round",
        "item": "10",
        "number": 1,
        "exec": {"command": GROW, "exit_status": 0, "output_sha256": sha256(b"").hexdigest()},
        "checks": [{"command": check, "exit_status": 1, "output_sha256": sha256(b"x\n").hexdigest()}],
        "revision": shop.git("rev-parse", "HEAD").decode().strip(),
        "model": "m1",
    }
    assert [ran["exit_status"] for ran in second["checks"]] == [0, 0]


def test_max_iterations_while_the_tree_or_the_output_changes(run):
    assert run(GROW, "false", "--max-iterations", "3") == ("max-iterations", 3)
    assert run("true", sh("echo x >> ../count; wc -l ../count; false"), "--max-iterations=3") == ("max-iterations", 3)


def test_no_progress_whatever_the_timings_and_ignored_files(run, shop):
    assert run("false", sh('echo "1 failed in 0.$$s"; false')) == ("no-progress", 2)
    shop.write(".gitignore", "work\n")
    shop.commit()
    assert run(GROW, "false") == ("no-progress", 2)


def test_flaky_and_a_later_claim_does_not_hide_it(run, cli):
    assert run("true", "mkdir ../once") == ("flaky", 1)
    said = cli("ledger", "mark", "port", "10", "done", "--evidence", "it works").stdout
    assert "it works, but round 1 stopped (flaky): `mkdir ../once` passed, then failed with status 1" in said
    assert "1 item done: claimed, and not verified" in cli("ledger", "status", "port").stdout


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("rm .compactor/policy.toml", ".compactor/policy.toml"),
        ("echo 'protected = []' > team.toml", "the policy"),
        ("touch .compactor/pins.toml", ".compactor/pins.toml"),
        ("mkdir .small; touch .small/constraints.small.yml", ".small/constraints.small.yml"),
        ("echo x >> migrations/1.sql", "migrations/1.sql"),
        ("touch migrations/2.sql", "migrations/2.sql"),
        ("rm -r migrations", "migrations/1.sql"),
    ],
)
def test_protected_even_though_the_check_would_pass(run, shop, script, named):
    shop.write("team.toml", 'extends = "coding"\nprotected = ["migrations/"]\n')
    shop.write(".compactor/policy.toml", 'extends = "../team.toml"\n')
    shop.write("migrations/1.sql", "create")
    assert run(sh(script), "true") == ("protected", 1)
    assert rounds()[0]["detail"] == f"changed {named}"


def test_a_check_may_not_change_what_is_protected_and_a_step_may_mark_the_ledger(run):
    assert run("true", "touch .compactor/pins.toml") == ("protected", 1)
    mark = shlex.join([sys.executable, "-m", "compactor", "ledger", "mark", "port", "10", "done", "--evidence", "x"])
    assert run(mark, "false", "--max-iterations", "1") == ("max-iterations", 1)


@pytest.fixture
def pipe(tmp_path):
    """Children hold `../pipe` open, so it ends once the last of them has."""
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda: os.read(reader, 100) if select.select([reader], [], [], 20)[0] else None
    os.close(reader)


LINGER = "(trap '' TERM; echo up; sleep 40) > ../pipe &"


@pytest.mark.parametrize("slow", [0, 1])
def test_timeout_of_the_step_or_the_check(run, slow):
    commands = ["true", "true"]
    commands[slow] = "sleep 40"
    assert run(*commands, "--timeout", "0.2") == ("timeout", 1)


def test_what_a_step_leaves_in_the_background_is_ended(run, pipe):
    assert run(sh("exec 3> ../pipe; sleep 40 &"), "true") == ("passed", 1)
    assert pipe() == b""


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_being_stopped_loses_no_finished_round_and_leaves_no_child(pipe, how):
    step = sh(f"mkdir first || {{ {LINGER} wait; }}")
    command = [sys.executable, "-m", "compactor", "ledger", "run", "port", "10", "--exec", step, "--check", "false"]

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores them

    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
    ) as loop:
        assert pipe() == b"up\n"
        loop.send_signal(getattr(signal, how))
        assert b"Traceback" not in loop.stderr.read()
    assert loop.returncode == (130 if how == "SIGINT" else -signal.SIGKILL)
    assert pipe() == b""
    assert [step["number"] for step in rounds()] == [1]


def test_no_shell_is_run_and_no_secret_is_recorded(cli):
    secret = "ghp_" + "a1B2" * 9
    result = cli("ledger", "run", "port", "10", "--exec", f"echo {secret} $HOME > made", "--check", "true")
    assert "$HOME > made\nport item 10 is verified" in result.stdout and "no shell is run" in result.stderr
    assert not Path("made").exists() and secret not in FILE.read_text()


def test_a_check_that_the_step_has_not_built_yet_fails(run):
    assert run("true", "./built", "--max-iterations", "1") == ("max-iterations", 1)
    assert rounds()[0]["checks"][0]["exit_status"] == 127


@pytest.mark.parametrize(
    ("item", "options", "cause"),
    [
        ("99", [], "no item '99'"),
        ("10", ["--check", "no-such-program"], "--check: cannot run"),
        ("10", ["--exec", "./no-such-program"], "--exec: cannot run"),
        ("10", ["--check", "echo 'open"], "--check: no closing quotation"),
        ("10", ["--check", " "], "empty"),
        ("10", ["--timeout", "nan"], "--timeout"),
        ("10", ["--max-iterations", "0"], "--max-iterations"),
    ],
)
def test_bad_input_runs_nothing(refused, item, options, cause):
    assert cause in refused("ledger", "run", "port", item, "--exec", GROW, "--check", "true", *options)
    assert not Path("work").exists() and not rounds()


def test_a_released_ledger_takes_rounds_and_its_verdict_goes_stale(run, shop, report):
    shutil.copy(FORMATS / "ledger-1.toml", FILE)
    assert run("true", "true") == ("passed", 1)
    shop.rename_function()
    status = report("ledger", "status", "port")
    assert ([item["status"] for item in status["items"]], status["values"]) == (["stale", "edited"], {"batch": "7"})


def test_ledgers_are_listed_and_a_damaged_one_is_named(cli, shop):
    shutil.copy(FORMATS / "ledger-1-rounds.toml", FILE)
    shop.write(".compactor/ledgers/bad.toml", "<<<<<<< HEAD\n")
    result = cli("ledger", "list", "--format", "json")
    assert json.loads(result.stdout)["ledgers"] == [
        {"plan": "port", "items": 2, "done": 0, "verified": 1, "next": "11"}
    ]
    assert result.returncode == 2 and "bad.toml" in result.stderr


def test_a_ledger_is_handed_over_with_no_session(cli, shop):
    cli("ledger", "mark", "port", "10", "edited", "--artifact", "shop/cart.py")
    assert cli("handoff").returncode == 0
    assert "port item 10: edited" in cli("resume").stdout
    shop.rename_function()
    assert "`apply_coupon` is gone" in cli("resume").stdout


def test_a_handoff_with_no_session_keeps_the_last_ones_facts(cli, shop):
    cli("handoff", shop.saved())
    assert "No session" in cli("handoff").stdout
    assert "Never edit files under migrations/." in cli("resume").stdout


def test_a_step_that_fails_is_named_beside_its_check(cli):
    told = cli("ledger", "run", "port", "10", "--exec", sh("exit 3"), "--check", "false").stdout
    assert told.endswith("`false` failed with status 1 (the step failed with status 3)\n")
