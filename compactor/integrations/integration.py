"""What the integrations share: their options, and what they do at a compaction."""

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import Any, TypedDict, Unpack

from compactor.core.arguments import ArgumentTypeError, check_type, checked_path
from compactor.core.errors import CompactorError, nearest
from compactor.core.faults import log, tolerating
from compactor.core.snapshot import Size, Snapshot
from compactor.hosts import READERS
from compactor.integrations.history import HistoryItem, Summary, unread
from compactor.judge.running import function_judge
from compactor.pipeline import Destination
from compactor.policy.load import DEFAULT, PolicyChoice, given_policy
from compactor.session import Session
from compactor.store import chosen_scope, open_store
from compactor.store.protocol import SessionKey, Store
from compactor.system.folders import project_root, work_tree

Name = str | Callable[[Any], str]  # a function is given the framework's context of the run


class Options(TypedDict, total=False):
    policy: PolicyChoice
    budget: int | str | None
    root: str | os.PathLike[str] | None
    store: Store | str | os.PathLike[str] | None  # with none, and no COMPACTOR_STORE, nothing is stored
    scope: Name | None  # the default is the project
    judge: Callable[[str], str] | None  # from a prompt to a model's answer
    on_broken: Callable[[Snapshot], object] | None
    strict: bool  # raise when an invariant of severity "error" breaks, or a limit is passed


class BrokenInvariantError(CompactorError):
    """Raised only with `strict=True`."""

    def __init__(self, message: str, snapshot: Snapshot | None = None) -> None:
        super().__init__(message)
        self.snapshot = snapshot


@dataclass(frozen=True)
class Run:
    """What a framework knows about the conversation in hand."""

    session_id: str | None
    context: Any = None
    run_id: str = ""  # set for a subagent, whose state is kept apart from its caller's


class Integration:
    """It holds settings only, so any number of conversations and threads can share one.

    Bad settings raise here, at start-up. After that nothing does, unless `strict` asks for it.
    """

    def __init__(self, host: str, session_id: Name | None = None, **options: Unpack[Options]) -> None:
        known = [*Options.__annotations__, "session_id"]
        if unknown := next((name for name in options if name not in known), None):
            raise ArgumentTypeError(f"unknown option {unknown!r}; {nearest(unknown, known)}")
        if inspect.iscoroutinefunction(options.get("on_broken")):
            raise ArgumentTypeError("on_broken must be a plain function; under asyncio it is called in a worker thread")
        check_type("on_broken", options.get("on_broken"), (Callable, NoneType), "a function")
        check_type("strict", options.get("strict"), (int, NoneType), "True or False")
        self.policy = given_policy(options.get("policy", DEFAULT), options.get("budget"))
        root = options.get("root")
        self.root = work_tree(None if root is None else checked_path("root", root, "a folder"))
        self.judge = function_judge(options.get("judge"))
        self.store = _chosen_store(options.get("store"))
        scope = options.get("scope")
        self._scope = chosen_scope(project_root(self.root or Path.cwd())) if scope is None else scope
        self._host, self._session_id = host, session_id
        self._on_broken, self._strict = options.get("on_broken"), options.get("strict", False)

    def session(self, run: Run, run_id: str = "") -> Session:
        """`run_id` names a place in the store beside the run's own."""
        store = self.store
        locate = (lambda: (store, self._key(run, run_id))) if store else None
        return Session(self.policy, Destination(self.root, already_compacted=True, judge=self.judge), READERS, locate)

    def stored(self, run: Run, run_id: str = "") -> Snapshot | None:
        """The session's latest stored snapshot, if a later one can go on from it."""
        saved = self.session(run, run_id).saved
        return saved if saved and saved.carried else None

    def compact(
        self, run: Run, history: Iterable[HistoryItem], previous: Snapshot | None, summary: Summary | None = None
    ) -> Snapshot | None:
        """The snapshot to send until the next compaction. `history` is what this one was made from."""
        consequence = "sending the previous snapshot" if previous else "sending no snapshot"
        fresh = None
        with tolerating(consequence):  # the framework's messages are converted as they are listed
            items = list(history)
            records = [*unread(items, previous), {"type": "compaction"} | (summary._asdict() if summary else {})]
            fresh = self.session(run).build_after(previous, records, consequence, is_subagent=bool(run.run_id))
        if fresh is None:
            return previous
        last_id = next((item.id for item in reversed(items) if item.id), "")
        return self.store_and_report(run, fresh.model_copy(update={"checkpoint_id": last_id}))

    def store_and_report(self, run: Run, snapshot: Snapshot) -> Snapshot:
        stored = self.session(run).store(snapshot, "the snapshot is sent but not stored", only_if_ahead=True)
        self.report(stored or snapshot)
        return stored or snapshot

    def clear(self, run: Run) -> None:
        """The conversation was cleared: what follows under its id starts from nothing."""
        if stored := self.stored(run):
            size = Size(bytes=0, tokens=0)
            blank = Snapshot(
                id="0" * 12, text="", size=size, policy=stored.policy, compaction=0, invariants=[], facts=[]
            )
            self.session(run).store(blank)

    def _key(self, run: Run, run_id: str) -> SessionKey:
        session_id = run.session_id if self._session_id is None else self._session_id
        scope = _named("scope", self._scope, run)
        return SessionKey(scope, self._host, _named("session_id", session_id, run), run_id or run.run_id)

    def report(self, snapshot: Snapshot) -> None:
        for remark in (*snapshot.alerts, *snapshot.warnings):
            log.warning("snapshot %s: %s", snapshot.id, remark)
        if not snapshot.broken:
            return
        reasons = ", ".join(f"{invariant.id} ({invariant.reason})" for invariant in snapshot.broken)
        message = f"snapshot {snapshot.id}: broken invariants: {reasons}"
        log.warning("%s", message)
        if self._on_broken:
            try:
                self._on_broken(snapshot)
            except Exception:
                log.exception("on_broken failed")
        if self._strict and any(invariant.severity == "error" for invariant in snapshot.broken):
            raise BrokenInvariantError(message, snapshot)


def _chosen_store(choice: Store | str | os.PathLike[str] | None) -> Store | None:
    """There is none by default, since an id such as "1" may be used again, and would bring back another's rules."""
    if choice is None:
        return open_store() if os.environ.get("COMPACTOR_STORE") else None
    if isinstance(choice, str | os.PathLike):
        return open_store(choice)
    if not hasattr(choice, "latest"):
        raise ArgumentTypeError(f"store: expected a URL, a folder or a store, got {type(choice).__name__}")
    return choice


def _named(option: str, name: Name | None, run: Run) -> str:
    """A missing name is a fault, since falling back on a shared one would mix tenants."""
    value = name(run.context) if callable(name) else name
    if value is None or value == "":
        raise CompactorError(f"this run has no {option}")
    return str(value)
