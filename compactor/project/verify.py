"""The step between gathering and packing: facts from the transcript meet the project as it is now."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from compactor.events import Event
from compactor.facts import Fact
from compactor.model import Drift, TreeRecord
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.project.drift.activity import Activity
from compactor.project.drift.baseline import record_tree
from compactor.project.drift.compare import find_drift
from compactor.project.drift.tree import Tree
from compactor.project.drift.wording import beside_facts
from compactor.project.forgotten import retire_forgotten
from compactor.project.standing import standing_facts, tolerating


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
        facts = facts + standing_facts(root, redact, self.warnings)
        with tolerating(self.warnings, redact):
            facts = retire_forgotten(facts, root, self._transcript)
        with tolerating(self.warnings, redact):
            tree = Tree(root)
            self.tree = record_tree(tree, facts, self._activity, self._earlier, policy.protected, redact)
            self.drift = find_drift(self.tree, tree, redact)
        return list({fact.id: fact for fact in beside_facts(facts, self.drift) if policy.gathers(fact.kind)}.values())
