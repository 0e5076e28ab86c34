"""Choosing what a snapshot hands over, and making it fit to commit."""

from pathlib import Path

from compactor.core.facts import Evidence
from compactor.core.snapshot import FactReport, InvariantReport, Snapshot, TreeRecord
from compactor.project.forgotten import without_forgotten
from compactor.project.handoff_file import BREACH, HandedCheck, HandedFact, HandedFile, Handoff, Protected, read_handoff
from compactor.project.ledger.history import plans, read_ledger
from compactor.project.paths import Portable
from compactor.system import git
from compactor.system.folders import PROJECT_FOLDERS
from compactor.text.paths import is_relative
from compactor.text.redact import Redactor
from compactor.worktree.baseline import without_secrets
from compactor.worktree.tree import Tree

# These are handed over even where the snapshot had no room for them. The other kinds go only if it showed them.
_ALWAYS = ("constraint", "goal", "failure", "task", "decision", "file", "check", "write")
_NEVER = ("remark", "read", "workspace")
_MOST_OF_A_KIND = 30


def handoff_of(snapshot: Snapshot, root: Path, redact: Redactor) -> Handoff:
    portable = Portable(root, redact)
    facts = [_handed_breach(broken, portable) for broken in snapshot.broken]
    facts += [_handed(fact, portable) for fact in _chosen(without_forgotten(snapshot, root))]
    return _handoff(snapshot.id, facts, snapshot.tree or TreeRecord(), root, redact)


def handoff_of_ledgers(root: Path, redact: Redactor) -> Handoff:
    """For a project with no session. `resume` reads the ledgers in place, so this records the files that they name.

    An earlier handoff's facts stay, but for its checks, which ran on another tree.
    """
    earlier, tree = read_handoff(root), Tree(root)
    paths = [file.path for file in earlier.tree.files] if earlier else []
    for plan in plans(root):
        ledger = read_ledger(root, plan)
        paths += ledger.inputs
        paths += [path for steps in ledger.steps_by_item().values() for step in steps for path in step.artifacts]
    files = [tree.file(path) for path in dict.fromkeys(paths) if not (root / path).is_dir()]
    files = [file.model_copy(update={"names": without_secrets(file.names, redact)}) for file in files]
    facts = [fact for fact in earlier.facts if fact.kind != "check"] if earlier else []
    record = TreeRecord(branch=tree.branch, head=tree.head, files=files)
    return _handoff(earlier.snapshot if earlier else "", facts, record, root, redact)


def _handoff(snapshot_id: str, facts: list[HandedFact], tree: TreeRecord, root: Path, redact: Redactor) -> Handoff:
    portable = Portable(root, redact)
    ignored = git.ignored(root, [file.path for file in [*tree.files, *tree.protected_files]])  # no clone has these
    files = [file for file in tree.files if file.path not in ignored]
    handoff = Handoff(
        format=2,
        replay_id="0" * 64,
        snapshot=snapshot_id,
        facts=facts,
        branch=redact(tree.branch),
        commit=tree.head,
        files=[HandedFile(path=file.path, hash=file.digest, size=file.size, defines=file.names) for file in files],
        checks=[
            HandedCheck(
                fact=check.fact,
                command=portable(check.command),
                other_versions={path: digest for path, digest in check.saw.items() if path not in ignored},
            )
            for check in tree.checks
        ],
        protected=_protected(tree, ignored),
    )
    return handoff.model_copy(update={"replay_id": handoff.content_id})


def _protected(tree: TreeRecord, ignored: set[str]) -> Protected:
    shared = (file for file in tree.protected_files if file.path not in ignored)
    hashes = {file.path: file.digest for file in shared if is_relative(file.path)}
    has_every_file = tree.protected_complete and len(hashes) == len(tree.protected_files)
    edited = list(filter(is_relative, tree.protected_edits))
    return Protected(hashes=hashes, edited=edited, patterns=tree.protected if has_every_file else [])


def _chosen(facts: list[FactReport]) -> list[FactReport]:
    by_kind: dict[str, list[FactReport]] = {}
    for fact in filter(_is_handed_over, facts):
        of_kind = by_kind.setdefault(fact.kind, [])
        if fact.kind == "constraint" or len(of_kind) < _MOST_OF_A_KIND:
            of_kind.append(fact)
    return [fact for of_kind in by_kind.values() for fact in of_kind]


def _is_handed_over(fact: FactReport) -> bool:
    if fact.retired or fact.kind in _NEVER:
        return False
    if fact.kind == "file":
        return is_relative(fact.path or fact.text)
    if fact.owner == "project" or fact.path.startswith(PROJECT_FOLDERS):  # a user's pins are not the team's
        return False
    return fact.kind in _ALWAYS or (fact.state != "dropped" and fact.owner != "tool")


def _handed(fact: FactReport, portable: Portable) -> HandedFact:
    text = fact.whole_text
    # A write that did not succeed keeps its result, which says how it ended.
    if fact.kind == "write" and fact.evidence and fact.evidence.status == "done":
        text = _without_result(fact.evidence)
    words = {"text": text, "label": fact.label, "aside": fact.aside, "path": fact.path}
    return HandedFact(id=fact.id, kind=fact.kind, owner=fact.owner, **{k: portable(v) for k, v in words.items()})


def _handed_breach(broken: InvariantReport, portable: Portable) -> HandedFact:
    return HandedFact(id=broken.id, kind=BREACH, owner="system", label=broken.id, text=portable(broken.reason))


def _without_result(evidence: Evidence) -> str:
    is_command = evidence.arguments and not evidence.arguments.startswith("{")
    call = evidence.arguments if is_command else f"{evidence.tool} {evidence.arguments}".rstrip()
    return " → ".join(filter(None, [call, evidence.record_id]))
