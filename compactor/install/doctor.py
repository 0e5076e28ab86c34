"""`doctor` for one host: is the hook installed, will the host run it, and does it work?"""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.core.marker import OPENING
from compactor.hook.fired import last_fired
from compactor.install.commands import WINDOWS
from compactor.install.files import HostFile
from compactor.install.judge import try_judge
from compactor.install.programs import too_old, version_of
from compactor.install.protocol import TIMEOUT, WORKTREE, Command, HookLocation, Setup
from compactor.install.receipts import Receipt
from compactor.judge.chosen import chosen_judge
from compactor.policy.load import DEFAULT, find_policy
from compactor.store import open_store
from compactor.system.folders import state_folder
from compactor.text.redact import Redactor

_PROMPT = "Add discounts to the cart. Never edit files under migrations/."


@dataclass
class Checkup:
    """Its fields are those of `--format json`. None is "not known"."""

    host: str
    version: str | None
    last_fired: str | None
    installed: dict[str, str] = field(default_factory=dict)  # the file, by scope
    trusted: bool | None = None
    ran: bool | None = None
    judge: str | None = None  # its command, if one is on
    judge_answered: bool | None = None
    problems: list[str] = field(default_factory=list)


def shared_problems(root: Path) -> list[str]:
    """Those that every host would have, and that a trial in a scratch folder cannot show."""
    problems = []
    try:
        find_policy(None, root)
    except CompactorError as error:
        problems.append(f"{error}; the hook will use the {DEFAULT} policy")
    existing = next(folder for folder in (state_folder(), *state_folder().parents) if os.path.exists(folder))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        problems.append(f"{state_folder()}: cannot be written; set COMPACTOR_HOME to a folder that can")
    if os.environ.get("COMPACTOR_STORE"):
        try:
            open_store().find(str(root), limit=1)
        except CompactorError as error:
            problems.append(f"{error}; snapshots will be injected but not stored")
    return problems


def check_host(host: str, setup: Setup, root: Path) -> Checkup:
    fired = last_fired(host)
    when = datetime.fromtimestamp(fired, UTC).isoformat(timespec="seconds") if fired else None
    checkup = Checkup(host, version_of(setup.PROGRAM), when)
    for scope, location in setup.hook_locations(root).items():
        if scope == WORKTREE:
            continue
        try:
            text = HostFile.read(location.path).text
            # In the home folder, both scopes are one file.
            is_new = str(location.path) not in checkup.installed.values()
            if is_new and text and location.commands(text):
                checkup.installed[scope] = str(location.path)
                _check_location(checkup, setup, scope, root, text)
        except CompactorError as error:
            checkup.problems.append(str(error))
    if checkup.installed:
        if refusal := too_old(setup.PROGRAM, checkup.version):
            checkup.problems.append(refusal)
        _check_judge(checkup, root)
    return checkup


def _check_judge(checkup: Checkup, root: Path) -> None:
    try:
        if judge := chosen_judge(checkup.host, root):
            warning = try_judge(judge)
            checkup.judge, checkup.judge_answered = Redactor()(judge.command), not warning
            if warning:
                raise CompactorError(f"{warning}; mend it, or run `compactor install {checkup.host} --judge off`")
    except CompactorError as error:
        checkup.problems.append(str(error))


def _check_location(checkup: Checkup, setup: Setup, scope: str, root: Path, text: str) -> None:
    blocked = setup.why_blocked(scope, root)
    if blocked is not None:
        checkup.trusted = checkup.trusted is not False and not blocked
    if blocked:
        checkup.problems.append(blocked)

    location = setup.hook_locations(root)[scope]
    flag = " --scope project" if scope == "project" else ""
    repair = f"run `compactor install {checkup.host}{flag}`"
    if scope == "plugin":
        repair = "update the plugin"
    commands = location.commands(text)
    if missing := location.missing(text):
        checkup.problems.append(f"{location.path}: no hook for {', '.join(missing)}; {repair}")
    if scope == "project" and not _names_this_installation(location, text):  # it may have come with a cloned repository
        raise CompactorError(f"{location.path}: names another installation, which was not run; {repair}")
    try:
        _try_commands(setup, commands)
        checkup.ran = checkup.ran is not False
    except CompactorError as error:
        checkup.ran = False
        if not missing:  # that has been said, with the same remedy
            raise CompactorError(f"{location.path}: {error}; {repair}") from error


def _names_this_installation(location: HookLocation, text: str) -> bool:
    current = location.commands(location.with_hook(text, Receipt()))
    return all(current.get(event) == command for event, command in location.commands(text).items())


def _try_commands(setup: Setup, commands: dict[str, Command]) -> None:
    """Play a compaction through the installed commands. Their state goes into the scratch folder."""
    with tempfile.TemporaryDirectory(prefix="compactor-doctor-") as scratch:
        folder = Path(scratch).resolve()
        (folder / ".compactor").mkdir()  # or a repository above the scratch folder would be taken for the project
        said: list[str] = []

        def run_hook(event: str, payload: dict[str, Any]) -> str:
            if event not in commands:
                raise CompactorError(f"no hook for {event}")
            run = _run(commands[event], json.dumps(payload), folder)
            said.extend((run.stdout + run.stderr).strip().splitlines())
            return run.stdout

        if OPENING not in setup.simulate_compaction(run_hook, folder, _PROMPT):
            raise CompactorError(f"the command gave no snapshot: {said[-1][:300] if said else 'no output'}")


def _run(command: Command, payload: str, folder: Path) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")}
    environment |= {"COMPACTOR_HOME": str(folder / "state"), "COMPACTOR_STORE": ""}
    if not WINDOWS and not command[-1].startswith("compactor "):  # a host started from a dock has a bare PATH
        environment["PATH"] = os.defpath
    try:
        return subprocess.run(
            command,
            input=payload,
            cwd=folder,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
        )
    except OSError as error:
        raise CompactorError(f"cannot run {error.filename}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise CompactorError(f"the command gave no answer in {TIMEOUT} s") from error
