"""Writing SMALL's handoff, the one file of `.small/` that is ever written."""

import re
from hashlib import sha256
from pathlib import Path

import yaml

from compactor.core.errors import CompactorError
from compactor.project.facts import project_facts
from compactor.project.handoff_file import HANDOFF, Handoff
from compactor.project.ledger.history import LEDGERS
from compactor.project.paths import Portable
from compactor.project.small import files as small
from compactor.project.toml_files import read_in
from compactor.text.redact import Redactor
from compactor.text.strings import one_line

SMALL_HANDOFF = small.small_name("handoff")
_TITLES = {"constraint": "Rule", "goal": "Goal", "failure": "Failing", "decision": "Decision", "file": "Changed"}


def small_handoff(handoff: Handoff, root: Path, redact: Redactor) -> str:
    """The file's text. The schema has no field for most kinds of fact, so they go into the summary."""
    small.read_part(root, "handoff", small.Handoff)  # a damaged one is left as it is
    plan = small.read_part(root, "plan", small.Plan)
    replay_id = _replay_id(root)
    current = plan.current if plan else None
    portable = Portable(root, redact)

    def allowed(text: str) -> str:
        """The protocol forbids plain HTTP links, and a value that looks like a key, which these never do."""
        return re.sub(r"(?i)http://", "", one_line(portable(text)))

    summary = [f"{_TITLES[fact.kind]}: {fact.text}" for fact in handoff.facts if fact.kind in _TITLES]
    steps = [f"Continue {current.id}: {current.title}"] if current else []
    steps += [f"Fix: {fact.text}" for fact in handoff.facts if fact.kind == "failure"]
    steps += [f"Do: {fact.text}" for fact in handoff.facts if fact.kind == "task"]
    ledger_items = [fact for fact in project_facts(root, redact, []) if fact.path.startswith(LEDGERS)]
    steps += [f"{fact.label}: {fact.text}" for fact in ledger_items]
    document = {
        "small_version": small.VERSION,
        "owner": "agent",
        "summary": "\n".join(map(allowed, [f"The full resume point is in {HANDOFF}.", *summary])),
        "resume": ({"current_task_id": current.id} if current else {}) | {"next_steps": list(map(allowed, steps))},
        "links": [],
        "replayId": {"value": replay_id, "source": "auto"},
    }
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=120)


def _replay_id(root: Path) -> str:
    """A run keeps its id as its plan changes."""
    workspace = small.read_part(root, "workspace", small.Workspace)
    if workspace and re.fullmatch(r"[0-9a-fA-F]{64}", workspace.run.replay_id):
        return workspace.run.replay_id
    texts = {part: read_in(root, small.small_name(part)) for part in ("intent", "plan", "constraints")}
    if missing := [part for part in ("intent", "plan") if texts[part] is None]:
        raise CompactorError(f"{root / small.small_name(missing[0])}: no such file; a SMALL handoff needs it")
    return sha256("\n".join(text for text in texts.values() if text is not None).encode()).hexdigest()
