"""Jobs that a host's tool schedules. They go on until they are cancelled."""

import re

from compactor.core.facts import Evidence
from compactor.gather.calls import ToolUse
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context
from compactor.gather.records import Write

SCHEDULING_TOOLS = frozenset(("CronCreate", "CronDelete"))
_ID = r"\b(?:job|task) (\w*\d\w*|[a-f]{6,})\b"
_WORTH = 0.5


def follow_schedule(writes: dict[str, Write], use: ToolUse, context: Context) -> None:
    if not use.result or use.result.outcome != "ok":
        return
    keep, arguments = context.redact.keep, use.call.arguments
    if use.call.name == "CronDelete":
        writes.pop(f"schedule {keep(str(arguments.get('id')), 40)}", None)
    elif found := re.search(_ID, use.result.text[:300]):
        job, repeats = keep(found[1], 40), arguments.get("recurring") is not False
        key, text = f"schedule {job}", f"job {job}, cron {keep(str(arguments.get('cron', '')), 40)}"
        evidence = Evidence(use.call.name, text, "done", use.digest, job, use.time[:40], use.call.id[:100])
        prompt, at = keep(str(arguments.get("prompt", "")), 120), SessionTime.now(use.call.line, context.session)
        label = "scheduled until cancelled" if repeats else "scheduled to run once"
        writes[key] = Write(key, key, text, prompt, _WORTH, False, at, evidence, label, goes_on=repeats)
