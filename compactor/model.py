"""A snapshot as it is returned, printed and stored. Its fields are a public contract."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from compactor.facts import Evidence, Owner

FORMAT = 1

FactState = Literal["kept", "shortened", "dropped"]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Size(Model):
    bytes: int
    tokens: int


class InvariantReport(Model):
    id: str
    status: Literal["held", "broken"]
    severity: Literal["error", "warn"] = "error"
    reason: str = ""


class FactReport(Model):
    id: str
    kind: str
    owner: Owner
    tier: int
    line: int
    text: str  # the form shown
    state: FactState
    reason: str
    cost: int = 0  # bytes
    retired: bool = False
    full_text: str = ""  # where the fact was shortened
    label: str = ""
    aside: str = ""
    drift: str = ""
    path: str = ""
    evidence: Evidence | None = None


class Snapshot(Model):
    """`text` is exactly what is injected. `facts` says what became of everything that was gathered."""

    format: int = FORMAT
    id: str
    text: str
    size: Size
    policy: str
    compaction: int = 1
    alerts: list[str] = []  # said in the text, and to the user
    warnings: list[str] = []  # said to the user alone

    host: str = ""
    transcript: str = ""
    root: str = ""
    session_id: str = ""
    run_id: str = ""
    checkpoint_id: str = ""
    memory_scope: str = ""
    created_at: datetime | None = None  # these two are set when it is stored
    retention_until: datetime | None = None

    invariants: list[InvariantReport]
    facts: list[FactReport]
    carried: str = Field(default="", repr=False)  # opaque: what a later snapshot needs to go on from this one

    @property
    def broken(self) -> list[InvariantReport]:
        return [invariant for invariant in self.invariants if invariant.status == "broken"]

    def __str__(self) -> str:
        return self.text
