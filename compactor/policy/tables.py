"""What the tables of a policy file have in common: strictness, and the shapes of their values."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from compactor.text.strings import printable


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


def _a_name(value: str) -> str:
    if not 0 < len(value) <= 60 or not all(char.isalnum() or char in "-_." for char in value):
        raise ValueError("expected a name of 1 to 60 letters, digits, '-', '_' or '.'")
    return value


def _a_line(value: str) -> str:
    if printable(value) != value or value.splitlines() not in ([], [value]):
        raise ValueError("expected one line, with no control characters")
    return value


# These reach the snapshot and the terminal, so none can start a line of its own or carry an escape.
Name = Annotated[str, AfterValidator(_a_name)]
Line = Annotated[str, Field(max_length=200), AfterValidator(_a_line)]

Positive = Annotated[int, Field(gt=0, le=10**9)]
Pattern = Annotated[str, Field(min_length=1, max_length=4000)]


class Entry(Table):
    id: Name = Field(description="Names the entry. One with an inherited id changes that entry, key by key.")
    enabled: bool = Field(default=True, description="False switches off an inherited entry.")
