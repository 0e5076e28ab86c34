"""`.compactor/handoff.toml`: its schema, that of the earlier format, and reading and writing it."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import tomli_w
from pydantic import Field, field_validator

from compactor.core.facts import Owner
from compactor.core.snapshot import CheckRecord, FileRecord, TreeRecord
from compactor.project.paths import ProjectPath, inside_project
from compactor.project.toml_files import Table, editing, parse, read_in, write
from compactor.system.folders import PROJECT_FOLDER

HANDOFF = f"{PROJECT_FOLDER}/handoff.toml"
BREACH = "broken invariant"  # the kind of such a fact; no policy can name a kind with a space


class HandedFact(Table):
    id: str
    kind: str
    owner: Owner
    text: str
    label: str = ""
    aside: str = ""
    path: str = ""


class HandedFile(Table):
    """A file that the work rests on, as the agent last knew it."""

    path: ProjectPath
    hash: str  # or "absent", or "unknown"
    size: int = 0
    defines: list[str] = Field(default_factory=list)


class HandedCheck(Table):
    """A check that passed on the listed files."""

    fact: str
    command: str
    other_versions: dict[str, str] = Field(default_factory=dict)  # path to hash, where it ran on another version


class Protected(Table):
    hashes: dict[ProjectPath, str] = Field(default_factory=dict)
    edited: list[str] = Field(default_factory=list)  # by the session
    patterns: list[str] = Field(default_factory=list)  # given only if `hashes` has every file that they match


class _EveryFormat(Table):
    format: int
    replay_id: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    snapshot: str
    facts: list[HandedFact] = Field(default_factory=list)

    def warnings(self, name: str | Path) -> list[str]:
        is_edited = self.replay_id != self.content_id
        return [f"{name}: its replay id does not match its content; it has been edited"] if is_edited else []

    @property
    def content_id(self) -> str:
        """What `replay_id` is when it is written: the same resume point always has the same one."""
        content = self.model_dump(exclude={"format", "replay_id", "snapshot"}, exclude_defaults=True)
        return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


class Handoff(_EveryFormat):
    format: Literal[2]
    branch: str = ""
    commit: str = ""
    files: list[HandedFile] = Field(default_factory=list)
    checks: list[HandedCheck] = Field(default_factory=list)
    protected: Protected = Field(default_factory=Protected)

    @property
    def tree(self) -> TreeRecord:
        """The record in the form that drift is found from."""
        return TreeRecord(
            branch=self.branch,
            head=self.commit,
            files=[FileRecord(path=f.path, digest=f.hash, size=f.size, names=f.defines) for f in self.files],
            checks=[CheckRecord(fact=c.fact, command=c.command, saw=c.other_versions) for c in self.checks],
            protected=self.protected.patterns,
            protected_files=[FileRecord(path=path, digest=digest) for path, digest in self.protected.hashes.items()],
            protected_complete=bool(self.protected.patterns),
            protected_edits=self.protected.edited,
        )


class HandoffFormat1(_EveryFormat):
    """It held a snapshot's own record of the tree. It is only read: the next handoff replaces it."""

    format: Literal[1]
    tree: TreeRecord = Field(default_factory=TreeRecord)

    @field_validator("tree")
    @classmethod
    def _stays_inside(cls, tree: TreeRecord) -> TreeRecord:
        for file in [*tree.files, *tree.protected_files]:
            inside_project(file.path)
        return tree


AnyHandoff = Handoff | HandoffFormat1


def read_handoff(root: Path) -> AnyHandoff | None:
    text = read_in(root, HANDOFF)
    return None if text is None else parse_handoff(text, root / HANDOFF)


def parse_handoff(text: str, path: Path) -> AnyHandoff:
    schemas: list[type[AnyHandoff]] = [HandoffFormat1, Handoff]
    return parse(text, path, *schemas)


def write_handoff(root: Path, handoff: Handoff) -> None:
    with editing(root, HANDOFF) as path:
        read_handoff(root)  # a damaged or newer one is left as it is
        write(path, tomli_w.dumps(handoff.model_dump(exclude_defaults=True)))
