"""The parts of a `git` command."""

from typing import NamedTuple

from compactor.shell.command import Command


class GitCall(NamedTuple):
    action: str  # empty if the command is not git's
    words: list[str]
    folder: str  # given with -C


NEW_COMMIT = r"(?m)^\[(detached HEAD|\S{1,200}) (?:\(root-commit\) )?([0-9a-f]{7,40})\] ([^\n]*)"
_NOT_GIT = GitCall("", [], "")


def git_call(command: Command) -> GitCall:
    if command.program != "git":
        return _NOT_GIT
    words, at, folder = command.words, 1, ""
    while at < len(words) and words[at].startswith("-"):
        if words[at] == "-C":
            folder = "".join(words[at + 1 : at + 2])
        at += 2 if words[at] in ("-C", "-c") else 1
    return GitCall("".join(words[at : at + 1]), words[at + 1 :], folder)
