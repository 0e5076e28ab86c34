from pathlib import Path

import typer

from compactor.cli.changes import DryRunOption, HostsArgument, ScopeOption, report_changes
from compactor.cli.options import FormatOption
from compactor.cli.output import tell
from compactor.hosts.setups import named_setups
from compactor.install.changes import uninstall
from compactor.system.folders import project_root


def run(
    hosts: HostsArgument = None,
    scope: ScopeOption = "user",
    dry_run: DryRunOption = False,
    format: FormatOption = "text",
) -> None:
    """Take the hook out of a host's settings. With no host: out of each one that has it."""
    root, setups = project_root(Path.cwd()), named_setups(hosts)
    changes = [uninstall(host, setup, scope, root, dry_run) for host, setup in setups.items()]
    changes = [change for change in changes if hosts or change.status != "absent"]
    report_changes(changes, dry_run, format)
    if not changes:
        tell(f"The hook is not installed at {scope} scope.")
    other = "project" if scope == "user" else "user"
    elsewhere = [uninstall(host, setup, other, root, dry_run=True) for host, setup in setups.items()]
    if left := [change.host for change in elsewhere if change.status == "removed"]:
        tell(f"Still installed at {other} scope, for {', '.join(left)}; `--scope {other}` removes that.")
    raise typer.Exit(2 if any(change.status == "failed" for change in changes) else 0)
