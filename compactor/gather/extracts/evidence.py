"""A call as a fact: the tool, the record, how it ended, and the approval that it spent."""

from hashlib import sha256

from compactor.core.facts import CallStatus, Evidence
from compactor.gather.extracts.data import written
from compactor.gather.extracts.keys import seals_in
from compactor.gather.extracts.passages import CallPassage
from compactor.gather.extracts.records import record_of, target_of
from compactor.gather.records import Approval, Item, UserMessage
from compactor.policy.extract import Extract
from compactor.text.sentences import shorten

_LONGEST_ARGUMENTS = 2500
_KEPT_ARGUMENTS = 300  # in the evidence of a call whose outcome is known
_LONGEST_DETAILS = 160
_LONGEST_QUOTE = 90
_UNSETTLED_WORTH = 1.0
_UUID_LENGTH = 36


def call_item(call: CallPassage, entry: Extract, approval: UserMessage | None, quoted_lines: list[int]) -> Item:
    use, keep = call.use, call.redact.keep
    status = call.outcome.status
    arguments = keep(written("", use.call.arguments, call.redact), _LONGEST_ARGUMENTS)
    evidence = Evidence(
        keep(use.call.name, 80),
        keep(arguments, _KEPT_ARGUMENTS) if status in ("done", "failed") else arguments,
        status,
        use.digest,
        _record(call, entry) if status in ("done", "awaiting approval") else "",
        keep(use.call.time or use.time, 40),
        keep(use.call.id, 100),
        keep(approval.id, 100) if approval else "",
    )
    exact = keep(use.call.command, _LONGEST_ARGUMENTS) or f"{evidence.tool} {arguments}"
    signature = sha256((exact + seals_in(str(use.call.arguments))).encode()).hexdigest()[:12]
    key = f"{signature} {status} {evidence.record_id}"
    item = Item(entry.id, entry.kind, key, "tool", call.line, use.step, "", _worth(entry, status))
    item.first, item.latest = entry.first, entry.latest
    item.evidence, item.call = evidence, signature
    item.brief, item.text = _wording(call, entry, evidence, exact)
    if status == "done":
        item.label = entry.label or ("done" if entry.kind == "write" else "")
    if approval and status in ("done", "unknown"):
        item.approval = Approval() if approval.line in quoted_lines else Approval(approval.line, _quote(approval))
    return item


def _worth(entry: Extract, status: CallStatus) -> float:
    if status == "failed":
        return entry.worth * 0.6
    return _UNSETTLED_WORTH if status != "done" and entry.kind == "write" else entry.worth


def _wording(call: CallPassage, entry: Extract, evidence: Evidence, exact: str) -> tuple[str, str]:
    """The brief and the full text. Any status but "done" is part of both, so that no template can leave it out."""
    status, cause = call.outcome
    if status == "unknown":
        return "", f"outcome unknown ({cause}), check before repeating: {exact}"
    if status == "awaiting approval":
        return "", f"awaiting approval, not done yet: {exact} {evidence.record_id}".rstrip()
    subject = _subject(call, evidence.tool, evidence.record_id)
    details = _details(call, entry, subject)
    if status == "done":
        return subject, f"{subject} {details}".rstrip()
    brief = f"failed, not done: {subject}"
    return brief, " ".join(filter(None, [brief, details, f"→ {_quoted(call.redact.keep(cause, 120))}"]))


def _quote(message: UserMessage) -> str:
    """Its start and every condition, if those are short enough to show."""
    quotes = (shorten(message.text, limit) for limit in (_LONGEST_QUOTE - 2, _LONGEST_QUOTE // 2))
    return next((quote for quote in quotes if len(quote) <= _LONGEST_QUOTE), "")


def _record(call: CallPassage, entry: Extract) -> str:
    named = next(call.values([entry.record]), None) if entry.record else None
    if not named and call.use.call.command:
        return ""
    result = call.result
    if isinstance(result, str):  # redacted first, since a secret is known by the words before it
        result = call.redact.keep(result, 300)
    return call.redact.keep(written(*(named or record_of(call.use.call, result)), call.redact), 150)


def _subject(call: CallPassage, tool: str, record: str) -> str:
    """Such as `refund_order re_71 for 88123`."""
    if command := call.use.call.command:
        return f"{call.redact.keep(command, 160)} {record}".rstrip()
    aimed_at = target_of(call.use.call)
    target = call.redact.keep(written(*aimed_at, call.redact), 80) if aimed_at else ""
    ids = list(filter(None, dict.fromkeys([record, target])))
    readable = [id for id in ids if len(id) != _UUID_LENGTH or id.count("-") != 4]  # often two names for one record
    return f"{tool} {' for '.join(readable or ids)}".rstrip()


def _details(call: CallPassage, entry: Extract, subject: str) -> str:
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
    return _fitted(pairs)


def _fitted(pairs: list[str]) -> str:
    kept = list(pairs)
    while len(" ".join(kept)) > _LONGEST_DETAILS:
        kept.remove(max(kept, key=len))
    return " ".join(kept if kept == pairs else [*kept, "…"])


def _quoted(text: str) -> str:
    return '"' + text.replace('"', "'") + '"'
