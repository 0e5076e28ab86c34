"""A call as a fact: the tool, the record, how it ended, and the approval that it spent."""

from hashlib import sha256

from compactor.core.facts import Evidence
from compactor.gather.extracts.approvals import Heard, quote_of
from compactor.gather.extracts.data import written
from compactor.gather.extracts.found import Found, Spent
from compactor.gather.extracts.passages import Call
from compactor.gather.extracts.records import record_of, target_of
from compactor.policy.extract import Extract

_LONGEST_ARGUMENTS = 2500
_KEPT_ARGUMENTS = 300  # in the evidence of a call whose outcome is known
_LONGEST_DETAILS = 160
_UNSETTLED_WORTH = 1.0
_UUID_LENGTH = 36


def call_found(call: Call, entry: Extract, approval: Heard | None) -> Found:
    use, keep = call.use, call.redact.keep
    status, cause = call.outcome
    is_settled = status in ("done", "failed")
    tool = keep(use.call.name, 80)
    arguments = keep(written("", use.call.arguments, call.redact), _LONGEST_ARGUMENTS)
    exact = keep(use.call.command, _LONGEST_ARGUMENTS) or f"{tool} {arguments}"
    signature = sha256(exact.encode()).hexdigest()[:12]
    record = _record(call, entry) if status in ("done", "awaiting approval") else ""
    evidence = Evidence(
        tool, keep(arguments, _KEPT_ARGUMENTS) if is_settled else arguments, status, use.digest, record,
        keep(use.call.time or (use.result.time if use.result else ""), 40), keep(use.call.id, 100),
        keep(use.after.id, 100) if approval and use.after else "",
    )  # fmt: skip
    key = f"{signature} {status} {record}"
    found = Found(entry.id, entry.kind, key, "tool", call.line, use.step, "", entry.worth)
    found.first, found.latest = entry.first, entry.latest
    found.evidence, found.call = evidence, signature

    # Any status but "done" is part of the text, so that no template can show the call without it.
    subject = _subject(call, tool, record)
    details = _details(call, entry, subject)
    if status == "done":
        found.label = entry.label or "done" * (entry.kind == "write")
        found.brief, found.text = subject, f"{subject} {details}".rstrip()
    elif status == "failed":
        found.brief = f"failed, not done: {subject}"
        found.text = " ".join(filter(None, [found.brief, details, f"→ {_quoted(keep(cause, 120))}"]))
        found.worth *= 0.6
    elif status == "unknown":
        found.text = f"outcome unknown ({cause}), check before repeating: {exact}"
    else:
        found.text = f"awaiting approval, not done yet: {exact} {record}".rstrip()
    if not is_settled and entry.kind == "write":
        found.worth = _UNSETTLED_WORTH
    if approval and status in ("done", "unknown"):
        found.approval = Spent() if approval.spent else Spent(approval.line, quote_of(approval))
    return found


def _record(call: Call, entry: Extract) -> str:
    named = next(call.values([entry.record]), None) if entry.record else None
    if not named and call.use.call.command:
        return ""
    if not named and isinstance(call.result, str):
        return call.redact.keep(_record_in_text(call), 150)
    return call.redact.keep(written(*(named or record_of(call.use.call, call.result)), call.redact), 150)


def _record_in_text(call: Call) -> str:
    """Redacted first, since a secret is known by the words before it."""
    return written(*record_of(call.use.call, call.redact.keep(call.result, 300)), call.redact)


def _subject(call: Call, tool: str, record: str) -> str:
    """Such as `refund_order re_71 for 88123`."""
    if command := call.use.call.command:
        return f"{call.redact.keep(command, 160)} {record}".rstrip()
    aimed_at = target_of(call.use.call)
    target = call.redact.keep(written(*aimed_at, call.redact), 80) if aimed_at else ""
    ids = list(filter(None, dict.fromkeys([record, target])))
    readable = [id for id in ids if len(id) != _UUID_LENGTH or id.count("-") != 4]  # often two names for one record
    return f"{tool} {' for '.join(readable or ids)}".rstrip()


def _details(call: Call, entry: Extract, subject: str) -> str:
    """What the policy keeps; else the arguments and the record's status, as far as they fit, the shortest first."""
    pairs = []
    usual = [] if call.use.call.command else ["arguments.*", "result.status"]
    for name, value in call.values(entry.keep or usual):
        text = call.redact.keep(written(name, value, call.redact), 200 if entry.keep else 60)
        if entry.keep or text not in (*subject.split(), "ok", "success"):
            shown = _quoted(text) if " " in text and not isinstance(value, dict | list) else text
            pairs.append(call.redact.keep(f"{name}={shown}", 260))
    pairs = list(dict.fromkeys(pairs))[:30]
    if entry.keep:
        return " ".join(pairs)
    left_out = False
    while len(" ".join(pairs)) > _LONGEST_DETAILS:
        pairs.remove(max(pairs, key=len))
        left_out = True
    return " ".join(pairs + ["…"] * left_out)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', "'") + '"'
