from pathlib import Path

import typer

from compactor.cli.changes import DryRunOption, HostsArgument, Scope, ScopeOption, report_changes
from compactor.cli.options import Format, FormatOption
from compactor.cli.output import tell
from compactor.hosts import HOSTS
from compactor.install.changes import uninstall
from compactor.install.programs import choose_hosts
from compactor.system.folders import project_root


def run(
    hosts: HostsArgument = None,
    scope: ScopeOption = Scope.user,
    dry_run: DryRunOption = False,
    format: FormatOption = Format.text,
) -> None:
    """Take the hook out of a host's settings. With no host: out of each one that has it."""
    root, chosen = project_root(Path.cwd()), choose_hosts(hosts or list(HOSTS))
    changes = [uninstall(host, scope, root, dry_run) for host in chosen]
    changes = [change for change in changes if hosts or change.status != "absent"]
    report_changes(changes, dry_run, format)
    if not changes:
        tell(f"The hook is not installed at {scope} scope.")
    other = "project" if scope == "user" else "user"
    if left := [host for host in chosen if uninstall(host, other, root, dry_run=True).status == "removed"]:
        tell(f"Still installed at {other} scope, for {', '.join(left)}; `--scope {other}` removes that.")
    raise typer.Exit(2 if any(change.status == "failed" for change in changes) else 0)
