"""What every host's hook does with a session: save a snapshot, deliver it, or catch up on resuming."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.core.snapshot import Drift, Snapshot
from compactor.gather.state import State
from compactor.hook.cache import Bookmark
from compactor.hook.call import Call
from compactor.hook.log import log, log_fault
from compactor.hook.message import summarise
from compactor.hook.once import is_first_to_deliver
from compactor.hook.sweep import sweep_state
from compactor.pack.budget import Cap
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import DEFAULT, default_choice, load_policy, may_be_stricter
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.store import open_store
from compactor.store.protocol import SessionKey
from compactor.system.folders import project_root
from compactor.system.launcher import as_typed
from compactor.transcript.transcript import Source, Transcript
from compactor.worktree import wording
from compactor.worktree.compare import find_drift
from compactor.worktree.tree import Tree


@dataclass(frozen=True)
class HostSession:
    """What a host's hook makes of its payload."""

    id: str
    source: Source | None  # None where the host keeps no transcript
    folder: Path  # the project's, or one within it
    cap: Cap | None = None
    run_id: str = ""  # a subagent's id
    already_compacted: bool = False  # the transcript holds the compaction that has just happened


@dataclass(frozen=True)
class Delivery:
    text: str = ""  # for the model
    message: str = ""  # for the user


@dataclass(frozen=True)
class _Built:
    snapshot: Snapshot
    state: State
    bookmark: Bookmark


class Capture:
    """Each step that fails adds a problem for the user to read, and the next best thing is tried."""

    def __init__(self, call: Call, session: HostSession) -> None:
        if not session.id:
            raise CompactorError("the payload names no session")
        self._call, self._session = call, session
        self._root = project_root(session.folder)
        self._key = SessionKey(str(self._root), call.host, session.id, session.run_id)
        self._choice = DEFAULT
        self._may_store = True
        self._policy = self._choose_policy()

    def save(self) -> Snapshot | None:
        """Before compaction: keep a snapshot to fall back on."""
        built = self._build(self._session.already_compacted)
        return self._store(built) if built else None

    def deliver(self) -> Delivery:
        """After compaction: the snapshot, once."""
        built = self._build(self._session.already_compacted)
        return self._hand_over(built)

    def resume(self) -> Delivery:
        """When a session is resumed: a snapshot that never arrived, else what has drifted, else nothing."""
        built = self._build(already_compacted=True)
        if built and built.state.session.is_owed_snapshot:
            return self._hand_over(built)
        drift = built.snapshot.drift if built else self._drift_since_saved()
        text = wording.notice(drift)
        if (
            not drift
            or not self._fits(text)
            or not is_first_to_deliver(self._key, f"{built and built.snapshot.checkpoint_id} {text}")
        ):
            return Delivery()
        problems = [*(built.snapshot.warnings if built else ()), *self._call.problems]
        message = ". ".join([f"compactor: {wording.summary(drift)}", *problems]) + "."
        log(self._call.host, f"session {self._session.id}: {message}")
        return Delivery(text, message)

    def _hand_over(self, built: _Built | None) -> Delivery:
        snapshot = built.snapshot if built else self._fallback()
        if snapshot is None:
            return Delivery(message=f"compactor: no snapshot: {'; '.join(self._call.problems)}")
        if not is_first_to_deliver(self._key, f"{snapshot.compaction} {snapshot.checkpoint_id}"):
            return Delivery()
        if built and not self._store(built):
            snapshot = _without_search_hint(snapshot)
        message = summarise(snapshot, [wording.summary(snapshot.drift)] * bool(snapshot.drift) + self._call.problems)
        log(self._call.host, f"session {self._session.id}: {message}")
        has_content = snapshot.alerts or any(fact.state != "dropped" for fact in snapshot.facts)
        return Delivery(snapshot.text if has_content else "", message)

    def _choose_policy(self) -> Policy:
        policy = None
        with self._tolerating(f"using the {DEFAULT} policy"):
            self._choice = self._call.options.get("--policy") or default_choice(self._root)
            policy = load_policy(self._choice)
        policy = policy or self._stand_in()
        with self._tolerating("using the policy's budget"):
            return policy.with_budget(self._call.options.get("--budget"))
        return policy

    def _stand_in(self) -> Policy:
        self._may_store = not may_be_stricter(self._choice)
        return load_policy(DEFAULT)

    def _build(self, already_compacted: bool) -> _Built | None:
        source = self._session.source
        if source is None:
            self._call.problems.append("the host keeps no transcript of this session")
            return None
        earlier = self._saved.tree if self._saved else None
        destination = Destination(self._root, self._session.cap, as_typed(), already_compacted, earlier)
        with self._tolerating():
            transcript = Transcript(source, self._call.readers, deadline=self._call.read_until)
            bookmark = Bookmark(transcript, self._policy)
            return _Built(*take_snapshot(transcript, self._policy, destination, bookmark.open(self._saved)), bookmark)
        if self._policy.name == DEFAULT:
            return None
        self._call.problems[-1] += f"; using the {DEFAULT} policy"  # its patterns or template may be the fault
        self._policy = self._stand_in()
        return self._build(already_compacted)

    @cached_property
    def _saved(self) -> Snapshot | None:
        with self._tolerating():
            return open_store().latest(self._key)
        return None

    def _fallback(self) -> Snapshot | None:
        """The last saved snapshot. It cannot be packed again, so newer drift goes under its first line."""
        if self._saved is None:
            return None
        self._call.problems.append("using the last saved snapshot")
        drift = self._drift_since_saved()
        newer = [one for one in drift if one not in self._saved.drift]
        opening, _, rest = self._saved.text.partition("\n")
        text = "\n".join([opening, wording.section(newer), rest])
        return self._saved.model_copy(update={"drift": drift} | ({"text": text} if newer and self._fits(text) else {}))

    def _drift_since_saved(self) -> list[Drift]:
        with self._tolerating("drift was not checked"):
            if self._saved and self._saved.tree:
                return find_drift(self._saved.tree, Tree(self._root), redactor_for(self._policy))
        return []

    def _fits(self, text: str) -> bool:
        return self._session.cap is None or self._session.cap.holds(text)

    def _store(self, built: _Built) -> Snapshot | None:
        if not self._may_store:
            self._call.problems.append("not stored, since that policy's redactions and retention are missing")
            return None
        stamped = self._key.stamp(built.snapshot, self._policy.retention.days)
        with self._tolerating("not stored"):
            store = open_store()
            store.save(stamped)
            with self._tolerating():  # whatever fails from here on, it is stored
                built.bookmark.keep(built.state, stamped)
                sweep_state()
                store.tidy()
            return stamped
        return None

    @contextmanager
    def _tolerating(self, consequence: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:
            problem = "; ".join(filter(None, [log_fault(self._call.host, error), consequence]))
            if problem not in self._call.problems:
                self._call.problems.append(problem)


def _without_search_hint(snapshot: Snapshot) -> Snapshot:
    text, found, _ = snapshot.text.rpartition(f"Search: {as_typed()} recall ")
    return snapshot.model_copy(update={"text": text.rstrip()}) if found else snapshot
