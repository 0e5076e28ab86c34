from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.changes import DryRunOption, HostsArgument, ScopeOption, report_changes
from compactor.cli.options import FormatOption
from compactor.cli.output import tell
from compactor.hosts.setups import named_setups, setups_on_this_machine
from compactor.install.changes import install
from compactor.install.judge import judge_notice
from compactor.system.folders import project_root
from compactor.system.launcher import as_typed


def run(
    hosts: HostsArgument = None,
    scope: ScopeOption = "user",
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="Send your redacted messages to this command after each compaction, to learn which of them last. "
            "`host` is the host's own model, and `off` ends it.",
        ),
    ] = None,
    dry_run: DryRunOption = False,
    format: FormatOption = "text",
) -> None:
    """Add the hook to a host's settings. With no host: to each one on this machine."""
    root = project_root(Path.cwd())
    setups = named_setups(hosts) if hosts else setups_on_this_machine()
    changes = [install(host, setup, scope, root, dry_run, judge) for host, setup in setups.items()]
    report_changes(changes, dry_run, format)
    installed = [change.host for change in changes if change.status != "failed"]
    if format == "text" and installed and not dry_run:
        for host in installed:
            if notice := judge_notice(judge, host, setups[host].PROGRAM, root):
                tell(notice)
        if scope == "project":
            tell("The hook names this machine's Python, so keep it out of version control.")
        compactor = as_typed()
        tell(f"`{compactor} doctor` tests the hook. `{compactor} snapshot` previews your current session's snapshot.")
    raise typer.Exit(0 if len(installed) == len(changes) else 2)
