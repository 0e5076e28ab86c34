"""The latest writes, and how each ended."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.bounded import keep_latest
from compactor.core.facts import CallStatus, Evidence, Fact
from compactor.gather.approval import Action, approves
from compactor.gather.calls import ToolUse
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade
from compactor.gather.records import Write
from compactor.gather.writes.effects import Effect, Group, all_verbs, effect_of, is_refused, records_in, refusal_in
from compactor.shell.steps import Step
from compactor.text.strings import cut

_MOST = 40
_MAJOR = 0.3  # a release, a deployment or a pull request is worth more than this
_LEAST_FOR_MAJOR = 0.1  # however old it is


class Writes(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("write",)
    SEES: ClassVar[tuple[type, ...]] = (ToolUse,)

    writes: dict[str, Write] = {}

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
        group = effect.group
        text, topic = keep(effect.text, 100), keep(effect.topic or effect.text, 100)
        record = keep(_record(effects, index, output), 80) if status == "done" else ""
        evidence = Evidence(use.call.name[:60], text, status, use.digest, record, use.time[:40], use.call.id[:100])
        evidence.approval_id = _approval_id(use, effect)
        key = _key(topic, group, evidence, index)
        detail = keep(refusal_in(output) if status == "failed" else effect.title, 90)
        at = replace(SessionTime.now(use.call.line, context.session), step=use.step)
        yield Write(key, topic, text, detail, group.worth, group.is_routine, at, evidence, group.done_label)


def _record(effects: list[tuple[Step, Effect]], index: int, output: str) -> str:
    """Ids are matched to commands by their order, so there must be one for each command of the group."""
    group = effects[index][1].group
    peers = [place for place, (_, effect) in enumerate(effects) if effect.group is group]
    records = records_in(output, group)
    return records[peers.index(index)] if len(records) == len(peers) else ""


def _key(topic: str, group: Group, evidence: Evidence, index: int) -> str:
    if group.is_routine:
        return topic
    is_another = group.makes_another and evidence.status == "done"
    which = (evidence.record_id or f"{evidence.tool_call_id} {index}") if is_another else ""
    return f"{topic} {evidence.status} {which}"


def _approval_id(use: ToolUse, effect: Effect) -> str:
    creates = effect.name[-2] if effect.name[-1] == "create" else ""
    verbs = effect.group.verbs | {creates or effect.name[-1]}
    action = Action(verbs, all_verbs() | verbs, use.call.command, use.step, creates)
    return use.after.id if use.after and approves(use.after, action) else ""


def _status(use: ToolUse, step: Step, effect: Effect, output: str) -> CallStatus | None:
    """None if an earlier command failed and nothing shows that this one started."""
    if use.result and use.result.outcome == "awaiting":
        return "awaiting approval"
    if not use.has_ended:
        return "unknown"
    if step.status in ("ok", "failed"):
        return "done" if step.status == "ok" else "failed"
    if is_refused(output, effect.group):
        return "failed"
    if effect.group.proof and re.search(effect.group.proof, output):
        return "done"
    if step.status == "doubtful":
        return None
    is_only_command = sum(not other.command.piped for other in use.steps) == 1
    return "failed" if is_only_command and refusal_in(output) else "unknown"


def _fact(write: Write, context: Context) -> Fact:
    status, record = write.evidence.status, write.evidence.record_id
    brief = write.text
    if record not in write.text:
        brief += f" → #{record}" if record.isdigit() else f" → {record}"
    text = f"{brief}: {write.detail}" if write.detail else brief
    label = {"done": write.done_label, "unknown": "outcome unknown"}.get(status) or status
    worth = _worth(write, write.at.age(context.session))
    fact = Fact("write", write.key, "tool", write.at.line, text, worth, cut(brief, 70), label, order=write.at.step)
    fact.evidence = copy(write.evidence)
    return fact


def _worth(write: Write, age: float) -> float:
    match write.evidence.status:
        case "awaiting approval":
            return 0.5 * fade(age, 4)
        case "failed":
            return write.worth * 1.5 * fade(age, 4)
        case "unknown":
            return write.worth * fade(age, 4)
    if write.worth > _MAJOR:
        return max(write.worth * fade(age, 40), _LEAST_FOR_MAJOR)
    return write.worth * fade(age, 3 if write.is_routine else 16)
