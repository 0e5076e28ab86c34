"""The keys of a policy file."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from compactor.core.errors import CompactorError
from compactor.core.facts import Owner
from compactor.policy.extract import DataPaths, Extract
from compactor.policy.tables import Entry, Line, Name, Pattern, Positive, Table

_MOST_ENTRIES = 100
_MOST_WILDCARDS = 4  # each one multiplies the time that a path can take to match


class Budget(Table):
    """The room that a snapshot has."""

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
        if not match[2]:
            return cls(tokens=size, ceiling=size)
        return cls(bytes=min(size * (1024 if match[2] == "kb" else 1), 10**9))


class Invariant(Entry):
    """A promise about one kind of fact: that they survive, and so get room first, or else `requires` or `at_most`."""

    kind: Name = Field(description="The kind of fact that it is about.")
    form: Literal["verbatim", "brief"] = Field(default="verbatim", description="The least form that counts.")
    owner: Owner | None = Field(default=None, description="Cover only the facts that have this owner.")
    at_least: Positive | None = Field(default=None, description="Finding fewer facts than this breaks it too.")
    top: Positive | None = Field(default=None, description="Cover only this many of the highest-ranked facts.")
    requires: Name | None = Field(
        default=None, description="Each fact needs an earlier one of this kind, with the same key and not yet closed."
    )
    at_most: Annotated[int, Field(ge=0, le=10**9)] | None = Field(
        default=None, description="More facts than this in the whole session break it. With 0, there must be none."
    )
    severity: Literal["error", "warn"] = Field(default="error", description="Only an error makes the exit status 1.")

    @property
    def is_about_conduct(self) -> bool:
        """It judges what happened in the session, whatever the snapshot has room for."""
        return self.requires is not None or self.at_most is not None

    @property
    def promises_survival(self) -> bool:
        return not self.is_about_conduct or not self.model_fields_set.isdisjoint({"form", "top", "at_least"})


class Redaction(Entry):
    """Text to mask, besides the secrets that are always masked."""

    pattern: Pattern | None = Field(
        default=None, description="A regular expression. With a group `secret`, only that is masked."
    )
    paths: DataPaths = Field(
        default=[], description="Where in any call a value to mask is. It is masked wherever else it occurs, too."
    )
    luhn: bool = Field(default=False, description="Mask only digits that pass the card number checksum.")

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if not (self.pattern or self.paths):
            raise ValueError("expected pattern or paths")
        if self.luhn and not self.pattern:
            raise ValueError("luhn needs a pattern")
        if whole := next((path for path in self.paths if "." not in path), None):
            raise ValueError(f'{whole!r} is all of every call; name a value in it, such as "{whole}.name"')
        return self


class Retention(Table):
    """How long snapshots are stored."""

    days: Annotated[int, Field(gt=0, le=36_500)] = Field(default=30, description="Days until one is deleted.")


class Limits(Table):
    """Past a limit, the snapshot and the user's message say to stop and ask a person."""

    repeats: Positive | None = Field(
        default=None, description="Stop when one check has failed this many times running."
    )
    compactions: Positive | None = Field(default=None, description="Stop after this many compactions.")
    turns: Positive | None = Field(default=None, description="Stop after this many messages from the user.")
    tool_calls: Positive | None = Field(default=None, description="Stop after this many tool calls.")


class Origin(NamedTuple):
    """Where a policy came from."""

    name: str = ""
    path: Path = Path()
    project: Path | None = None  # the folder that it may not read outside of
    built_in: tuple[str, ...] = ()  # the built-in policies that it extends, however indirectly


def _a_glob(value: str) -> str:
    if len(re.findall(r"\*+", value)) > _MOST_WILDCARDS:
        raise ValueError(f"expected at most {_MOST_WILDCARDS} wildcards")
    return value


def _parents(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """One error for the key, in place of one for each of its forms."""
    try:
        return validate(value)
    except ValueError as error:
        raise ValueError("expected a name or a path in quotes, or a list of them") from error


class Policy(Table):
    """What must survive a compaction, in what form, in how much room."""

    extends: Annotated[Line | list[Line], WrapValidator(_parents)] | None = Field(
        default=None, description="A built-in policy's name or a relative path, or a list in which later ones win."
    )
    description: Line = Field(default="", description="What the policy is for. Not inherited.")
    protected: list[Annotated[Line, AfterValidator(_a_glob)]] = Field(
        default=[],
        max_length=_MOST_ENTRIES,
        description="Paths that must not be touched, as in .gitignore. They add to the inherited ones.",
    )
    detail: Literal["essential", "full"] = Field(
        default="full",
        description='With "full", spare room is filled with recent remarks, older claims, finished tasks and the like.',
    )
    inline: list[Name] = Field(default=["file", "read"], description="Kinds whose facts share one line.")
    across_clear: list[Name] = Field(
        default=[], description='Kinds that outlast Claude Code\'s `/clear`, such as "constraint" and "decision".'
    )
    template: Annotated[str, Field(max_length=20_000)] = Field(
        default="", description="A jinja2 template for the text between the first line and the last."
    )
    template_file: Line = Field(default="", description="The relative path of a `.j2` file that holds the template.")
    tiers: dict[Name, Annotated[int, Field(ge=0, le=100)]] = Field(
        default={},
        description="Each kind's tier. Tier 1 is dropped last. A kind with no tier, or 0, is not gathered.",
    )
    titles: dict[Name, Line] = Field(default={}, description="Each kind's section title.")
    budget: Budget = Field(default_factory=Budget)
    extract: list[Extract] = Field(default=[], max_length=_MOST_ENTRIES)
    invariant: list[Invariant] = Field(default=[], max_length=_MOST_ENTRIES)
    redact: list[Redaction] = Field(default=[], max_length=_MOST_ENTRIES)
    limits: Limits = Field(default_factory=Limits)
    retention: Retention = Field(default_factory=Retention)
    test: Any = Field(default=[], exclude=True)  # as written; only the commands that run tests pay for checking them

    _origin: Origin = Origin()

    @property
    def origin(self) -> Origin:
        return self._origin

    @property
    def name(self) -> str:
        return self._origin.name

    @property
    def from_project(self) -> bool:
        return self._origin.project is not None

    def with_origin(self, origin: Origin) -> Self:
        copy = self.model_copy()
        copy._origin = origin
        return copy

    def gathers(self, kind: str) -> bool:
        return bool(self.tiers.get(kind))

    @property
    def masked_paths(self) -> list[str]:
        return [path for entry in self.redact for path in entry.paths]

    @property
    def judged_kinds(self) -> set[str]:
        """Those that `requires` and `at_most` are about. They are extracted even if they have no tier."""
        conduct = (invariant for invariant in self.invariant if invariant.is_about_conduct)
        return {kind for invariant in conduct for kind in (invariant.kind, invariant.requires) if kind}

    @property
    def active_extracts(self) -> list[Extract]:
        judged = self.judged_kinds
        return [entry for entry in self.extract if self.gathers(entry.kind) or entry.kind in judged]

    def with_budget(self, budget: int | str | None) -> Self:
        return self if budget is None else self.model_copy(update={"budget": Budget.parse(budget)})
