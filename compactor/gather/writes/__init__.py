"""Shell commands with an effect outside the work tree."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.bounded import keep_latest
from compactor.core.facts import CallStatus, Evidence, Fact
from compactor.gather.calls import ToolUse
from compactor.gather.clock import Moment
from compactor.gather.context import Context, fade
from compactor.gather.writes.effects import PUSH, Effect, effect_of, records_in, refusal_in
from compactor.select.offers import assents
from compactor.shell.steps import Step
from compactor.text.sentences import has_negation
from compactor.text.strings import cut

_MOST = 40
_NEVER_FORGOTTEN = 0.1  # the least worth of a release, a deployment or a pull request, however old


class Write(Struct):
    key: str
    topic: str  # the same for every try at one thing
    text: str
    detail: str  # its title, or why it failed
    worth: float
    is_routine: bool  # doing it again is harmless
    at: Moment
    evidence: Evidence


@dataclass
class Writes:
    KINDS: ClassVar[tuple[str, ...]] = ("write",)
    SEES: ClassVar[tuple[type, ...]] = (ToolUse,)

    writes: dict[str, Write] = field(default_factory=dict)

    def see(self, use: ToolUse, context: Context) -> None:
        if use.call.command and use.result and use.result.outcome not in ("running", "awaiting", "rejected"):
            for write in _writes_of(use, context):
                _add(self.writes, write)
            keep_latest(self.writes, _MOST)

    def facts(self, context: Context) -> Iterable[Fact]:
        writes = dict(self.writes)
        for use in context.unfinished:
            for write in _writes_of(use, context):
                _add(writes, write)
        return [_fact(write, context) for write in writes.values()]


def _add(writes: dict[str, Write], write: Write) -> None:
    """A success replaces the tries before it. A later failure never hides a success that cannot be repeated."""
    for key, earlier in list(writes.items()):
        was_try = earlier.evidence.status != "done" and earlier.topic == write.topic
        if key == write.key or was_try:
            del writes[key]
    writes[write.key] = write


def _writes_of(use: ToolUse, context: Context) -> Iterator[Write]:
    effects = [(step, effect) for step in use.steps if (effect := effect_of(step.command))][:_MOST]
    output = use.result.text[-8000:] if effects and use.result else ""
    keep = context.redact.keep
    for index, (step, effect) in enumerate(effects):
        if (status := _status(use, step, effect, output)) is None:
            continue
        text, topic = keep(effect.text, 100), keep(effect.topic or effect.text, 100)
        peers = [at for at, (_, other) in enumerate(effects) if other.sort is effect.sort]
        records = records_in(output, effect.sort) if status == "done" else []
        record = keep(records[peers.index(index)], 80) if len(records) == len(peers) else ""
        evidence = Evidence(use.call.name[:60], text, status, use.digest, record, use.time[:40], use.call.id[:100])
        evidence.approval_id = use.after.id if use.after and _allows(use.after.opening(context), text) else ""
        which = (record or f"{evidence.tool_call_id} {index}") if effect.sort.once and status == "done" else ""
        key = topic if effect.sort is PUSH else f"{topic} {status} {which}"
        detail = keep(refusal_in(output) if status == "failed" else effect.title, 90)
        at = replace(Moment.now(use.call.line, context.session), step=use.step)
        yield Write(key, topic, text, detail, effect.sort.worth, effect.sort is PUSH, at, evidence)


def _allows(said: str, command: str) -> bool:
    """The message before a call approved it only if it said yes, or asked for just that."""
    asks = not has_negation(said) and bool(_words(said) & _words(command))
    return asks or assents(said)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", text.lower().replace("pull request", "pr"))) - {"git", "gh", "run", "main"}


def _status(use: ToolUse, step: Step, effect: Effect, output: str) -> CallStatus | None:
    """None if an earlier command failed and nothing shows that this one started."""
    if use.result and use.result.outcome == "awaiting":
        return "awaiting approval"
    if not use.has_ended:
        return "unknown"
    if step.status in ("ok", "failed"):
        return "done" if step.status == "ok" else "failed"
    refusal = refusal_in(output)
    is_refused = (
        "rejected]" in output or "failed to push" in output if effect.sort.proof == PUSH.proof else "exists" in refusal
    )
    if is_refused:
        return "failed"
    if effect.sort.proof and re.search(effect.sort.proof, output):
        return "done"
    if step.status == "doubtful":
        return None
    return "failed" if refusal and len([s for s in use.steps if not s.command.piped]) == 1 else "unknown"


def _fact(write: Write, context: Context) -> Fact:
    status, record = write.evidence.status, write.evidence.record_id
    brief = f"{write.text} → {'#' * record.isdigit()}{record}" if record and record not in write.text else write.text
    age = write.at.age(context.session)
    if status == "done":
        worth = write.worth * fade(age, 3 if write.is_routine else 40 if write.worth > 0.3 else 16)
        worth = max(worth, _NEVER_FORGOTTEN) if write.worth > 0.3 else worth
    else:
        worth = (0.5 if status == "awaiting approval" else write.worth * (1.5 if status == "failed" else 1)) * fade(
            age, 4
        )
    label: str = "outcome unknown" if status == "unknown" else status
    if status == "done" and write.text.startswith("curl "):
        label = "sent"  # curl succeeds whatever the server answers
    if write.is_routine and status == "done":
        label = "last push"  # where things stand, and no warning against the next one
    text = f"{brief}: {write.detail}" if write.detail else brief
    fact = Fact("write", write.key, "tool", write.at.line, text, worth, cut(brief, 70), label, order=write.at.step)
    fact.evidence = copy(write.evidence)
    return fact
