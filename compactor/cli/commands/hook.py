from typing import Annotated

import typer

from compactor.cli.options import BudgetOption, PolicyOption


def run(
    host: Annotated[str, typer.Argument(metavar="HOST", help="The host that is calling.")],
    policy: PolicyOption = None,
    budget: BudgetOption = None,
) -> None:
    """What hosts call, with their payload on stdin. Always exits 0."""
    # The entry point dispatches `hook` before it loads the CLI, so this is here for the help.
