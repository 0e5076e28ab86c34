import os
import re
from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import chosen_policy, current_project, newest_transcript, open_transcript
from compactor.cli.options import FormatOption
from compactor.cli.output import emit, emit_json, tell, warn
from compactor.cli.progress import showing_progress
from compactor.cli.refs import is_snapshot_file, is_transcript, latest_or_preview, open_snapshot
from compactor.cli.stored import stored_of, stored_with_id
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.hosts import READERS
from compactor.pack.budget import SizeLimit
from compactor.policy.load import DEFAULT, find_policy, load_policy
from compactor.policy.models import Budget, Policy
from compactor.reports.recall.search import Search
from compactor.reports.recall.sources import Passage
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
    project = current_project()
    ref, words = _split(arguments, project)
    limit, source = SizeLimit(Budget.parse(budget)), _source(ref, project)
    also = [chosen_policy(policy)] if policy else []
    if isinstance(source, Snapshot):
        search = Search(words, _policies(source, project) + also)
        is_whole = _search_its_transcript(search, source, ref, project)
        search.read_facts(source)
    else:  # the hook may have been given a policy by name, and only what it stored says so
        stored = stored_of(source.source, project) if ref is None and isinstance(source.source, Path) else None
        search, is_whole = Search(words, _policies(stored, project) + also), True
        with showing_progress(source):
            search.read_transcript(source)
    found = search.results()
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
    """An id that has expired still counts, so that it is refused and no other session is searched in its place."""
    return bool(_PRINTED_ID.fullmatch(word) or stored_with_id(word, project))


def _names_a_file_to_read(word: str) -> bool:
    if word.endswith((".jsonl", ".jsonl.gz")) or is_snapshot_file(word):
        return True
    if not os.path.isfile(word):
        return is_transcript(word)  # a pipe
    try:
        next(Transcript(Path(word), READERS).events(), None)
    except CompactorError:
        return False
    return True


def _source(ref: str | None, project: Path) -> Transcript | Snapshot:
    if ref is not None:
        return open_transcript(ref) if is_transcript(ref) else open_snapshot(ref)
    return newest_transcript(project) or latest_or_preview()


def _search_its_transcript(search: Search, snapshot: Snapshot, ref: str | None, project: Path) -> bool:
    """Whether it could be searched."""
    path = Path(snapshot.transcript)
    if not os.path.isfile(path):
        problem = f"The transcript {path} is gone" if snapshot.transcript else "The snapshot has no transcript file"
    elif ref and is_snapshot_file(ref) and not _belongs_to(project, path):
        problem = f"The transcript {path} is not known as this project's"
    else:
        try:
            with showing_progress(transcript := Transcript(path, READERS)):
                search.read_transcript(transcript)
            return True
        except CompactorError as error:
            problem = str(error)
    tell(f"{problem}; searching the stored facts.")
    return False


def _belongs_to(project: Path, transcript: Path) -> bool:
    """A snapshot file may have been committed by anyone, and may name any transcript."""
    return transcript.resolve().is_relative_to(project) or bool(stored_of(transcript, project))


def _policies(snapshot: Snapshot | None, project: Path) -> list[Policy]:
    """Those to redact by: the project's, and one that the hook was given by name."""
    root = Path(snapshot.memory_scope) if snapshot and Path(snapshot.memory_scope) in project.parents else project
    policies = []
    try:
        policies.append(find_policy(None, root))
        if snapshot and snapshot.policy not in (policies[0].name, DEFAULT):
            policies.append(load_policy(snapshot.policy))
    except CompactorError as error:
        hook_went_without = snapshot and snapshot.policy == DEFAULT
        if not (policies or hook_went_without):
            raise
        warn([f"{error}; its redaction patterns are not applied"])
    return policies


def _within(limit: SizeLimit, passages: list[Passage]) -> list[Passage]:
    shown: list[Passage] = []
    for passage in passages:
        if not limit.fits_target(_text([*shown, passage])):
            break
        shown.append(passage)
    return shown


def _text(passages: list[Passage]) -> str:
    return "".join(f'line {one.line}, {one.owner} ({one.source}): "{one.text}"\n' for one in passages)
