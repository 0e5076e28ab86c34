"""No test sees a real home, a real agent's settings, or the caller's environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.machine import SYSTEM_SETTINGS

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Programs that tests start are found by PATH; TEST_* variables say where real CLIs and servers are.
PASSED_ON = ("PATH", "CI", "SYSTEMROOT", "PYTEST_", "TEST_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if not name.startswith(PASSED_ON):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("COMPACTOR_HOME", str(folder / "state"))
    for name, path in SYSTEM_SETTINGS.items():
        monkeypatch.setenv(name, str(folder / path))
    return folder


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty scratch project, and the working directory."""
    folder = (tmp_path / "project").resolve()
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli(capsysbinary):
    """Run a command in this process, which is quick. `hook` needs `spawn`."""
    from compactor.cli import run_cli

    def run(*arguments):
        capsysbinary.readouterr()
        with pytest.raises(SystemExit) as exit:
            run_cli([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return subprocess.CompletedProcess(arguments, exit.value.code or 0, out.decode(), err.decode())

    return run


@pytest.fixture
def spawn():
    """Run the installed `compactor` in a process of its own."""

    def run(*arguments, stdin="", env=None, cwd=None):
        command = [Path(sys.executable).with_name("compactor"), *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(command, input=stdin, env=environment, cwd=cwd, capture_output=True, encoding="utf-8")

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and item.get_closest_marker("external"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report
