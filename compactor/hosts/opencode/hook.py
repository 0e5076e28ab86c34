"""What OpenCode's shim calls at a session's first prompt, before a summary, and as the summary ends."""

from pathlib import Path

from compactor.hook.invocation import Invocation
from compactor.hook.payload import Delivery, Payload
from compactor.hook.start import start_session


def respond(invocation: Invocation) -> dict[str, str]:
    if invocation.field("event") == "start":
        payload = Payload(invocation.field("session_id"), None, Path(invocation.field("cwd")))
        return vars(start_session(invocation, payload))
    if invocation.field("event") == "compacting":
        from compactor.gather.lists import LISTS_REQUEST

        return {"request": LISTS_REQUEST}
    from compactor.hosts.opencode.compaction import deliver_snapshot

    return vars(deliver_snapshot(invocation))


def report_fault(invocation: Invocation, message: str) -> dict[str, str]:
    return vars(Delivery(message=message))
