"""The latest writes, and how each ended."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.bounded import keep_latest
from compactor.core.facts import Evidence, Fact
from compactor.gather.approval import Action, approves
from compactor.gather.calls import ToolUse
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade
from compactor.gather.records import Write
from compactor.gather.writes.effects import Effect, Group, all_verbs, danger_of, effect_of, records_in, refusal_in
from compactor.gather.writes.schedules import SCHEDULING_TOOLS, follow_schedule
from compactor.gather.writes.status import status_of
from compactor.shell.steps import Step
from compactor.text.strings import cut

_MOST = 40
_MAJOR = 0.3  # a release, a deployment or a pull request is worth more than this
_LEAST_FOR_MAJOR = 0.1  # however old it is
_SMALL = 0.2  # a comment is worth no more than this
_ROUTINE = 0.1  # nor is editing a pull request, or rerunning a job


class Writes(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("write",)
    SEES: ClassVar[tuple[type, ...]] = (ToolUse,)

    writes: dict[str, Write] = {}

    def see(self, use: ToolUse, context: Context) -> None:
        if use.call.name in SCHEDULING_TOOLS:
            follow_schedule(self.writes, use, context)
        elif use.call.command and use.result and use.result.outcome not in ("running", "awaiting"):
            self._forget_refusals(use, context)
            for write in _refusals_of(use, context) if use.result.outcome == "rejected" else writes_of(use, context):
                _add(self.writes, write)
        if len(self.writes) > _MOST:
            self.writes = dict(sorted(self.writes.items(), key=lambda entry: entry[1].goes_on))
            keep_latest(self.writes, _MOST)

    def _forget_refusals(self, use: ToolUse, context: Context) -> None:
        """A local command that was rejected and then ran after all is no longer news."""
        if any(write.is_rejected for write in self.writes.values()):
            for step in use.steps:
                if effect := danger_of(step.command):
                    self.writes.pop(f"{context.redact.keep(effect.text, 100)} rejected", None)

    def facts(self, context: Context) -> Iterable[Fact]:
        writes = dict(self.writes)
        for use in context.unfinished:
            for write in writes_of(use, context):
                _add(writes, write)
        listed = list(writes.values())
        return [_fact(write, listed[place:], context) for place, write in enumerate(listed, 1)]


def _add(writes: dict[str, Write], write: Write) -> None:
    """A success replaces the tries before it. A later failure never hides a success that cannot be repeated."""
    for key, earlier in list(writes.items()):
        was_try = earlier.evidence.status != "done" and earlier.topic == write.topic
        if key == write.key or was_try:
            del writes[key]
    writes[write.key] = write


def writes_of(use: ToolUse, context: Context) -> Iterator[Write]:
    effects = [(step, effect) for step in use.steps if (effect := effect_of(step.command))][:_MOST]
    output = use.result.text[-8000:] if effects and use.result else ""
    keep = context.redact.keep
    for index, (step, effect) in enumerate(effects):
        if (status := status_of(use, step, effect, output)) is None:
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


def _refusals_of(use: ToolUse, context: Context) -> Iterator[Write]:
    """What the user would not let run. Of local commands, only those that destroy work are worth a line."""
    for step in use.steps[:_MOST]:
        if effect := effect_of(step.command) or danger_of(step.command):
            text, topic = context.redact.keep(effect.text, 100), context.redact.keep(effect.topic or effect.text, 100)
            evidence = Evidence(use.call.name[:60], text, "failed", use.digest, "", use.time[:40], use.call.id[:100])
            at, group = SessionTime.now(use.call.line, context.session), effect.group
            yield Write(
                f"{topic} rejected", topic, text, "", group.worth, group.is_routine, at, evidence, is_rejected=True
            )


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


def _fact(write: Write, later: list[Write], context: Context) -> Fact:
    status, record = write.evidence.status, write.evidence.record_id
    brief = write.text
    if record not in write.text:
        brief += f" → #{record}" if record.isdigit() else f" → {record}"
    text = f"{brief}: {write.detail}" if write.detail else brief
    age = write.at.age(context.session)
    fact = Fact("write", write.key, "tool", write.at.line, text, _worth(write, age), cut(brief, 70), _label(write))
    fact.order, fact.evidence, fact.aside = write.at.step, copy(write.evidence), write.at.ago(context.session)
    fact.minor = _why_minor(write, later, age)
    if (
        write.is_routine
        and status in ("done", "failed")
        and not write.is_rejected
        and context.policy.gathers("workspace")
    ):
        fact.retired = "a push is shown with the state of git"
    return fact


def _label(write: Write) -> str:
    if write.is_rejected:
        return "rejected, never run"
    status = write.evidence.status
    return {"done": write.done_label, "unknown": "outcome unknown"}.get(status) or status


def _why_minor(write: Write, later: list[Write], age: float) -> str:
    if write.goes_on or write.evidence.status == "awaiting approval":
        return ""
    if write.evidence.status == "done" and any(_overtakes(other, write) for other in later):
        return "a later effect overtook it"
    if write.evidence.status == "done" and write.worth <= _ROUTINE and not write.is_routine:
        return "harmless to repeat"
    if write.evidence.status == "done" and write.worth > _MAJOR and not _is_done_again(write, later):
        return ""
    return "an old effect" if age > _turns_essential(write) else ""


def _turns_essential(write: Write) -> int:
    if write.is_routine or (write.worth <= _SMALL and not write.is_rejected):
        return 4
    return 30 if write.is_rejected or write.evidence.status == "done" else 8


def _is_done_again(write: Write, later: list[Write]) -> bool:
    """Such as a later release, or another pull request."""
    return any(other.evidence.status == "done" and other.text.split()[:2] == write.text.split()[:2] for other in later)


def _overtakes(later: Write, write: Write) -> bool:
    """The next comment in the same place does, and so does merging or closing what was opened."""
    if later.evidence.status != "done":
        return False
    if write.worth <= _SMALL:
        return later.topic == write.topic
    words = later.text.split()
    is_same_thing = words[:2] == write.text.split()[:2] and write.evidence.record_id in words[3:]
    return is_same_thing and words[2] in ("merge", "close")


def _worth(write: Write, age: float) -> float:
    if write.goes_on:
        return write.worth
    if write.is_rejected:
        return 0.5 * fade(age, 16)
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
