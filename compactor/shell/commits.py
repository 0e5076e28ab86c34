"""What a script's git commands do to the commits, the stash and the worktrees."""

import re
from typing import NamedTuple

from compactor.shell.command import Command
from compactor.shell.git import GitCall, NewCommit
from compactor.shell.steps import Step
from compactor.shell.wrappers import operands, option_values
from compactor.text.paths import join

_MOVES_HEAD = frozenset("am cherry-pick commit merge pull rebase revert".split())


def quiet_commit(step: Step, before: Step | None, output: str) -> NewCommit | None:
    """A commit that git did not announce. Its own status proves it, or its line in a log that follows."""
    words = step.command.git.words
    message = "".join(option_values(words, ("-m", "-am", "-qm", "-qam", "-sm", "--message"))[:1]) or step.command.stdin
    if "$" in message:  # as in -m "$(cat <<EOF …)", whose inner command comes first
        message = before.command.stdin if before and message.startswith("$(") else ""
    subject = message.strip().partition("\n")[0]
    logged = subject and re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*?\) )?{re.escape(subject[:200])}$", output)
    if logged and "--amend" not in words:
        return NewCommit(logged[1], subject, "")
    return NewCommit("", subject, "") if step.status == "ok" and subject else None


def moves_head(call: GitCall) -> bool:
    if call.action != "reset":
        return call.action in _MOVES_HEAD and "--dry-run" not in call.words
    targets = [] if "--" in call.words else operands(call.words)
    is_path = len(targets) != 1 or re.search(r"\.[a-zA-Z]{1,5}$|[./]$", targets[0])
    return not is_path and targets != ["HEAD"]


def pushed_branches(call: GitCall) -> list[str] | None:
    """The local branches that a push names, with "HEAD" for the present one. None if they cannot be told."""
    sources = [word.lstrip("+").partition(":")[0] for word in operands(call.words, ("-o", "--push-option"))[1:]]
    if {"-d", "--delete"} & set(call.words) or ("--tags" in call.words and not sources):
        return []
    if {"--all", "--mirror"} & set(call.words) or any("$" in source for source in sources):
        return None
    return sources or ["HEAD"]


class WorktreeChange(NamedTuple):
    folder: str
    is_added: bool
    branch: str = ""


def worktree_change(step: Step) -> WorktreeChange | None:
    action, words, _ = step.command.git
    if action != "worktree" or step.status not in ("ok", "ran") or step.command.elsewhere:
        return None
    named = operands(words, ("-b", "-B", "--reason"))
    if len(named) < 2 or named[0] not in ("add", "remove") or "$" in named[1]:
        return None
    branch = "".join(option_values(words, ("-b", "-B"))[:1])
    return WorktreeChange(join(folder_of(step.command), named[1]), named[0] == "add", "" if "$" in branch else branch)


def folder_of(command: Command) -> str:
    """Where git looks for the repository."""
    return join(command.folder, command.git.folder)
