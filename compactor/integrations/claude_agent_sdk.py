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
from typing import Any, Unpack

from compactor.core.faults import tolerating
from compactor.core.snapshot import Snapshot
from compactor.gather.lists import LISTS_REQUEST
from compactor.hosts.claude_code.hook import CAP, subagent_transcript
from compactor.integrations.extras import needs
from compactor.integrations.integration import BrokenInvariantError, Integration, Name, Options, Run
from compactor.pipeline import Destination
from compactor.session import Session

with needs("claude-agent-sdk"):
    from claude_agent_sdk import HookMatcher

Payload = dict[str, Any]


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
        self._prompted: deque[str] = deque(maxlen=1000)  # the transcript lags, so it cannot be asked
        self._broken: dict[str, str] = {}  # why a session is to be stopped

    def before_compaction(self, payload: Payload) -> Payload:
        return {"systemMessage": LISTS_REQUEST}

    def after_compaction(self, payload: Payload) -> Payload:
        run, transcript = _run(payload), Path(payload["transcript_path"])
        session = self._session(run, already_compacted=False)
        if agent := payload.get("agent_id"):  # a subagent never gets its parent's state
            own = subagent_transcript(transcript, agent)
            return _context("SessionStart", session.build_after(None, own, "sending no snapshot"))
        inherited = self._integration.stored(run, _inheritance(payload))
        snapshot = session.build_after(inherited, transcript, "sending the stored snapshot, if there is one")
        try:
            snapshot = self._integration.store_and_report(run, snapshot) if snapshot else self._integration.stored(run)
        except BrokenInvariantError as error:
            self._broken[payload["session_id"]] = f"compactor: {error}"
        return _context("SessionStart", snapshot)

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
        session = self._session(_run(payload), already_compacted=True, run_id=_inheritance(payload))
        if inherited := session.build_after(stored, [{"type": "compaction"}], "sending no snapshot"):
            session.store(inherited)
            return _context("UserPromptSubmit", stored)
        return {}

    def _session(self, run: Run, already_compacted: bool, run_id: str = "") -> Session:
        destination = Destination(self._integration.root, CAP, already_compacted=already_compacted)
        return replace(self._integration.session(run, run_id), destination=destination)


def _run(payload: Payload) -> Run:
    return Run(payload["session_id"], payload)


def _inheritance(payload: Payload) -> str:
    return f"before-{payload['session_id']}"


def _has_begun(transcript: Path) -> bool:
    with suppress(FileNotFoundError), transcript.open("rb") as lines:
        return any(b'"type":"assistant"' in line for line in lines)
    return False


def _context(event: str, snapshot: Snapshot | None) -> Payload:
    if snapshot and snapshot.text:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": snapshot.text}}
    return {}
