from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import typer

from compactor.cli.changes import HostsArgument
from compactor.cli.options import FormatOption
from compactor.cli.output import emit, emit_json, emit_table
from compactor.hook.log import log_path
from compactor.hosts.setups import named_setups
from compactor.install.doctor import Checkup, check_host, shared_problems
from compactor.system.folders import project_root, state_folder

_ANSWERS = {True: "yes", False: "NO", None: "-"}


def run(hosts: HostsArgument = None, format: FormatOption = "text") -> None:
    """Play a compaction through each installed hook. Exits 1 if something needs mending."""
    root = project_root(Path.cwd())
    checkups = [check_host(host, setup, root) for host, setup in named_setups(hosts).items()]
    problems = shared_problems(root)
    lacking = [checkup.host for checkup in checkups if not checkup.installed]
    if hosts and lacking:
        problems.append(f"not installed; run `compactor install {' '.join(lacking)}`")
    elif len(lacking) == len(checkups):
        problems.append("not installed for any host; run `compactor install`")
    everything = [f"{checkup.host}: {problem}" for checkup in checkups for problem in checkup.problems] + problems

    if format == "json":
        places = {"state": str(state_folder()), "log": str(log_path())}
        emit_json({"ok": not everything, "hosts": list(map(asdict, checkups)), "problems": problems} | places)
    else:
        emit_table(["HOST", "VERSION", "INSTALLED", "TRUSTED", "RAN", "LAST FIRED"], list(map(_row, checkups)))
        emit(f"\nSnapshots and the hook's log are in {state_folder()}")
        for checkup in checkups:
            if checkup.judge_answered:
                emit(f"{checkup.host}: the judge answered: {checkup.judge}")
        for problem in everything:
            emit(f"Problem: {problem}")
    raise typer.Exit(1 if everything else 0)


def _row(checkup: Checkup) -> list[str]:
    fired = checkup.last_fired and f"{datetime.fromisoformat(checkup.last_fired).astimezone():%Y-%m-%d %H:%M}"
    return [
        checkup.host,
        checkup.version or "-",
        ", ".join(checkup.installed) or "no",
        _ANSWERS[checkup.trusted],
        _ANSWERS[checkup.ran],
        fired or "never",
    ]
