"""The facts that a session took over from the one that was cleared to make way for it."""

from collections.abc import Sequence

from msgspec import Struct, ValidationError, convert
from msgspec.structs import asdict

from compactor.core.facts import Fact, Owner
from compactor.core.snapshot import Snapshot
from compactor.hook.session_files import INHERITED, read_session_file, write_session_file
from compactor.policy.models import Policy
from compactor.store.protocol import SessionKey
from compactor.system.folders import PROJECT_FOLDERS


class _Inherited(Struct):
    """What is stored of a fact. Its line and its evidence are in another transcript."""

    kind: str
    key: str
    owner: Owner
    text: str
    worth: float
    label: str
    aside: str
    quoted: bool
    path: str
    heading: str


def facts_to_pass_on(found: Sequence[Fact], snapshot: Snapshot, policy: Policy) -> list[Fact]:
    """Those that its snapshot would show. The project's own are read from their files again."""
    shown = {fact.id for fact in snapshot.facts if fact.state != "dropped"}
    facts = [fact for fact in found if fact.id in shown and fact.kind in policy.across_clear]
    return [
        fact for fact in facts if fact.owner not in ("project", "system") and not fact.path.startswith(PROJECT_FOLDERS)
    ]


def save_inheritance(key: SessionKey, facts: Sequence[Fact], days: int) -> None:
    stored = [{name: getattr(fact, name) for name in _Inherited.__struct_fields__} for fact in facts]
    write_session_file(INHERITED, key, {"facts": stored}, days)


def load_inheritance(key: SessionKey) -> list[Fact]:
    try:
        stored = convert(read_session_file(INHERITED, key).get("facts", []), list[_Inherited])
    except ValidationError:
        return []
    return [Fact(line=0, **asdict(fact)) for fact in stored]
