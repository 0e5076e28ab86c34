"""The lines that say where the work stands in git. `worktree/git_state.py` replaces some with git's own answers."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from compactor.core.facts import Fact
from compactor.gather.context import Context
from compactor.gather.files.display import is_made_by_tools, is_outside, is_scratch, roots_of
from compactor.gather.records import Commit, Push, Repository, Value
from compactor.shell.branches import DETACHED
from compactor.text.paths import is_within, join, relative
from compactor.text.strings import counted

Topic = Literal["branch", "worktree", "commit", "edits", "push", "failed push", "stash"]  # in the order shown

HEADING = "Where the work stands in git"
_WORTH = 0.5
_MOST_NAMED = 4
_WORKTREE_LASTS = 20  # turns, if the session is not in it


def git_fact(topic: Topic, label: str, text: str, aside: Sequence[str] = (), line: int = 0) -> Fact:
    fact = Fact("workspace", topic, "system", line, text, _WORTH, label=label, heading=HEADING)
    fact.aside, fact.order = "; ".join(filter(None, aside)), get_args(Topic).index(topic)
    return fact


def branch_fact(branch: str, line: int = 0) -> Fact:
    return git_fact("branch", "branch", "none, HEAD is detached" if branch == DETACHED else branch, line=line)


def edits_fact(label: str, paths: Sequence[str], line: int = 0) -> Fact:
    rest = len(paths) - _MOST_NAMED
    fact = git_fact(
        "edits", label, ", ".join(paths[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else ""), (), line
    )
    fact.brief = counted(len(paths), "file")
    return fact


def repository_facts(repository: Repository, context: Context) -> Iterator[Fact]:
    branch, commit, push = repository.branch, repository.commit, repository.push
    if branch and branch.text:
        yield branch_fact(branch.text, branch.at.line)
    yield from _worktrees(repository, context)
    if commit:
        yield from _commit(commit, branch, context)
    if push and not (push.is_done and commit and commit.is_pushed):
        yield _push(push, context)
    if stashes := [stash for stash in repository.stashes if stash.text]:
        earlier = f"{len(stashes) - 1} more before it" if len(stashes) > 1 else ""
        aside = [stashes[-1].at.ago(context.session), earlier]
        yield git_fact("stash", "stashed, not restored", stashes[-1].text, aside, stashes[-1].at.line)


def _worktrees(repository: Repository, context: Context) -> Iterator[Fact]:
    cwd = join("", context.session.cwd)
    present = repository.entered or next((folder for folder in repository.worktrees if is_within(cwd, folder)), "")
    if present:
        yield git_fact("worktree", "worktree", _shown(present, context) or present)
    for folder, made in repository.worktrees.items():
        if folder != present and made.at.age(context.session) < _WORKTREE_LASTS:
            aside = [made.text and f"branch {made.text}", made.at.ago(context.session)]
            fact = git_fact("worktree", "worktree added", _shown(folder, context), aside, made.at.line)
            fact.key = f"worktree {folder}"
            yield fact


def _commit(commit: Commit, branch: Value | None, context: Context) -> Iterator[Fact]:
    cwd = join("", context.session.cwd)
    is_here = is_within(commit.folder, cwd) or is_within(cwd, commit.folder)
    is_on_branch = is_here and branch is not None and branch.text == commit.branch
    aside = [
        "" if is_here else f"in {_shown(commit.folder, context) or commit.folder}",
        "" if is_on_branch or not commit.branch else f"on {commit.branch}",
        commit.at.ago(context.session),
        _push_state(commit),
    ]
    text = f"{commit.id} {commit.subject}".strip()
    yield git_fact("commit", "agent's last commit", text, aside, commit.at.line)
    if edited := [path for path in reversed(commit.edited) if _is_work(path, commit, is_here, context)]:
        yield edits_fact("edited since", [_shown(path, context) for path in edited], commit.edited[edited[0]])


def _push_state(commit: Commit) -> str:
    """The user may have pushed from another terminal, so this speaks of the agent alone."""
    if commit.unpushed > 1:
        return f"the agent has not pushed its last {commit.unpushed} commits"
    if commit.unpushed:
        return "the agent has not pushed it"
    return "pushed" if commit.is_pushed else ""


def _is_work(path: str, commit: Commit, is_here: bool, context: Context) -> bool:
    inner = relative(path, *roots_of(context), commit.folder) if is_here else relative(path, commit.folder)
    return not (is_outside(inner) or is_scratch(inner) or is_made_by_tools(inner))


def _push(push: Push, context: Context) -> Fact:
    aside = [push.folder and f"in {_shown(push.folder, context)}", push.at.ago(context.session)]
    if push.is_done:
        return git_fact("push", "last push", push.text, aside, push.at.line)
    text = f"{push.text}: {push.error}" if push.error else push.text
    fact = git_fact("failed push", "last push failed", text, aside, push.at.line)
    fact.brief = push.text
    if context.policy.gathers("write"):
        fact.kind = "write"  # so that the invariants on writes cover it, and a handoff takes it
    return fact


def _shown(path: str, context: Context) -> str:
    return relative(path, *roots_of(context))
