"""Awkward but honest use of the commands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from compactor.hook.handler import Handler
from compactor.hook.invocation import Invocation
from compactor.hook.payload import Payload
from compactor.hosts import READERS
from compactor.project import toml_files
from compactor.store.files import FileStore
from compactor.testing import Conversation
from tests.claude_session import ClaudeSession

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and file names")

SECRET = "ghp_0123456789abcdefghijABCDEFGHIJ"


def deliver(project):
    (project / "cart.py").write_text("def total(): ...\n")
    session = ClaudeSession(project).user("Add coupons.").edit("cart.py", "def total(): ...").bash("cat x", "port 8443")
    transcript = session.write(project.parent / "session.jsonl")
    return Handler(Invocation(["claude-code"], READERS), Payload("s1", transcript, project)).deliver()


def test_verify_holds_this_projects_snapshot_against_another_checkout(cli, project, tmp_path):
    deliver(project)
    (tmp_path / "clone").mkdir()
    result = cli("verify", "--root", tmp_path / "clone")
    assert (result.returncode, result.stdout) == (1, "- cart.py: gone from disk\n")


def test_masked_names_are_not_drift(cli, project):
    subprocess.run(["git", "init", "-q", "-b", f"fix/{SECRET}"], check=True)
    (project / ".compactor").mkdir()
    (project / ".compactor/policy.toml").write_text('extends = "coding"\nprotected = ["*.key"]')
    (project / f"{SECRET}.key").touch()
    deliver(project)
    assert cli("verify").returncode == 0
    (project / "new.key").touch()
    assert cli("verify").stdout == "- new.key: protected path, added\n"


def test_recall_works_when_the_hook_went_on_without_a_broken_policy(cli, project):
    (project / ".compactor").mkdir()
    (project / ".compactor/policy.toml").write_text("extnds = 1")
    deliver(project)
    result = cli("recall", cli("list").stdout.splitlines()[1].split()[0], "port")
    assert "port 8443" in result.stdout
    assert "extnds" in result.stderr


def test_recall_redacts_by_a_named_policy(cli):
    transcript = Conversation().user("My card is 4111 1111 1111 1111.").write("chat.jsonl")
    assert "My card is [redacted]." in cli("recall", transcript, "card", "--policy", "support").stdout


def test_a_snapshot_that_was_stored_is_not_called_unstored_when_tidying_fails(project, monkeypatch):
    monkeypatch.setattr(FileStore, "tidy", lambda store: os.rmdir(store.location))
    message = deliver(project).message
    assert "OSError" in message
    assert "not stored" not in message


@pytest.mark.parametrize("piped", ["json", "toml", "transcript"])
def test_a_snapshot_or_a_transcript_can_come_from_a_pipe(cli, piped):
    transcript = Conversation().user("Add coupons.").write("chat.jsonl")
    reader, writer = os.pipe()
    with open(writer, "w") as pipe:
        pipe.write(
            transcript.read_text() if piped == "transcript" else cli("snapshot", transcript, "--format", piped).stdout
        )
    assert "no difference" in cli("diff", f"/dev/fd/{reader}", transcript).stdout
    os.close(reader)


def test_output_to_a_full_disk_is_an_error_of_one_line():
    command = [Path(sys.executable).with_name("compactor"), "policy", "list"]
    with open("/dev/full", "w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "compactor: output: No space left on device\n")


def test_a_shared_file_keeps_its_permissions(cli, project):
    cli("pin", "Use tabs.")
    (project / ".compactor/pins.toml").chmod(0o666)
    cli("pin", "Use pytest.")
    assert (project / ".compactor/pins.toml").stat().st_mode & 0o777 == 0o666


def test_a_ledger_never_grows_past_what_can_be_read(cli, monkeypatch):
    monkeypatch.setattr(toml_files, "_LARGEST", 500)
    cli("ledger", "init", "p", "--item", "1")
    assert "nothing was written" in cli("ledger", "mark", "p", "1", "edited", "--evidence", "x " * 300).stderr
    assert "pending" in cli("ledger", "status", "p").stdout


def test_awkward_names_in_a_ledger(cli):
    plan = "字" * 80
    assert cli("ledger", "init", plan, "--item", "1").returncode == 0
    assert "unprintable" in cli("ledger", "mark", plan, "1", "edited", "--artifact", "caf\udce9").stderr
    assert "without a shell" in cli("ledger", "check", plan, "1", "--", "pytest -q").stderr
    cli("ledger", "mark", plan, "1", "edited", "--artifact", "mistyped.py")
    assert "passed, with no file at mistyped.py" in cli("ledger", "check", plan, "1", "--", "true").stdout


def test_forget_is_undone_by_the_prefix_that_it_took(cli):
    transcript = Conversation().user("Add coupons.").write("chat.jsonl")
    prefix = cli("explain", transcript).stdout.splitlines()[-1][:4]
    assert cli("forget", prefix, "--from", transcript).returncode == 0
    assert cli("forget", "--undo", prefix).stdout.startswith(f"Restored {prefix}")


def test_a_state_folder_under_a_literal_tilde_is_not_made_in_the_project(home, project, monkeypatch):
    monkeypatch.setenv("COMPACTOR_HOME", "~/elsewhere")
    deliver(project)
    assert (home / "elsewhere/snapshots").is_dir()
    assert not (project / "~").exists()
