import os
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from compactor.project.ledger.steps import Recorder
from compactor.text.redact import Redactor

FILE = Path(".compactor/ledgers/port.toml")
SECRET = "ghp_" + "a1B2" * 9


def python(code):
    return "--", sys.executable, "-c", code


@pytest.fixture
def status(shop, cli, report):
    for name in ("spec.md", "10.py", "11.py"):
        shop.write(name, name)
    cli("ledger", "init", "port", "--item", "10", "--item", "11", "--item", "12", "--input", "spec.md")
    for item in ("10", "11"):
        assert cli("ledger", "check", "port", item, "--artifact", f"{item}.py", *python("open('runs','a').write('x')"))

    def read():
        found = report("ledger", "status", "port")
        return found["next"], *(item["status"] for item in found["items"])

    return read


def test_verdicts_are_replayed_against_the_disk_and_nothing_is_run(shop, status):
    assert status() == ("12", "verified", "verified", "pending")
    shop.write("11.py", "other")
    assert status() == ("11", "verified", "stale", "pending")
    shop.write("spec.md", "other")
    assert status() == ("10", "stale", "stale", "pending")
    assert Path("runs").read_text() == "xx"


def test_a_failed_check_reopens_and_history_only_grows(status, cli):
    before = FILE.read_text()
    assert cli("ledger", "check", "port", "10", *python("exit(3)")).returncode == 1
    assert status()[:2] == ("10", "in-progress")
    assert FILE.read_text().startswith(before)
    assert tomllib.loads(FILE.read_text())["step"][-1]["exit_status"] == 3
    assert os.listdir(FILE.parent) == [FILE.name]


def test_done_needs_evidence_and_values_reach_the_snapshot(shop, status, cli, refused):
    assert "--evidence" in refused("ledger", "mark", "port", "12", "done")
    cli("ledger", "mark", "port", "11", "done", "--evidence", "reviewed", "--set", "batch=7")
    assert status() == ("12", "verified", "verified", "pending")
    assert "port item 12: pending; batch=7" in shop.hook().deliver().text
    cli("ledger", "mark", "port", "12", "done", "--evidence", "read it")
    assert status() == (None, "verified", "verified", "done")


@pytest.mark.parametrize(
    "words",
    ["status other", "status ../port", "mark port 99 edited", "mark other 10 edited", "init ../x --item 1",
     "mark port 10 edited --artifact ../x", "mark port 10 edited --artifact out/x", "check port 10 -- no-such-program",
     "init port --item 1 --input typo.md"],
)  # fmt: skip
def test_bad_input_records_nothing(status, refused, tmp_path, words):
    os.symlink(tmp_path, "out")
    before = FILE.read_text()
    refused("ledger", *words.split())
    assert FILE.read_text() == before and os.listdir(FILE.parent) == [FILE.name]


def test_no_secret_or_local_path_is_recorded(shop, status, cli):
    evidence = f"{SECRET} in {shop.root}/10.py"
    cli("ledger", "mark", "port", "12", "done", "--evidence", evidence, "--set", "password=plainword")
    cli("ledger", "check", "port", "12", *python(f"print('{SECRET}')"))
    text = FILE.read_text()
    assert "[redacted] in 10.py" in text
    assert SECRET not in text and "plainword" not in text


def test_twenty_writers_lose_no_entry(shop, status):
    def mark(number):
        Recorder(shop.root, "port", Redactor()).mark("12", "edited", "", [], {f"w{number}": "x"})

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(mark, range(20)))
    assert len({key for step in tomllib.loads(FILE.read_text())["step"] for key in step.get("values", ())}) == 20
