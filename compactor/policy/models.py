"""The keys of a policy file."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from compactor.errors import CompactorError

Positive = Annotated[int, Field(gt=0)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Budget(Table):
    tokens: Positive | None = Field(default=None, description="The target size.")
    ceiling: Positive | None = Field(default=None, description="Tokens that invariants alone may grow the snapshot to.")
    bytes: Positive | None = Field(default=None, description="A limit in UTF-8 bytes, which always holds.")

    @classmethod
    def parse(cls, value: int | str) -> Self:
        """`600` is tokens; `2048b` and `2kb` are bytes. Each is both target and ceiling."""
        match = re.fullmatch(r"(\d{1,9}) ?(b|kb)?", str(value).strip().lower())
        if not match or not int(match[1]):
            raise CompactorError(f"budget {value!r}: expected tokens such as 600, or bytes such as 2048b or 2kb")
        size = int(match[1])
        return cls(bytes=size * (1024 if match[2] == "kb" else 1)) if match[2] else cls(tokens=size, ceiling=size)


class Entry(Table):
    id: str = Field(description="Names the entry. One with an inherited id changes that entry.")
    enabled: bool = Field(default=True, description="False switches off an inherited entry.")


class Invariant(Entry):
    kind: str = Field(description="The kind of fact that must survive.")
    form: Literal["verbatim", "brief"] = Field(default="verbatim", description="The least form that counts.")
    at_least: Positive | None = Field(default=None, description="Finding fewer facts than this breaks it too.")
    top: Positive | None = Field(default=None, description="Cover only this many of the highest-ranked facts.")
    severity: Literal["error", "warn"] = Field(default="error", description="Only an error makes the exit status 1.")


class Retention(Table):
    days: Annotated[int, Field(gt=0, le=36_500)] = Field(default=30, description="How long a snapshot is stored.")


class Limits(Table):
    repeats: Positive | None = Field(
        default=None, description="Stop when one check has failed this many times running."
    )
    compactions: Positive | None = Field(default=None, description="Stop after this many compactions.")


class Policy(Table):
    extends: str | None = Field(default=None, description="A built-in policy's name, or a relative path.")
    budget: Budget = Field(default_factory=Budget)
    tiers: dict[str, Annotated[int, Field(ge=0)]] = Field(
        {},
        description="Each kind's tier. Tier 1 is dropped last. A kind with no tier, or 0, is not gathered.",
    )
    titles: dict[str, str] = Field(default={}, description="Each kind's section title.")
    invariant: list[Invariant] = []
    protected: list[str] = Field(default=[], description="Paths that must not be touched, as in .gitignore.")
    retention: Retention = Field(default_factory=Retention)
    limits: Limits = Field(default_factory=Limits)

    _name: str = ""
    _from_project: bool = False

    @property
    def name(self) -> str:
        return self._name

    @property
    def from_project(self) -> bool:
        return self._from_project

    def gathers(self, kind: str) -> bool:
        return bool(self.tiers.get(kind))

    def with_budget(self, budget: int | str | None) -> Self:
        return self if budget is None else self.model_copy(update={"budget": Budget.parse(budget)})
