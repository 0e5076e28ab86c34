"""The rules that a user has stated in a project's sessions and not pinned."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from compactor.core.facts import Fact
from compactor.hosts import READERS
from compactor.install.protocol import SavedSession
from compactor.pipeline import facts_of, fold
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.project.facts import errors_as_warnings, project_facts
from compactor.project.forgotten import retire_forgotten
from compactor.select.comparison import may_revise, relation
from compactor.text.cues import plain
from compactor.text.sentences import sentences
from compactor.text.strings import one_line, printable
from compactor.transcript.transcript import Transcript


@dataclass
class Suggestion:
    text: str  # its newest wording
    sessions: set[int]


def suggest_pins(sessions: Iterable[SavedSession], root: Path, policy: Policy, warnings: list[str]) -> list[Suggestion]:
    """Those stated in most sessions first, then the newest. `sessions` come oldest first."""
    redact = redactor_for(policy)
    rules: list[Suggestion] = []
    for number, session in enumerate(sessions):
        with errors_as_warnings(warnings, redact):
            for fact in _users_words(session, root, policy):
                rules = _after(fact, number, rules)
    pinned = [fact.text for fact in project_facts(root, redact, warnings) if fact.kind == "constraint"]
    unpinned = [rule for rule in rules if not any(_is_same(rule.text, pin) for pin in pinned)]
    return sorted(unpinned, key=lambda rule: (-len(rule.sessions), -max(rule.sessions)))


def _users_words(session: SavedSession, root: Path, policy: Policy) -> list[Fact]:
    source = session.load()
    state = fold(Transcript(source, READERS, session.name).events(), policy)
    said = [fact for fact in facts_of(state, policy) if fact.owner == "user"]
    said = retire_forgotten(said, root, str(source) if isinstance(source, Path) else "")
    return sorted((fact for fact in said if not fact.retired), key=lambda fact: fact.line)


def _after(fact: Fact, session: int, rules: list[Suggestion]) -> list[Suggestion]:
    """The rules that stand once this has been said. Within one session, `select` has already settled that."""
    text, is_rule = one_line(printable(fact.text)), fact.kind == "constraint"
    for later in [text] if is_rule else [one for one in sentences(text) if may_revise(plain(one))]:
        rules = [rule for rule in rules if session in rule.sessions or not _ends(rule.text, later, is_rule)]
    if not is_rule or fact.aside:  # with an aside, the words do not stand alone
        return rules
    if known := next((rule for rule in rules if _is_same(rule.text, text)), None):
        known.text = text
        known.sessions.add(session)
        return rules
    return [*rules, Suggestion(text, {session})]


def _ends(rule: str, later: str, later_lasts: bool) -> bool:
    return relation(rule, later, later_lasts) in ("lifted", "replaced")


def _is_same(rule: str, other: str) -> bool:
    return rule == other or relation(rule, other, later_lasts=True) == "repeated"
