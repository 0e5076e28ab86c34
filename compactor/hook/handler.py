"""What every host's hook does with a session: start it, save a snapshot, deliver it, or catch up on resuming."""

from collections.abc import Callable
from dataclasses import replace

from compactor.core.dialogue import Dialogue
from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.core.faults import Fault, tolerating
from compactor.core.snapshot import Snapshot
from compactor.gather.carried import dump_state
from compactor.hook.answers import load_answers
from compactor.hook.cache import ReadCache
from compactor.hook.claims import claim
from compactor.hook.inheritance import facts_to_pass_on, load_inheritance, save_inheritance
from compactor.hook.invocation import Invocation
from compactor.hook.judging import Job, start_child
from compactor.hook.log import log, log_fault
from compactor.hook.message import message_for_user
from compactor.hook.payload import Delivery, Payload
from compactor.hook.sweep import sweep_state
from compactor.judge.chosen import chosen_judge
from compactor.pipeline import Destination
from compactor.policy.load import DEFAULT, default_choice, load_policy, may_be_stricter
from compactor.policy.models import Policy
from compactor.select.inherited import inherited_facts
from compactor.session import Built, Session
from compactor.store import open_store
from compactor.store.protocol import SessionKey, digest
from compactor.system.folders import project_root
from compactor.system.launcher import as_typed
from compactor.transcript.transcript import Source, Transcript
from compactor.worktree import wording

_USING_DEFAULT = f"using the {DEFAULT} policy"


class Handler:
    """Each step that fails adds a problem for the user to read, and the next best thing is tried."""

    def __init__(self, invocation: Invocation, payload: Payload) -> None:
        if not payload.session_id:
            raise CompactorError("the payload names no session")
        self._root = root = project_root(payload.folder)
        self._invocation, self._source, self._event_id = invocation, payload.source, payload.event_id
        self._key = SessionKey(str(root), invocation.host, payload.session_id, payload.run_id)
        self._policy_choice = DEFAULT
        self._may_store = True
        self._saved_answers = load_answers(self._key)
        self._session = Session(
            self._choose_policy(),
            Destination(
                root,
                payload.cap,
                as_typed(),
                payload.already_compacted,
                answers=self._saved_answers.answers,
                inherited=load_inheritance(self._key),
            ),
            invocation.readers,
            locate=lambda: (open_store(), self._key),
            report=self._add_problem,
        )

    def start(self, take_cleared: Callable[[], Payload | None] | None = None) -> Delivery:
        """For a new session: what the project's files hold, and what the policy carries from a cleared session."""
        from compactor.hook.start_notice import StartNotice

        if not self._is_first_to_deliver("start"):
            return Delivery()
        policy, inherited = self._session.policy, []
        with self._session.tolerating("nothing was carried across /clear"):
            if policy.across_clear and take_cleared and (cleared := take_cleared()):
                inherited = self._inherit_from(Handler(self._invocation, cleared))
        notice = StartNotice(self._root, policy, self._add_problem)
        text = notice.text(inherited, self._session.destination.cap)
        parts = [f"started with {', '.join(notice.contents)}"] if text else []
        parts += self._invocation.problems
        return self._logged(Delivery(text, f"compactor: {'. '.join(parts)}.")) if parts else Delivery()

    def save(self) -> Snapshot | None:
        """Before compaction: keep a snapshot to fall back on."""
        built = self._build()
        return self._store(built) if built else None

    def deliver(self) -> Delivery:
        """After compaction: the snapshot, once."""
        return self._deliver(self._build())

    def resume(self, has_lost_notice: bool = False) -> Delivery:
        """When a session is resumed: a snapshot that never arrived, else what has drifted, else nothing.

        `has_lost_notice` is for a host that does not keep what the session was told at its start.
        """
        self._session.destination = replace(self._session.destination, already_compacted=True)
        built = self._build()
        if built and built.findings.resumable.session.is_owed_snapshot:
            return self._deliver(built)
        drift = self._deliver_drift(built.snapshot if built else None)
        return self.start().followed_by(drift) if has_lost_notice else drift

    def _inherit_from(self, cleared: "Handler") -> list[Fact]:
        policy = self._session.policy
        if cleared._source is None:  # it was cleared again at once
            facts = [fact for fact in load_inheritance(cleared._key) if fact.kind in policy.across_clear]
        else:
            built = cleared._build()
            facts = facts_to_pass_on(built.findings.facts, built.snapshot, policy) if built else []
        if facts:
            with self._session.tolerating("what was carried will not outlast a compaction"):
                save_inheritance(self._key, facts, policy.retention.days)
        return list(inherited_facts(facts, Dialogue()))

    def _deliver(self, built: Built | None) -> Delivery:
        problems = self._invocation.problems
        if not built and self._session.saved:
            problems.append("using the last saved snapshot")
        snapshot = built.snapshot if built else self._session.fall_back()
        if snapshot is None:
            return Delivery(message=f"compactor: no snapshot: {'; '.join(problems)}")
        if not self._is_first_to_deliver(f"{snapshot.compaction} {snapshot.checkpoint_id}"):
            return Delivery()
        if built:
            if not self._store(built):
                snapshot = self._session.unstored(built)
            with self._session.tolerating("the judge was not asked"):
                self._start_judge(built)
        has_content = snapshot.alerts or any(fact.state != "dropped" for fact in snapshot.facts)
        return self._logged(Delivery(snapshot.text if has_content else "", message_for_user(snapshot, problems)))

    def _start_judge(self, built: Built) -> None:
        judge, findings = chosen_judge(self._key.host, self._root), built.findings
        # Without the policy's redactions nothing may be sent, and a subagent has no user.
        if not judge or not self._may_store or self._key.run_id:
            return
        if self._saved_answers.warning:
            self._invocation.problems.append(f"after the last compaction, {self._saved_answers.warning}")
        state = dump_state(findings.resumable, findings.policy)
        transcript = "" if findings.destination.already_compacted else built.snapshot.transcript
        start_child(Job(self._key, judge, self._policy_choice, findings.compaction, state, transcript))

    def _deliver_drift(self, current: Snapshot | None) -> Delivery:
        drift = current.drift if current else self._session.drift_since_saved()
        text = wording.notice(drift)
        if not drift or not self._session.fits(text):
            return Delivery()
        if not self._is_first_to_deliver(f"{current and current.checkpoint_id} {text}"):
            return Delivery()
        problems = [*(current.warnings if current else ()), *self._invocation.problems]
        return self._logged(Delivery(text, ". ".join([f"compactor: {wording.summary(drift)}", *problems]) + "."))

    def _is_first_to_deliver(self, what: str) -> bool:
        return claim(digest(self._key.host, self._key.session_id, self._key.run_id, self._event_id, what))

    def _choose_policy(self) -> Policy:
        policy = None
        with tolerating(_USING_DEFAULT, self._add_problem):
            self._policy_choice = self._invocation.options.get("--policy") or default_choice(self._root)
            policy = load_policy(self._policy_choice)
        policy = policy or self._fall_back_to_default()
        with tolerating("using the policy's budget", self._add_problem):
            return policy.with_budget(self._invocation.options.get("--budget"))
        return policy

    def _fall_back_to_default(self) -> Policy:
        self._may_store = not may_be_stricter(self._policy_choice)
        self._policy_choice = DEFAULT
        return load_policy(DEFAULT)

    def _build(self) -> Built | None:
        if self._source is None:
            self._invocation.problems.append("the host keeps no transcript of this session")
            return None
        if self._session.policy.name != DEFAULT:
            if built := self._build_from(self._source, consequence=_USING_DEFAULT):
                return built
            self._session.policy = self._fall_back_to_default()  # its patterns or template may be the fault
        return self._build_from(self._source)

    def _build_from(self, source: Source, consequence: str = "") -> Built | None:
        transcript, state = Transcript(source, self._invocation.readers, deadline=self._invocation.read_until), None
        with self._session.tolerating("reading the transcript from its start"):
            state = ReadCache(transcript, self._session.policy).load(self._session.saved)
        return self._session.build(transcript, state, consequence)

    def _store(self, built: Built) -> Snapshot | None:
        if not self._may_store:
            self._invocation.problems.append("not stored, since that policy's redactions and retention are missing")
            return None
        if stored := self._session.store(built.snapshot):
            with self._session.tolerating():
                ReadCache(built.findings.transcript, self._session.policy).save(built.findings.resumable, stored)
                sweep_state()
        return stored

    def _add_problem(self, fault: Fault) -> None:
        if (problem := log_fault(self._invocation.host, fault)) not in self._invocation.problems:
            self._invocation.problems.append(problem)

    def _logged(self, delivery: Delivery) -> Delivery:
        log(self._invocation.host, f"session {self._key.session_id}: {delivery.message}")
        return delivery
