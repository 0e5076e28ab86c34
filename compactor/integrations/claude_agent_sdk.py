"""Claude Agent SDK: callbacks that do what the Claude Code hook does, in the caller's process.

The transcript keeps everything across compactions, so each snapshot is made from all of it. Only a session that
takes over from another, through the store, has state to carry.
"""

from asyncio import to_thread
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Unpack

from compactor.core.bounded import keep_latest
from compactor.core.errors import CompactorError
from compactor.core.events import Compaction
from compactor.core.faults import log, tolerating
from compactor.core.snapshot import JudgeAnswer, Snapshot
from compactor.gather.carried import load_state
from compactor.gather.lists import LISTS_REQUEST
from compactor.hook.expiring import MINUTE, delete_expired_texts
from compactor.hosts import READERS
from compactor.hosts.claude_code.hook import CAP, sdk_note, subagent_transcript
from compactor.integrations.extras import needs
from compactor.integrations.integration import BrokenInvariantError, Integration, Name, Options, Run
from compactor.judge.asking import Judge, ask_judge
from compactor.pipeline import Destination
from compactor.policy.patterns import redactor_for
from compactor.session import Session, state_after_summary
from compactor.system.folders import state_folder
from compactor.transcript.transcript import Transcript

with needs("claude-agent-sdk"):
    from claude_agent_sdk import HookMatcher

Payload = dict[str, Any]

_MOST_SESSIONS = 1000


def compactor_hooks(*, session_id: Name | None = None, **options: Unpack[Options]) -> dict[Any, list[HookMatcher]]:
    """The hooks to give the SDK.

        ClaudeAgentOptions(hooks=compactor_hooks(policy="support"))

    `session_id` defaults to the SDK's. It and `scope` may be functions of the hook's input.
    """
    integration = Integration("claude-agent-sdk", session_id, **options)
    callbacks = _Callbacks(integration)
    hooks = {
        "PreCompact": [_matcher(None, callbacks.before_compaction)],
        "SessionStart": [_matcher("compact", callbacks.after_compaction)],
    }
    if integration.store:  # the SDK calls no SessionStart callback at start-up, so the first prompt stands in for it
        hooks["UserPromptSubmit"] = [_matcher(None, callbacks.take_over)]
    if options.get("strict"):  # it swallows what a callback raises, and SessionStart cannot end a turn
        hooks["PreToolUse"] = [_matcher(None, callbacks.stop_if_broken)]
    return hooks


def _matcher(source: str | None, respond: Callable[[Payload], Payload]) -> HookMatcher:
    async def callback(payload: Any, tool_use_id: str | None, context: object) -> Any:
        with tolerating("sending no snapshot"):
            return await to_thread(respond, payload)
        return {}

    return HookMatcher(matcher=source, hooks=[callback])


class _Callbacks:
    def __init__(self, integration: Integration) -> None:
        self._integration = integration
        self._prompted: deque[str] = deque(maxlen=_MOST_SESSIONS)  # the transcript is written too late to show this
        self._broken: dict[str, str] = {}  # why a session is to be stopped
        self._answers: dict[str, list[JudgeAnswer]] = {}  # the judge's, by session
        self._judging = Lock()  # one run at a time, so that each sees what the last has judged

    def before_compaction(self, payload: Payload) -> Payload:
        if state_folder().is_dir():  # the hook may be installed too, and must not inject as well
            delete_expired_texts()
            sdk_note(payload["session_id"]).write("", 30 * MINUTE)
        return {"systemMessage": LISTS_REQUEST}

    def after_compaction(self, payload: Payload) -> Payload:
        run, transcript = _run(payload), Path(payload["transcript_path"])
        session = self._session(run, already_compacted=False)
        if agent := payload.get("agent_id"):  # a subagent never gets its parent's state
            own = subagent_transcript(transcript, agent)
            return _context("SessionStart", session.build_after(None, own, "sending no snapshot"))
        inherited = self._integration.stored(run, _run_id_of_inherited(payload))
        session.destination = replace(session.destination, answers=self._earlier_answers(payload))
        snapshot = session.build_after(inherited, transcript, "sending the stored snapshot, if there is one")
        if snapshot and (judge := self._integration.judge):
            Thread(target=self._ask_judge, args=(judge, payload, snapshot, inherited), daemon=True).start()
        try:
            snapshot = self._integration.store_and_report(run, snapshot) if snapshot else self._integration.stored(run)
        except BrokenInvariantError as error:
            self._broken[payload["session_id"]] = f"compactor: {error}"
        return _context("SessionStart", snapshot)

    def _earlier_answers(self, payload: Payload) -> list[JudgeAnswer] | None:
        """Those of this process, else those that the session's last snapshot used."""
        if payload["session_id"] in self._answers:
            return self._answers[payload["session_id"]]
        stored = self._integration.stored(_run(payload))
        return stored.judge_answers if stored else None

    def _ask_judge(self, judge: Judge, payload: Payload, snapshot: Snapshot, inherited: Snapshot | None) -> None:
        """A hook never waits for the judge, so its answer counts from the next compaction."""
        with tolerating("the judge was not asked"), self._judging:
            session_id, policy = payload["session_id"], self._integration.policy
            earlier, path = self._answers.get(session_id, snapshot.judge_answers), Path(payload["transcript_path"])
            state = state_after_summary(path, READERS, policy, snapshot.compaction, earlier, inherited)
            answers, warning = ask_judge(judge, state.dialogue, redactor_for(policy))
            self._answers[session_id] = [*earlier, *answers]
            keep_latest(self._answers, _MOST_SESSIONS)
            if warning:
                log.warning("%s", warning)

    def stop_if_broken(self, payload: Payload) -> Payload:
        if not (reason := self._broken.pop(payload["session_id"], "")):
            return {}
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"continue_": False, "stopReason": reason, "hookSpecificOutput": denial}

    def take_over(self, payload: Payload) -> Payload:
        """A new transcript under a stored session's id starts from that session's latest snapshot."""
        if payload["session_id"] in self._prompted:
            return {}
        self._prompted.append(payload["session_id"])
        if _has_begun(Path(payload["transcript_path"])) or not (stored := self._integration.stored(_run(payload))):
            return {}
        # Its state was saved just before its own compaction, which has to be counted.
        session = self._session(_run(payload), already_compacted=True, run_id=_run_id_of_inherited(payload))
        compaction = {"type": "compaction", "summary": _summary_after(stored)}
        if inherited := session.build_after(stored, [compaction], "sending no snapshot"):
            session.store(inherited)
            return _context("UserPromptSubmit", stored)
        return {}

    def _session(self, run: Run, already_compacted: bool, run_id: str = "") -> Session:
        destination = Destination(self._integration.root, CAP, already_compacted=already_compacted)
        return replace(self._integration.session(run, run_id), destination=destination)


def _run(payload: Payload) -> Run:
    return Run(payload["session_id"], payload)


def _run_id_of_inherited(payload: Payload) -> str:
    return f"before-{payload['session_id']}"


def _summary_after(stored: Snapshot) -> str:
    """It was written after the snapshot was stored, to a transcript that may be on another machine."""
    with suppress(CompactorError):
        lines_read = load_state(stored.carried).session.lines
        events = Transcript(Path(stored.transcript), READERS).events()
        return next((e.summary or "" for e in events if isinstance(e, Compaction) and e.line > lines_read), "")
    return ""


def _has_begun(transcript: Path) -> bool:
    with suppress(FileNotFoundError), transcript.open("rb") as lines:
        return any(b'"type":"assistant"' in line for line in lines)
    return False


def _context(event: str, snapshot: Snapshot | None) -> Payload:
    if snapshot and snapshot.text:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": snapshot.text}}
    return {}
