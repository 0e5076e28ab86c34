"""The resume point as a file that is fit to commit."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from compactor.core.facts import Evidence, Owner
from compactor.core.snapshot import FactReport, FileRecord, Snapshot, TreeRecord
from compactor.project.documents import FORMAT, Table, parse, read_in, toml_of, writable, write
from compactor.project.paths import Portable
from compactor.system import git
from compactor.system.folders import PROJECT_FOLDER
from compactor.system.locks import locked
from compactor.text.paths import is_relative
from compactor.text.redact import Redactor

HANDOFF = f"{PROJECT_FOLDER}/handoff.toml"
# These are handed over even where the snapshot had no room for them. The other kinds go only if it showed them.
_ALWAYS = ("constraint", "goal", "failure", "task", "decision", "file", "check", "write")
_NEVER = ("remark", "read", "workspace")
_READ_IN_PLACE = (f"{PROJECT_FOLDER}/", ".small/")
_MOST_OF_A_KIND = 30


class HandedFact(Table):
    id: str
    kind: str
    owner: Owner
    text: str
    label: str = ""
    aside: str = ""
    path: str = ""


class Handoff(Table):
    format: Literal[1]
    replay_id: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    snapshot: str
    facts: list[HandedFact] = Field(default_factory=list)
    tree: TreeRecord = Field(default_factory=TreeRecord)

    @property
    def content_id(self) -> str:
        """What `replay_id` is when it is written: the same resume point always has the same one."""
        content = self.model_dump(include={"facts", "tree"}, exclude_defaults=True)
        return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @field_validator("tree")
    @classmethod
    def _stays_inside(cls, tree: TreeRecord) -> TreeRecord:
        if outside := [file.path for file in [*tree.files, *tree.protected_files] if not is_relative(file.path)]:
            raise ValueError(f"{outside[0]!r} leads outside the project")
        return tree


def read_handoff(root: Path) -> Handoff | None:
    text = read_in(root, HANDOFF)
    return None if text is None else parse(text, Handoff, root / HANDOFF)


def write_handoff(root: Path, handoff: Handoff) -> None:
    path = writable(root, HANDOFF)
    with locked(path.parent):
        read_handoff(root)  # a damaged or newer one is left as it is
        write(path, toml_of(handoff.model_dump(exclude_defaults=True)))


def handoff_of(snapshot: Snapshot, root: Path, redact: Redactor) -> Handoff:
    portable = Portable(root, redact)
    chosen: dict[str, list[HandedFact]] = {}
    for fact in filter(_is_handed_over, snapshot.facts):
        of_kind = chosen.setdefault(fact.kind, [])
        if fact.kind == "constraint" or len(of_kind) < _MOST_OF_A_KIND:
            of_kind.append(_handed(fact, portable))
    facts = [fact for of_kind in chosen.values() for fact in of_kind]
    tree = _shareable(snapshot.tree or TreeRecord(), root, portable)
    draft = Handoff(format=FORMAT, replay_id="0" * 64, snapshot=snapshot.id, facts=facts, tree=tree)
    return draft.model_copy(update={"replay_id": draft.content_id})


def _is_handed_over(fact: FactReport) -> bool:
    if fact.retired or fact.kind in _NEVER:
        return False
    if fact.kind == "file":
        return is_relative(fact.path or fact.text)
    if fact.path.startswith(_READ_IN_PLACE):
        return False
    return fact.kind in _ALWAYS or (fact.state != "dropped" and fact.owner != "tool")


def _handed(fact: FactReport, portable: Portable) -> HandedFact:
    text = fact.whole_text
    if fact.kind == "write" and fact.evidence and fact.evidence.status == "done":  # any other says how it ended
        text = _without_result(fact.evidence)
    words = {"text": text, "label": fact.label, "aside": fact.aside, "path": fact.path}
    return HandedFact(id=fact.id, kind=fact.kind, owner=fact.owner, **{k: portable(v) for k, v in words.items()})


def _without_result(evidence: Evidence) -> str:
    is_command = evidence.arguments and not evidence.arguments.startswith("{")
    call = evidence.arguments if is_command else f"{evidence.tool} {evidence.arguments}".rstrip()
    return " → ".join(filter(None, [call, evidence.record_id]))


def _shareable(tree: TreeRecord, root: Path, portable: Portable) -> TreeRecord:
    """Without this machine's times, and without ignored files, which no clone has."""
    ignored = git.ignored(root, [file.path for file in [*tree.files, *tree.protected_files]])

    def shared(files: list[FileRecord]) -> list[FileRecord]:
        return [file.model_copy(update={"stamp": "", "line": 0}) for file in files if file.path not in ignored]

    checks = [check.model_copy(update={"command": portable(check.command), "line": 0}) for check in tree.checks]
    protected = shared(tree.protected_files)
    return tree.model_copy(
        update={
            "branch": portable.redact(tree.branch),
            "line": 0,
            "files": shared(tree.files),
            "checks": checks,
            "protected_files": protected,
            "protected_complete": tree.protected_complete and len(protected) == len(tree.protected_files),
            "protected_edits": list(filter(is_relative, tree.protected_edits)),
        }
    )
