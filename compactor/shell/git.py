"""The parts of a `git` command, and the commits that git says it made."""

import re
from typing import NamedTuple


class GitCall(NamedTuple):
    action: str  # empty if the command is not git's
    words: list[str]
    folder: str  # given with -C


class NewCommit(NamedTuple):
    id: str  # each of these is empty if it is not known
    subject: str
    branch: str


_ANNOUNCED = r"(?m)^\[(detached HEAD|\S{1,200}) (?:\(root-commit\) )?([0-9a-f]{7,40})\] ([^\n]*)"
_LOOKED_AT = 30_000  # characters at the end of the output; a commit hook can print a lot before that

NOT_GIT = GitCall("", [], "")


def git_call(words: list[str]) -> GitCall:
    """From the words after `git`."""
    at, folder = 0, ""
    while at < len(words) and words[at].startswith("-"):
        if words[at] == "-C":
            folder = "".join(words[at + 1 : at + 2])
        at += 2 if words[at] in ("-C", "-c") else 1
    return GitCall("".join(words[at : at + 1]), words[at + 1 :], folder)


def announced_commits(output: str) -> list[NewCommit]:
    found = re.findall(_ANNOUNCED, output[-_LOOKED_AT:])
    return [NewCommit(id, subject, "" if " " in branch else branch) for branch, id, subject in found]
