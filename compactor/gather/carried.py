"""What a snapshot carries so that a later one can go on from it: the schema, and saving and loading it.

It holds what was said and what happened. It holds no verdict on the words, which are judged anew each time, and none
of the gatherers' working fields. To change it, raise FORMAT and add a migration like `carried_v1.py`.
"""

import json
from typing import Any

from msgspec import Struct, convert, field, to_builtins

from compactor.core.dialogue import Dialogue
from compactor.core.errors import CompactorError
from compactor.gather.calls import Calls, ToolUse
from compactor.gather.checks.failures import Failures
from compactor.gather.checks.gatherer import Checks
from compactor.gather.clock import SessionTime
from compactor.gather.context import Session
from compactor.gather.extracts.gatherer import Extracts
from compactor.gather.extracts.items import Items
from compactor.gather.files.gatherer import Files
from compactor.gather.git.gatherer import Git
from compactor.gather.records import (
    Change,
    Check,
    Evicted,
    Failure,
    Item,
    Repository,
    Run,
    Tally,
    Task,
    UserMessage,
    Value,
    Write,
)
from compactor.gather.state import State
from compactor.gather.tasks import Tasks
from compactor.gather.workspace import Workspace
from compactor.gather.writes.gatherer import Writes
from compactor.policy.models import Policy
from compactor.policy.patterns import masks_of
from compactor.text.known_values import KnownValues
from compactor.text.redact import Redactor
from compactor.text.secrets.known import KnownSecrets

FORMAT = 2


class Carried(Struct, omit_defaults=True):
    """Lists and tables are in the order in which things happened."""

    format: int
    session: Session
    dialogue: Dialogue = field(default_factory=Dialogue)

    # Evidence.
    failures: list[Failure] = []
    checks: list[Check] = []
    check_logs: dict[str, Run] = {}  # by the file or job that holds the run's output
    last_error: Failure | None = None
    is_stashed: bool = False
    changed_files: dict[str, Change] = {}
    changed_folders: dict[str, Evicted] = {}
    read_files: dict[str, SessionTime] = {}
    last_commit_step: int = 0
    worktrees: list[str] = []
    writes: list[Write] = []
    todos: dict[str, Task] = {}
    todos_turn: int = 0
    settings: dict[str, Value] = {}
    repository: Repository = field(default_factory=Repository)
    skills: dict[str, SessionTime] = {}
    extracted: list[Item] = []
    extracts_dropped: dict[str, int] = {}  # by kind, how many there was no room to remember
    extracts_unlisted: list[Item] = []  # those of them that a `requires` may yet ask for
    tallies: list[Tally] = []
    masked_values: list[str] = []  # fingerprints
    masked_secrets: list[str] = []  # fingerprints

    # Calls without a result yet, and what could approve the next one.
    pending_calls: list[ToolUse] = []
    last_message: UserMessage | None = None
    open_question: str = ""


def dump_state(state: State, policy: Policy) -> str:
    data = to_builtins(_carried(state), enc_hook=str)
    if "pending_calls" in data:  # these alone are still raw
        data["pending_calls"] = Redactor(masks_of(policy), state.secrets).values(data["pending_calls"])
    return json.dumps(data, separators=(",", ":"))


def load_state(saved: str) -> State:
    try:
        data: dict[str, Any] = json.loads(saved)
        if data["format"] > FORMAT:
            raise CompactorError(f"carried state has format {data['format']}; upgrade compactor to read it")
        if data["format"] == 1:
            from compactor.gather.carried_v1 import migrate

            data = migrate(data["state"])
        return _resumed(convert(data, Carried, strict=False))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CompactorError("carried state is damaged") from error


def _carried(state: State) -> Carried:
    extracts = state.extracts.by_kind
    return Carried(
        format=FORMAT,
        session=state.session,
        dialogue=state.dialogue,
        failures=[*state.checks.failures.fixed.values(), *state.checks.failures.live.values()],
        checks=list(state.checks.others.values()),
        check_logs=state.checks.logs,
        last_error=state.checks.last_error,
        is_stashed=state.checks.is_stashed,
        changed_files=state.files.changed,
        changed_folders=state.files.evicted,
        read_files=state.files.read,
        last_commit_step=state.files.commit_step,
        worktrees=state.files.worktrees,
        writes=list(state.writes.writes.values()),
        todos=state.tasks.todos,
        todos_turn=state.tasks.todos_turn,
        settings=state.workspace.settings,
        repository=state.git.repository,
        skills=state.workspace.skills,
        extracted=[item for items in extracts.values() for item in items.items.values()],
        extracts_dropped={kind: items.forgotten for kind, items in extracts.items() if items.forgotten},
        extracts_unlisted=[item for items in extracts.values() for item in items.unlisted],
        tallies=state.extracts.tallies,
        masked_values=state.known.fingerprints,
        masked_secrets=state.secrets.fingerprints,
        pending_calls=state.calls.waiting,
        last_message=state.calls.said,
        open_question=state.calls.question,
    )


def _resumed(carried: Carried) -> State:
    live = {failure.run.key: failure for failure in carried.failures if not failure.retired}
    fixed = {failure.run.key: failure for failure in carried.failures if failure.retired}
    others = {check.run.key: check for check in carried.checks}
    return State(
        session=carried.session,
        calls=Calls(carried.pending_calls, carried.last_message, carried.open_question),
        dialogue=carried.dialogue,
        tasks=Tasks(carried.todos, carried.todos_turn),
        checks=Checks(Failures(live, fixed), others, carried.check_logs, carried.last_error, carried.is_stashed),
        files=Files(
            carried.changed_files,
            carried.changed_folders,
            carried.read_files,
            carried.last_commit_step,
            carried.worktrees,
        ),
        writes=Writes({write.key: write for write in carried.writes}),
        git=Git(carried.repository),
        workspace=Workspace(carried.settings, carried.skills),
        extracts=_extracts(carried),
        known=KnownValues(carried.masked_values),
        secrets=KnownSecrets(carried.masked_secrets),
    )


def _extracts(carried: Carried) -> Extracts:
    extracts = Extracts(last_user_line=carried.last_message.line if carried.last_message else 0)
    for item in carried.extracted:
        items = extracts.by_kind.setdefault(item.kind, Items(forgotten=carried.extracts_dropped.get(item.kind, 0)))
        items.items[item.key] = item
        if item.approval and item.approval.line:
            extracts.quoted_lines.append(item.approval.line)
    for item in carried.extracts_unlisted:
        extracts.by_kind.setdefault(item.kind, Items()).unlisted.append(item)
    extracts.tallies = carried.tallies
    return extracts
