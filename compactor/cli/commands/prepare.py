import json
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from compactor.cli.options import BudgetOption, RootOption
from compactor.cli.output import emit, emit_json
from compactor.core.errors import CompactorError
from compactor.integrations import loop
from compactor.policy.load import DEFAULT
from compactor.system.files import read_text
from compactor.transcript.records import read_whole


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    messages: list[dict[str, Any]]
    shortened: list[dict[str, Any]] | None = None
    state: str | None = None


def run(
    policy: Annotated[str, typer.Option(metavar="P", help="A built-in name or a path.")] = DEFAULT,
    budget: BudgetOption = None,
    root: RootOption = None,
    store: Annotated[str | None, typer.Option(metavar="URL", help="A folder or a database to store in.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="The id to store under.")] = None,
    scope: Annotated[str | None, typer.Option(metavar="NAME", help="Whose the session is.")] = None,
    checkpoint: Annotated[bool, typer.Option("--checkpoint", help="Store this step, shortened or not.")] = False,
    javascript: Annotated[
        bool, typer.Option("--javascript", help="Print the module that calls this from the Vercel AI SDK.")
    ] = False,
) -> None:
    """Prepare one model call of an agent loop in another language, with JSON on stdin and stdout."""
    if javascript:
        emit(read_text(Path(loop.__file__).with_name("vercel.mjs")))
        return
    agent = loop.CompactorLoop(session, policy=policy, budget=budget, root=root, store=store, scope=scope)
    try:
        request = msgspec.convert(json.loads(read_text(read_whole(sys.stdin.buffer, "stdin"), "stdin")), _Request)
        if request.state:
            loop.restore_loop(agent, request.state)
    except (ValueError, RecursionError) as error:
        raise CompactorError(f'stdin: expected JSON such as {{"messages": []}}: {error}') from error
    prepared = agent.prepare(request.messages, request.shortened)
    if checkpoint:
        agent.checkpoint(prepared)
    # The caller's messages go back as their indexes, since its own may hold what JSON cannot.
    kept = request.messages if request.shortened is None else request.shortened
    indexes = {id(message): index for index, message in enumerate(kept)}
    to_send = [indexes.get(id(message), message) for message in prepared]
    emit_json({"messages": to_send, "state": loop.dump_loop(agent)})
