"""The facts that a project's own files hold, whatever the session: pins, ledgers and `.small/`.

The user's own pins count as those of every project.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.system.folders import PROJECT_FOLDER, user_pins_path
from compactor.text.redact import Redactor
from compactor.worktree.digests import Digests

_HASHING_SECONDS = 1.5


def project_facts(root: Path, redact: Redactor, warnings: list[str]) -> list[Fact]:
    """A damaged file adds a warning, and costs only its own facts."""
    facts: list[Fact] = []
    if os.path.lexists(root / PROJECT_FOLDER):
        from compactor.project.pins import project_pins

        with errors_as_warnings(warnings, redact):
            facts += project_pins(root).facts(redact)
        with errors_as_warnings(warnings, redact):
            facts += _ledger_facts(root, redact, warnings)
    if os.path.lexists(user_pins_path()):
        from compactor.project.pins import user_pins

        with errors_as_warnings(warnings, redact):
            known = {fact.text for fact in facts}
            facts += [pin for pin in user_pins().facts(redact) if pin.text not in known]
    if os.path.lexists(root / ".small"):
        from compactor.project.small.facts import FACT_SOURCES

        for read in FACT_SOURCES:
            with errors_as_warnings(warnings, redact):
                facts += read(root, redact)
    return facts


def _ledger_facts(root: Path, redact: Redactor, warnings: list[str]) -> list[Fact]:
    from compactor.project.ledger.history import ledger_name, plans, read_ledger
    from compactor.project.ledger.status import open_tasks, replay

    facts: list[Fact] = []
    digests = Digests(root, _HASHING_SECONDS)
    for plan in plans(root):
        with errors_as_warnings(warnings, redact):
            try:
                facts += open_tasks(replay(read_ledger(root, plan), digests), redact)
            except TimeoutError as error:
                raise CompactorError(f"{root / ledger_name(plan)}: its files take too long to hash") from error
    return facts


@contextmanager
def errors_as_warnings(warnings: list[str], redact: Redactor) -> Iterator[None]:
    try:
        yield
    except (CompactorError, OSError) as error:
        warnings.append(f"{redact.keep(str(error), 400)}; going on without it")
