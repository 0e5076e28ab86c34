"""The whole flow. The hook, the CLI and the library all come through `examine` and `render`."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from compactor.core.cap import Cap
from compactor.core.dialogue import Dialogue
from compactor.core.events import Event
from compactor.core.facts import Fact
from compactor.core.snapshot import Drift, InvariantReport, JudgeAnswer, Size, Snapshot, TreeRecord
from compactor.gather.activity import Activity
from compactor.gather.context import Session
from compactor.gather.extracts.replaced import with_replaced_marked
from compactor.gather.masking import mask_within
from compactor.gather.state import State, context_of, evidence_facts, gather
from compactor.judge.answers import answers_in, with_answers
from compactor.judge.asking import Judge, ask_judge
from compactor.pack.budget import SizeLimit
from compactor.pack.fit import pack
from compactor.pack.render import Renderer
from compactor.pack.report import report_facts, report_invariants
from compactor.policy.limits import alert_for, limits_passed
from compactor.policy.models import Policy
from compactor.select.classifier import load_model
from compactor.select.facts import select
from compactor.select.inherited import inherited_facts
from compactor.select.thinning import thinned
from compactor.text.strings import holds_any
from compactor.transcript.tail import newest_events
from compactor.transcript.transcript import Transcript

_PARTIAL = "This record is partial: time ran out before every message was read."
_NO_TIERS = 'the policy gives no kind a tier, so it keeps nothing; add [tiers], or extends = "coding" at its top'
_NO_HUMAN = "no human message was recognised; the host's format may have changed"


@dataclass(frozen=True)
class Destination:
    """What the edge knows about where the snapshot is going."""

    root: Path | None = None  # the work tree to look at
    cap: Cap | None = None
    command: str = ""  # how the agent's shell runs compactor, if the snapshot will be stored
    already_compacted: bool = False  # the transcript holds the compaction that this snapshot is for
    earlier: TreeRecord | None = None  # the work tree in this session's last snapshot
    inherited: Sequence[Fact] = ()  # from the session that was cleared to make way for this one
    answers: Sequence[JudgeAnswer] | None = None  # a judge's earlier ones, in place of any that the state holds
    judge: Judge | None = None  # to ask now, and wait for


@dataclass(frozen=True)
class Findings:
    """All that a snapshot is rendered from."""

    transcript: Transcript
    policy: Policy
    destination: Destination
    facts: list[Fact]
    compaction: int
    tree: TreeRecord | None
    drift: list[Drift]
    warnings: list[str]
    answers: list[JudgeAnswer]  # those that were used
    resumable: State  # what a later reading goes on from
    breaches: list[InvariantReport]  # of `requires` and `at_most`, which no budget changes
    limits: list[InvariantReport]  # those that were passed


def take_snapshot(
    transcript: Transcript, policy: Policy, destination: Destination, state: State | None = None
) -> tuple[Snapshot, State]:
    """The whole flow. `state` is what was gathered before the transcript's position."""
    findings = examine(transcript, policy, destination, state)
    return render(findings, destination.command), findings.resumable


def examine(transcript: Transcript, policy: Policy, destination: Destination, state: State | None) -> Findings:
    """Read, gather, select and verify."""
    root, state = destination.root, state or State()
    if root and not state.activity:
        state.activity = Activity()
    state = resumable = fold(transcript.events(), policy, state, destination.answers)
    if transcript.partial:  # the newest messages matter most, but the next read must go on from before the gap
        state = fold(newest_events(transcript), policy, deepcopy(state), destination.answers)
    judge_warnings = _consult(destination.judge, state, policy) if destination.judge else []
    facts = facts_of(state, policy, str(root or ""), destination.inherited)

    tree, drift, warnings = None, list[Drift](), list[str]()
    if root and state.activity:
        from compactor.project.verify import verify

        path, redact = _path_of(transcript), context_of(state, policy).redact
        facts, tree, drift, warnings = verify(facts, state.activity, root, policy, destination.earlier, path, redact)

    compaction = max(1, state.session.compactions + (not destination.already_compacted))
    if not state.session.has_requester:
        warnings = [f"{transcript.name}: {_NO_HUMAN}", *warnings]
    warnings, answers = [*warnings, *judge_warnings], answers_in(state.dialogue)
    if not any(policy.tiers.values()):
        warnings = [f"{policy.name}: {_NO_TIERS}", *warnings]
    breaches = state.extracts.breaches(context_of(state, policy)) if policy.judged_kinds else []
    limits = limits_passed(policy, facts, compaction, state.session.turn, state.session.tool_calls)
    return Findings(
        transcript, policy, destination, facts, compaction, tree, drift, warnings, answers, resumable, breaches, limits
    )


def fold(
    events: Iterable[Event], policy: Policy, state: State | None = None, answers: Sequence[JudgeAnswer] | None = None
) -> State:
    def thin(dialogue: Dialogue, session: Session) -> Dialogue:
        return thinned(with_answers(dialogue, answers), session)  # or a message that only a judge valued would go

    state = gather(events, policy, state or State(), thin)
    state.dialogue = with_answers(state.dialogue, answers)
    if answers and state.known.fingerprints:  # they may be older than our knowledge of a masked value
        mask_within(state.dialogue.lists, state.known.mask)
    if answers and state.secrets.fingerprints:
        mask_within(state.dialogue.lists, state.secrets.mask)
    return state


def _consult(judge: Judge, state: State, policy: Policy) -> list[str]:
    """Add the judge's answers to the dialogue. Gives the warning, if it fails."""
    answers, warning = ask_judge(judge, state.dialogue, context_of(state, policy).redact)
    state.dialogue = with_answers(state.dialogue, [*answers_in(state.dialogue), *answers])
    return [warning] if warning else []


def facts_of(state: State, policy: Policy, root: str = "", inherited: Sequence[Fact] = ()) -> list[Fact]:
    """What was said, judged, and what the tools show. Of two facts with one identity, the one with evidence stays."""
    evidence = list(evidence_facts(state, policy, root))
    found = (*inherited_facts(inherited, state.dialogue), *select(state.dialogue, evidence, state.session, policy))
    facts = _without_echoes(list({fact.id: fact for fact in found if policy.gathers(fact.kind)}.values()))
    return with_replaced_marked(facts, state.extracts)


def _without_echoes(facts: list[Fact]) -> list[Fact]:
    """A note that repeats a firmer fact would show its words twice, or under a weaker heading."""
    firmer = [f.text.rstrip(".!") for f in facts if f.quoted and len(f.text) > 20 and f.kind not in ("note", "remark")]
    return [fact for fact in facts if fact.kind != "note" or not holds_any(fact.text, firmer)]


def render(findings: Findings, command: str) -> Snapshot:
    """Pack and render. `command` is how the agent's shell runs compactor, or empty if the snapshot is not stored."""
    transcript, policy, facts, compaction = findings.transcript, findings.policy, findings.facts, findings.compaction
    alerts = [alert_for(limit) for limit in findings.limits]
    if transcript.partial:
        alerts.insert(0, _PARTIAL)
    breaches = [f"Broken invariant {breach.id}: {breach.reason}" for breach in findings.breaches]
    renderer = Renderer(policy, compaction, [*alerts, *breaches], command, _identify(facts, breaches, policy))
    limit = SizeLimit(policy.budget, findings.destination.cap)
    packed = pack(facts, policy, renderer, limit)

    return Snapshot(
        id=renderer.snapshot_id,
        text=packed.text,
        size=Size(bytes=len(packed.text.encode()), tokens=limit.tokens(packed.text)),
        policy=policy.name,
        compaction=compaction,
        alerts=alerts,
        warnings=[*transcript.warnings, *findings.warnings],
        host=transcript.format,
        transcript=_path_of(transcript),
        root=str(findings.destination.root or ""),
        checkpoint_id=transcript.checkpoint,
        invariants=report_invariants(packed, policy, findings.breaches),
        limits=findings.limits,
        facts=report_facts(facts, packed, policy),
        tree=findings.tree,
        drift=findings.drift,
        classifier=load_model().version,
        judge_answers=findings.answers,
    )


def _path_of(transcript: Transcript) -> str:
    return str(transcript.source.absolute()) if isinstance(transcript.source, Path) else ""


def _identify(facts: list[Fact], breaches: list[str], policy: Policy) -> str:
    content = [(fact.id, fact.text, fact.label, fact.aside, fact.drift, fact.retired) for fact in facts]
    return sha256(f"{[*content, *breaches]!a}{policy.model_dump_json(exclude_defaults=True)}".encode()).hexdigest()[:12]
