"""From what the user typed to a project, its policy, and a transcript.

The store and the hosts' folders are imported only when needed, since `snapshot TRANSCRIPT` needs neither.
"""

import sys
from pathlib import Path

from compactor.cli.output import tell, warn
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.core.snapshot import JudgeAnswer, Snapshot
from compactor.hosts import READERS
from compactor.judge.asking import Judge
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import find_policy
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.system.folders import is_project, project_root
from compactor.text.redact import Redactor
from compactor.transcript.records import read_whole
from compactor.transcript.transcript import Transcript


def current_project() -> Path:
    """Where no `.git` or `.compactor` marks it, the nearest folder upwards in which a session has stored a snapshot."""
    try:
        root = project_root(Path.cwd())
    except FileNotFoundError as error:
        raise CompactorError("the working directory has been deleted") from error
    if is_project(root):
        return root
    from compactor.cli.stored import recent_snapshots

    within_home = (folder for folder in (root, *root.parents) if not Path.home().resolve().is_relative_to(folder))
    return next((folder for folder in within_home if recent_snapshots(folder, limit=1)), root)


def chosen_policy(choice: str | None, budget: str | None = None) -> Policy:
    return find_policy(choice, current_project()).with_budget(budget)


def project_redactor(root: Path) -> Redactor:
    return redactor_for(find_policy(None, root))


def newest_transcript(root: Path) -> Transcript | None:
    from compactor.hosts.setups import newest_session

    cwd = Path.cwd()
    transcript = newest_session(root, cwd if cwd.is_relative_to(root) else root)
    if transcript:
        tell(f"Reading {transcript.name}")
    return transcript


def open_transcript(argument: str | None, root: Path | None = None) -> Transcript:
    """With no argument, the project's newest session."""
    if argument == "-":
        return Transcript(read_whole(sys.stdin.buffer, "stdin"), READERS, "stdin")
    if argument is not None:
        return Transcript(Path(argument), READERS)
    root = root or current_project()
    if transcript := newest_transcript(root):
        return transcript
    raise CompactorError(f"{root}: no agent session found for this project; name a transcript")


def snapshot_of(
    transcript: Transcript,
    root: Path | None,
    policy: str | None = None,
    budget: str | None = None,
    judge: Judge | None = None,
    answers: list[JudgeAnswer] | None = None,
) -> Snapshot:
    """What the hook would build now: with its judge's answers, and drift since the session's last stored snapshot."""
    chosen = find_policy(policy, root or project_root(Path.cwd())).with_budget(budget)
    earlier = None
    if root and isinstance(transcript.source, Path):
        from compactor.cli.stored import stored_of

        earlier = stored_of(transcript.source, root)
    if earlier and answers is None:
        from compactor.hook.answers import load_answers
        from compactor.store.protocol import SessionKey

        answers = load_answers(SessionKey.of(earlier)).answers
    destination = Destination(root, earlier=earlier.tree if earlier else None, answers=answers, judge=judge)
    with showing_progress(transcript):
        snapshot, _ = take_snapshot(transcript, chosen, destination)
    warn(snapshot.warnings)
    return snapshot
