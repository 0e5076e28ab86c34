"""The step between gathering and packing: facts from the transcript meet the project as it is now."""

from pathlib import Path

from compactor.core.facts import Fact
from compactor.core.snapshot import Drift, TreeRecord
from compactor.gather.activity import Activity
from compactor.policy.models import Policy
from compactor.project.facts import errors_as_warnings, project_facts
from compactor.project.forgotten import retire_forgotten
from compactor.text.redact import Redactor
from compactor.worktree.baseline import TreeRecorder
from compactor.worktree.compare import find_drift
from compactor.worktree.git_state import with_git_state
from compactor.worktree.tree import Tree
from compactor.worktree.wording import beside_facts


def verify(
    facts: list[Fact],
    activity: Activity,
    root: Path,
    policy: Policy,
    earlier: TreeRecord | None,
    transcript: str,
    redact: Redactor,
) -> tuple[list[Fact], TreeRecord | None, list[Drift], list[str]]:
    """The facts with the project's own added and drift marked; the record of the tree; the drift; and warnings."""
    tree, record = Tree(root), None
    drift: list[Drift] = []
    warnings: list[str] = []
    facts = facts + project_facts(root, redact, warnings)
    if policy.gathers("workspace"):
        with errors_as_warnings(warnings, redact):
            facts = with_git_state(facts, tree, activity.cwd, redact)
    with errors_as_warnings(warnings, redact):
        facts = retire_forgotten(facts, root, transcript)
    with errors_as_warnings(warnings, redact):
        record = TreeRecorder(tree, facts, activity, earlier, redact).record(policy.protected)
        drift = find_drift(record, tree, redact)
    unique = {fact.id: fact for fact in beside_facts(facts, drift) if policy.gathers(fact.kind)}
    return list(unique.values()), record, drift, warnings
