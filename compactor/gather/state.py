"""The fold: `state + events → state`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, field
from msgspec.structs import astuple

from compactor.core.dialogue import Dialogue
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
from compactor.gather.activity import Activity
from compactor.gather.calls import Calls, ToolUse
from compactor.gather.checks.gatherer import Checks
from compactor.gather.context import Context, Gatherer, Session
from compactor.gather.conversation import record_call, record_speech
from compactor.gather.extracts.gatherer import Extracts
from compactor.gather.files.gatherer import Files
from compactor.gather.git.gatherer import Git
from compactor.gather.jobs import Jobs
from compactor.gather.masking import PathMasker, mask_within, masks_with, seal_known
from compactor.gather.secrets import learn_from_call, learn_from_result, mask_learnt
from compactor.gather.tasks import Tasks
from compactor.gather.workspace import Workspace
from compactor.gather.writes.gatherer import Writes
from compactor.policy.models import Policy
from compactor.text.known_values import KnownValues
from compactor.text.redact import LearningRedactor, Redactor
from compactor.text.secrets.known import KnownSecrets

_MOST_UTTERANCES = 1000  # each thinning judges the survivors again, so it should be rare

Thin = Callable[[Dialogue, Session], Dialogue]


class State(Struct):
    session: Session = field(default_factory=Session)
    calls: Calls = field(default_factory=Calls)
    dialogue: Dialogue = field(default_factory=Dialogue)
    known: KnownValues = field(default_factory=KnownValues)  # the values that are masked wherever they recur
    secrets: KnownSecrets = field(default_factory=KnownSecrets)  # and so are these

    # The gatherers. To add one, add a field.
    tasks: Tasks = field(default_factory=Tasks)
    checks: Checks = field(default_factory=Checks)
    files: Files = field(default_factory=Files)
    writes: Writes = field(default_factory=Writes)
    git: Git = field(default_factory=Git)
    workspace: Workspace = field(default_factory=Workspace)
    jobs: Jobs = field(default_factory=Jobs)
    extracts: Extracts = field(default_factory=Extracts)
    activity: Activity | None = None  # the pipeline adds it where there is a work tree; it is never carried

    def gatherers(self, policy: Policy) -> list[Gatherer]:
        parts = astuple(self)
        return [p for p in parts if hasattr(p, "SEES") and (not p.KINDS or any(map(policy.gathers, p.KINDS)))]


def gather(events: Iterable[Event], policy: Policy, state: State, thin: Thin) -> State:
    """Fold the events into `state`, which is changed in place unless they start over.

    Which old messages can go depends on what they mean, so the caller says how to `thin` them.
    """
    if not policy.masked_paths:
        return _folded(events, policy, state, thin)
    masker = PathMasker(policy.masked_paths, state.known)
    state = _folded(masker.masked(events), policy, state, thin)
    for use in state.calls.waiting:
        use.call.arguments = seal_known(use.call.arguments, state.known)
    mask_within(state if masker.has_learnt else state.calls, state.known.mask)
    return state


def _folded(events: Iterable[Event], policy: Policy, state: State, thin: Thin) -> State:
    fold = _Fold(state, policy)
    for event in events:
        if isinstance(event, Restart):
            state = State(known=state.known, secrets=state.secrets, activity=state.activity and Activity())
            fold = _Fold(state, policy)
            continue
        fold.add(event)
        if len(state.dialogue.utterances) > _MOST_UTTERANCES:
            state.dialogue = thin(state.dialogue, state.session)
    return state


def context_of(state: State, policy: Policy, root: str = "") -> Context:
    """For asking the gatherers what they have found."""
    redact = Redactor(masks_with(state.known, policy), state.secrets)
    return Context(state.session, policy, redact, root, state.calls.waiting)


def evidence_facts(state: State, policy: Policy, root: str) -> Iterator[Fact]:
    """The state is left as it is, so that folding can go on."""
    context = context_of(state, policy, root)
    return (fact for gatherer in state.gatherers(policy) for fact in gatherer.facts(context))


class _Fold:
    def __init__(self, state: State, policy: Policy) -> None:
        self.state = state
        self._redact = LearningRedactor(masks_with(state.known, policy), state.secrets)
        self._context = Context(state.session, policy, self._redact)
        self._watchers: dict[type, list[Gatherer]] = defaultdict(list)
        for gatherer in state.gatherers(policy):
            for event_type in gatherer.SEES:
                self._watchers[event_type].append(gatherer)

    def add(self, event: Event) -> None:
        if isinstance(event, ToolCall):
            self._start(event)
        elif isinstance(event, ToolResult):
            self._finish(event)
        else:
            self._advance(event)
            self._record(event)
        self._mask_learnt()

    def _start(self, call: ToolCall) -> None:
        self.state.session.step += 1
        self.state.session.tool_calls += 1
        learn_from_call(call, self._redact)
        record_call(self.state.dialogue, self._context)
        self._show(self.state.calls.start(call, self._context))

    def _finish(self, result: ToolResult) -> None:
        if not (use := self.state.calls.finish(result)) or not use.result:
            return
        learn_from_result(use.call, use.result, self._redact)
        self._mask_learnt()
        self._show(use)
        if use.result.outcome == "ok":
            for effect in use.call.effects:
                self._record(effect)

    def _record(self, event: Event) -> None:
        record_speech(self.state.dialogue, event, self._context)
        self._show(event)

    def _show(self, event: Event | ToolUse) -> None:
        for gatherer in self._watchers[type(event)]:
            gatherer.see(event, self._context)

    def _mask_learnt(self) -> None:
        """At once, so that a command's next run still matches its record. Calls that wait stay raw."""
        if not self._redact.learnt:
            return
        calls = self.state.calls
        waiting, calls.waiting = calls.waiting, []
        mask_learnt([self.state, [use.after for use in waiting]], self._redact.learnt, self.state.secrets)
        calls.waiting = waiting
        self._redact.learnt.clear()

    def _advance(self, event: Event) -> None:
        """Move the session's clock on."""
        session = self.state.session
        match event:
            case AgentText():
                session.step += 1
                self.state.calls.note_question(event, self._context)
            case UserText() | Brief():
                session.step += 1
                session.turn += 1
                session.has_requester = True
                if isinstance(event, UserText):
                    self.state.calls.note_message(event, self._context)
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
