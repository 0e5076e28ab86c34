import json

import pytest

from compactor import open_store
from compactor.hook.fired import mark_fired
from compactor.hosts import HOSTS
from compactor.hosts.setups import setup_of
from compactor.system import launcher


@pytest.fixture
def doctor(cli):
    def run(host):
        result = cli("doctor", host, "--format", "json")
        report = json.loads(result.stdout)
        assert result.returncode == (not report["ok"])
        return report["hosts"][0] | {"shared": report["problems"]}

    return run


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


@pytest.mark.parametrize("host", HOSTS)
def test_it_runs_the_installed_command_and_leaves_nothing_behind(cli, doctor, home, host, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    cli("install", host)
    checkup = doctor(host)
    assert (checkup["ran"], checkup["problems"], checkup["last_fired"]) == (True, [], None)
    assert [path.name for path in (home / "state").iterdir()] == ["installs"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_deleted_installation_is_found(cli, doctor, monkeypatch, host):
    monkeypatch.setattr(launcher, "PYTHON_COMMAND", ("/gone/python", "-m", "compactor"))
    cli("install", host)
    checkup = doctor(host)
    assert checkup["ran"] is False
    assert "/gone/python" in checkup["problems"][-1] and f"compactor install {host}" in checkup["problems"][-1]


def test_a_command_that_came_with_the_project_is_not_run(cli, doctor, project, monkeypatch):
    (project / "python").write_text(f"#!/bin/sh\n: > {project}/ran\n")
    (project / "python").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(launcher, "PYTHON_COMMAND", (str(project / "python"), "-m", "compactor"))
        cli("install", *HOSTS, "--scope", "project")
    assert all("names another installation" in doctor(host)["problems"][-1] for host in HOSTS)
    assert not (project / "ran").exists()


def test_half_an_installation_and_an_old_host_are_problems(cli, doctor, home, programs):
    cli("install", "claude-code")
    settings = home / ".claude" / "settings.json"
    settings.write_text(settings.read_text().replace("SessionStart", "Stop"))
    programs("claude", "1.0.0")
    missing, old = doctor("claude-code")["problems"]
    assert "no hook for SessionStart" in missing and "claude 1.0.0 is too old" in old


def test_a_broken_policy_and_an_unwritable_store_are_problems(doctor, home, project):
    write(project / ".compactor" / "policy.toml", "not toml")
    (home / "state").touch()
    policy, store, _ = doctor("pi")["shared"]
    assert "policy.toml" in policy and "cannot be written" in store


def test_the_table_has_every_host(cli, programs):
    programs("pi", "1.10.0")
    mark_fired("pi")
    run = cli("doctor")
    rows = {line.split()[0]: line.split()[1:] for line in run.stdout.splitlines()[1 : len(HOSTS) + 1]}
    assert rows["codex"] == ["-", "no", "-", "-", "never"]
    assert rows["pi"][0] == "1.10.0" and rows["pi"][4].startswith("20")
    assert run.returncode == 1 and "not installed for any host" in run.stdout


@pytest.mark.parametrize(
    ("host", "file", "trusting", "refusing"),
    [
        ("claude-code", ".claude/settings.json", {}, {"disableAllHooks": True}),
        (
            "gemini-cli",
            ".gemini/trustedFolders.json",
            {"..": "TRUST_FOLDER"},
            {"..": "TRUST_FOLDER", ".": "DO_NOT_TRUST"},
        ),
        ("gemini-cli", ".gemini/trustedFolders.json", {"src": "TRUST_PARENT"}, {"src": "TRUST_FOLDER"}),
        ("pi", ".pi/agent/trust.json", {"..": True}, {"..": True, ".": False}),
    ],
)
def test_trust_is_read_from_the_hosts_own_files(home, project, host, file, trusting, refusing):
    for rules, is_trusted in ((trusting, True), (refusing, False)):
        absolute = {str((project / folder).resolve()): rule for folder, rule in rules.items()}
        write(home / file, rules if host == "claude-code" else absolute)
        assert (setup_of(host).why_blocked("project", project) == "") is is_trusted


def test_its_made_up_session_stays_out_of_a_shared_store(cli, doctor, home, monkeypatch):
    monkeypatch.setenv("COMPACTOR_STORE", str(home / "team"))
    cli("install", "pi")
    assert doctor("pi")["ran"]
    assert open_store().find(None) == []


def test_a_store_that_cannot_be_used_is_a_problem(cli, doctor, monkeypatch):
    cli("install", "pi")
    monkeypatch.setenv("COMPACTOR_STORE", "relative/folder")
    (problem,) = doctor("pi")["shared"]
    assert "COMPACTOR_STORE" in problem
