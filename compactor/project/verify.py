"""The step between gathering and packing: facts from the transcript meet the project as it is now."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from compactor.core.events import Event
from compactor.core.facts import Fact
from compactor.core.snapshot import Drift, TreeRecord
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.project.facts import project_facts, tolerating
from compactor.project.forgotten import retire_forgotten
from compactor.worktree.activity import Activity
from compactor.worktree.baseline import record_tree
from compactor.worktree.compare import find_drift
from compactor.worktree.tree import Tree
from compactor.worktree.wording import beside_facts


class Verifier:
    def __init__(self, root: Path, policy: Policy, earlier: TreeRecord | None, transcript: str) -> None:
        self._root, self._policy, self._earlier, self._transcript = root, policy, earlier, transcript
        self._activity = Activity()
        self.tree: TreeRecord | None = None
        self.drift: list[Drift] = []
        self.warnings: list[str] = []

    def watch(self, events: Iterable[Event]) -> Iterator[Event]:
        return self._activity.watch(events)

    def verify(self, facts: list[Fact]) -> list[Fact]:
        root, policy, redact = self._root, self._policy, redactor_for(self._policy)
        facts = facts + project_facts(root, redact, self.warnings)
        with tolerating(self.warnings, redact):
            facts = retire_forgotten(facts, root, self._transcript)
        with tolerating(self.warnings, redact):
            tree = Tree(root)
            self.tree = record_tree(tree, facts, self._activity, self._earlier, policy.protected, redact)
            self.drift = find_drift(self.tree, tree, redact)
        return list({fact.id: fact for fact in beside_facts(facts, self.drift) if policy.gathers(fact.kind)}.values())
