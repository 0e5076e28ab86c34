"""Where the work stands by git's own account, which replaces what the transcript only suggests."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from compactor.core.facts import Fact
from compactor.gather.git.wording import HEADING, branch_fact, edits_fact, git_fact
from compactor.system import git
from compactor.text.redact import MASK, Redactor
from compactor.text.strings import counted
from compactor.worktree.tree import Tree

_MOST_FILES = 200
_LARGEST_FILE = 500_000


def with_git_state(facts: list[Fact], tree: Tree, cwd: str, redact: Redactor) -> list[Fact]:
    """The facts stay as they are if git gives no answer, or the session works in another tree."""
    if (cwd and not tree.is_project_of(cwd)) or not (tip := git.tip(tree.root)):
        return facts
    from_transcript = {fact.key: fact for fact in facts if fact.heading == HEADING}
    found = [branch_fact(redact.keep(tip.branch, 300)), _commit(tip, redact)]
    replaced = {"branch", "commit", "edits"}
    if uncommitted := _uncommitted(_changed_paths(facts), tree):
        found.append(edits_fact("edited, not committed", uncommitted))
    if tip.unpushed is not None:
        replaced |= {"push"} if tip.unpushed else {"push", "failed push"}
    if "stash" in from_transcript and not git.has_stash(tree.root):
        replaced.add("stash")
    for fact in found:
        fact.line = from_transcript[fact.key].line if fact.key in from_transcript else 0
    return [fact for fact in facts if fact.heading != HEADING or fact.key not in replaced] + found


def _commit(tip: git.Tip, redact: Redactor) -> Fact:
    state = "pushed" if tip.unpushed == 0 else ""
    if tip.unpushed:
        state = f"{counted(tip.unpushed, 'commit')} not pushed"
    return git_fact("commit", "last commit", f"{tip.id} {redact.keep(tip.subject, 100)}", [state])


def _changed_paths(facts: Sequence[Fact]) -> list[str]:
    """The latest first."""
    changed = [fact for fact in facts if fact.kind == "file" and fact.path and not fact.retired]
    return [fact.path for fact in sorted(changed, key=lambda fact: -fact.line) if MASK not in fact.path][:_MOST_FILES]


def _uncommitted(paths: list[str], tree: Tree) -> list[str]:
    """Compared here, since `git status` would run the repository's filters."""
    committed = git.committed_blobs(tree.root, paths) if paths else None
    if committed is None:
        return []
    differing = [path for path in paths if _differs(path, committed.get(path), tree)]
    differing = [path for path in differing if not _is_in_another_repository(path, tree)]
    unsure = git.ignored(tree.root, differing) | git.filtered(tree.root, differing) if differing else set()
    return [path for path in differing if path not in unsure]


def _differs(path: str, blob: str | None, tree: Tree) -> bool:
    size = tree.size(path)
    if size is None or blob is None:
        return size is not None or (blob is not None and not (tree.root / path).exists())
    if size > _LARGEST_FILE or (tree.root / path).is_symlink():
        return False
    return blob not in _blob_ids((tree.root / path).read_bytes(), "sha1" if len(blob) == 40 else "sha256")


def _blob_ids(content: bytes, algorithm: str) -> Iterator[str]:
    """As it is, and as git stores it where it converts line endings."""
    for form in (content, content.replace(b"\r\n", b"\n")):
        yield hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form), usedforsecurity=False).hexdigest()


def _is_in_another_repository(path: str, tree: Tree) -> bool:
    return any((tree.root / folder / ".git").exists() for folder in Path(path).parents[:-1])
