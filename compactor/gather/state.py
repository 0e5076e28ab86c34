"""The fold: `state + events → state`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from msgspec.structs import replace

from compactor.core.events import (
    AgentText,
    Brief,
    Compaction,
    Event,
    Injected,
    Plan,
    Restart,
    Setting,
    ToolCall,
    ToolResult,
    UserText,
)
from compactor.core.facts import Fact
from compactor.gather.calls import Calls, ToolUse
from compactor.gather.checks import Checks
from compactor.gather.context import Context, Gatherer, Session
from compactor.gather.conversation import Conversation
from compactor.gather.crashes import Crashes
from compactor.gather.extracts import Extracts
from compactor.gather.files import Files
from compactor.gather.tasks import Tasks
from compactor.gather.workspace import Workspace
from compactor.gather.writes import Writes
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.select.plans import Plans

Inbox = list[tuple[Event | ToolUse, Session]]
_EVENT_SIZE, _MOST_HELD = 1000, 3_000_000


@dataclass
class State:
    session: Session = field(default_factory=Session)
    calls: Calls = field(default_factory=Calls)

    # The gatherers. To add one, add a field.
    conversation: Conversation = field(default_factory=Conversation)
    tasks: Tasks = field(default_factory=Tasks)
    plans: Plans = field(default_factory=Plans)
    checks: Checks = field(default_factory=Checks)
    crashes: Crashes = field(default_factory=Crashes)
    files: Files = field(default_factory=Files)
    writes: Writes = field(default_factory=Writes)
    workspace: Workspace = field(default_factory=Workspace)
    extracts: Extracts = field(default_factory=Extracts)

    def gatherers(self, policy: Policy) -> list[Gatherer]:
        parts = (getattr(self, part.name) for part in fields(self))
        return [p for p in parts if hasattr(p, "SEES") and (not p.KINDS or any(map(policy.gathers, p.KINDS)))]


def gather(events: Iterable[Event], policy: Policy, state: State | None = None, *, one_by_one: bool = False) -> State:
    """Fold the events into `state`, which is changed in place unless they start over."""
    most_held = 0 if one_by_one else _MOST_HELD
    fold = _Fold(state or State(), policy, most_held)
    for event in events:
        if isinstance(event, Restart):
            fold = _Fold(State(), policy, most_held)
        else:
            fold.add(event)
    return fold.finish()


def facts_of(state: State, policy: Policy, root: str = "") -> list[Fact]:
    """The facts as they stand. The state is left as it is, so that folding can go on."""
    context = Context(state.session, policy, redactor_for(policy), root, state.calls.waiting)
    found = (fact for gatherer in state.gatherers(policy) for fact in gatherer.facts(context))
    return _without_echoes(list({fact.id: fact for fact in found if policy.gathers(fact.kind)}.values()))


def _without_echoes(facts: list[Fact]) -> list[Fact]:
    """A note that repeats a firmer fact would show its words twice, or under a weaker heading."""
    firmer = [f.text.rstrip(".!") for f in facts if f.quoted and len(f.text) > 20 and f.kind not in ("note", "remark")]
    return [fact for fact in facts if fact.kind != "note" or not any(words in fact.text for words in firmer)]


class _Fold:
    """Each gatherer takes many events in a row, since its code and data then stay in the processor's caches."""

    def __init__(self, state: State, policy: Policy, most_held: int) -> None:
        self.state, self._most_held = state, most_held
        self._context = Context(state.session, policy, redactor_for(policy))
        self._inboxes: list[tuple[Gatherer, Inbox]] = [(gatherer, []) for gatherer in state.gatherers(policy)]
        self._routes: dict[type, list[Inbox]] = defaultdict(list)
        for gatherer, inbox in self._inboxes:
            for event_type in gatherer.SEES:
                self._routes[event_type].append(inbox)
        self._held = 0  # roughly, the characters in the inboxes

    def add(self, event: Event) -> None:
        if isinstance(event, ToolResult):
            self._held += len(event.text)
            for outcome in self.state.calls.finish(event):
                self._post(outcome)
        else:
            self._post(self._advance(event))
        self._held += _EVENT_SIZE
        if self._held > self._most_held:
            self._deliver()

    def finish(self) -> State:
        self._deliver()
        self.state.calls.catch_up(self._context)
        for gatherer, _ in self._inboxes:
            if hasattr(gatherer, "catch_up"):
                gatherer.catch_up(self._context)
        return self.state

    def _post(self, event: Event | ToolUse) -> None:
        letter = event, self.state.session
        for inbox in self._routes[type(event)]:
            inbox.append(letter)

    def _deliver(self) -> None:
        context = self._context
        for gatherer, inbox in self._inboxes:
            for event, context.session in inbox:
                gatherer.see(event, context)
            inbox.clear()
        context.session, self._held = self.state.session, 0

    def _advance(self, event: Event) -> Event:
        """The session moves on as a copy, since the inboxes hold it as it was."""
        session = self._context.session = self.state.session = replace(self.state.session)
        match event:
            case ToolCall():
                session.step += 1
                return self.state.calls.start(event, self._context)
            case AgentText():
                session.step += 1
            case UserText() | Brief():
                session.step += 1
                session.turn += 1
                session.has_requester = True
                if isinstance(event, UserText):
                    self.state.calls.hear(event)
            case Plan():
                session.has_requester = True  # a session can open with a plan that the user approved
            case Compaction():
                session.compactions += 1
                session.is_owed_snapshot = True
            case Injected():
                session.is_owed_snapshot = False
            case Setting(name="cwd"):
                session.cwd = self._context.redact.keep(event.value, 500)
                session.start_folder = session.start_folder or session.cwd
        self._held += len(getattr(event, "text", ""))
        return event
