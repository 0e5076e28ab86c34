import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from compactor.cli import inputs
from compactor.cli.options import FormatOption
from compactor.cli.output import emit, emit_json, tell
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.gather.masking import PathMasker, masks_with
from compactor.gather.secrets import learning_from_all
from compactor.hosts import READERS
from compactor.pack.budget import SizeLimit
from compactor.policy.load import DEFAULT, find_policy, load_policy
from compactor.policy.models import Budget, Policy
from compactor.reports.recall.search import Search
from compactor.reports.recall.sources import Passage, in_events, in_facts
from compactor.text.known_values import KnownValues
from compactor.text.redact import LearningRedactor
from compactor.text.secrets.known import KnownSecrets
from compactor.text.strings import counted
from compactor.transcript.transcript import Transcript

_FIELDS = ("line", "owner", "source", "text")
_PRINTED_ID = re.compile(r"(?=.*[a-f])(?=.*\d)([0-9a-f]{6}){1,2}")


def run(
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="WORDS", help="What to look for, in any letter case. Put -- before a flag."),
    ],
    budget: Annotated[str, typer.Option(metavar="B", help="How much to print: tokens, or bytes such as 2kb.")] = "600",
    policy: Annotated[str | None, typer.Option(metavar="P", help="Also redact by this policy's patterns.")] = None,
    format: FormatOption = "text",
) -> None:
    """Find dropped facts, and earlier messages and tool output.

    It searches this project's newest session, or else its latest snapshot. To search another, put a stored id, a
    snapshot file or a transcript before the words.
    """
    project = inputs.current_project()
    ref, words = _split(arguments, project)
    search, limit = Search(words), SizeLimit(Budget.parse(budget))
    also = [find_policy(policy, project)] if policy else []
    source = _source(ref, project)
    if not isinstance(source, Transcript):
        snapshot: Snapshot | None = source
    else:  # the hook may have been given a policy by name, and only what it stored says so
        snapshot = inputs.stored_of(source.source, project) if ref is None and isinstance(source.source, Path) else None
    policies, known = [*_policies(snapshot, project), *also], KnownValues()
    masker = PathMasker([path for one in policies for path in one.masked_paths], known)
    redact = LearningRedactor([mask for one in policies for mask in masks_with(known, one)], KnownSecrets())

    def read(transcript: Transcript) -> None:
        with showing_progress(transcript):
            search.read(in_events(learning_from_all(masker.masked(transcript.events()), redact)))

    if isinstance(source, Transcript):
        read(source)
        is_whole = True
    else:
        is_whole = _search_transcript(read, source, ref, project)
        search.read(in_facts(source))
    found = search.results(redact)
    shown = _within(limit, found)
    if format == "json":
        passages = [{name: getattr(passage, name) for name in _FIELDS} for passage in shown]
        emit_json({"passages": passages, "more": len(found) - len(shown), "searched_transcript": is_whole})
    elif shown:
        emit(_text(shown))
    if found and not shown:
        tell(f"{counted(len(found), 'passage')} found, but the best does not fit; raise --budget.")
    elif len(shown) < len(found):
        tell(f"{counted(len(found) - len(shown), 'more passage')} found; add words, or raise --budget.")
    elif not found:
        tell("Nothing found.")


def _split(arguments: list[str], project: Path) -> tuple[str | None, list[str]]:
    """The REF, if there is one, and the words. A word may well be the name of a source file, or look like an id."""
    first, *rest = arguments
    if not (_names_a_file_to_read(first) or (rest and _is_an_id(first, project))):
        return None, arguments
    if not rest:
        raise CompactorError(f"recall: expected words to look for after {first}")
    return first, rest


def _is_an_id(word: str, project: Path) -> bool:
    """One in the form that snapshots print counts even if it has expired, since another session is no answer."""
    return bool(_PRINTED_ID.fullmatch(word) or inputs.stored_with_id(word, project))


def _names_a_file_to_read(word: str) -> bool:
    if word.endswith((".jsonl", ".jsonl.gz")) or inputs.is_snapshot_file(word):
        return True
    if not os.path.isfile(word):
        return inputs.is_transcript(word)  # a pipe
    try:
        next(Transcript(Path(word), READERS).events(), None)
    except CompactorError:
        return False
    return True


def _source(ref: str | None, project: Path) -> Transcript | Snapshot:
    if ref is not None:
        return inputs.open_transcript(ref) if inputs.is_transcript(ref) else inputs.resolve(ref)
    return inputs.newest_transcript(project) or inputs.latest_or_preview()


def _search_transcript(read: Callable[[Transcript], None], snapshot: Snapshot, ref: str | None, project: Path) -> bool:
    path = Path(snapshot.transcript)
    if not os.path.isfile(path):
        problem = f"The transcript {path} is gone" if snapshot.transcript else "The snapshot has no transcript file"
    elif ref and inputs.is_snapshot_file(ref) and not _belongs_to(project, snapshot):
        problem = f"The transcript {path} is not known as this project's"
    else:
        try:
            read(Transcript(path, READERS))
        except CompactorError as error:
            problem = str(error)
        else:
            return True
    tell(f"{problem}; searching the stored facts.")
    return False


def _belongs_to(project: Path, snapshot: Snapshot) -> bool:
    """A snapshot file may have been committed by anyone, and may name any transcript."""
    path = Path(snapshot.transcript)
    return path.resolve().is_relative_to(project) or bool(inputs.stored_of(path, project))


def _policies(snapshot: Snapshot | None, project: Path) -> list[Policy]:
    """Those to redact by: the project's, and one that the hook was given by name."""
    root = Path(snapshot.memory_scope) if snapshot and Path(snapshot.memory_scope) in project.parents else project
    try:
        policy = find_policy(None, root)
    except CompactorError as error:
        if snapshot is None or snapshot.policy != DEFAULT:
            raise
        inputs.warn([f"{error}; its redaction patterns are not applied"])  # the hook went on without it too
        return []
    if snapshot and snapshot.policy not in (policy.name, DEFAULT):
        try:
            return [policy, load_policy(snapshot.policy)]
        except CompactorError as error:
            inputs.warn([f"{error}; its redaction patterns are not applied"])
    return [policy]


def _within(limit: SizeLimit, passages: list[Passage]) -> list[Passage]:
    shown: list[Passage] = []
    for passage in passages:
        if not limit.fits_target(_text([*shown, passage])):
            break
        shown.append(passage)
    return shown


def _text(passages: list[Passage]) -> str:
    return "".join(f'line {one.line}, {one.owner} ({one.source}): "{one.text}"\n' for one in passages)
