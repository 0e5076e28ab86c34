"""Which branch a script leaves checked out. An empty name says that it is unknown."""

import re

from compactor.shell.steps import Step
from compactor.shell.wrappers import operands, option_values
from compactor.text.paths import is_within, join, relative

DETACHED = "HEAD"  # as git itself names no branch

_NAMED_BY_GIT = (
    r"\n(?:Switched to (?:a new |and reset )?branch '(\S+)'|(?:Already on|Reset branch) '(\S+)'|On branch (\S+)"
    r"|\[(?!detached)(\S{1,200}) (?:\(root-commit\) )?[0-9a-f]{7,40}\] |HEAD detached (?:at|from) ()"
    r"|Note: switching to ())"
)
_REFUSED = r"(?m)^(?:error|fatal): |^Updated \d+ paths? from"


def branch_after(steps: list[Step], output: str, home: str) -> str | None:
    """None if the script shows nothing about the repository at `home`."""
    calls = [step for step in steps if step.command.program in ("git", "gh") and step.status != "failed"]
    here = [step for step in calls if is_at(step, home)]
    if len(here) == len(calls) and _is_branch_reported(here) and (named := _last_named(output)) is not None:
        return named
    if len(steps) == len(here) == len(output.split()) == 1 and _prints_only_branch(here[0]):
        return output.strip()
    if output.startswith("Updated ") and len(calls) == 1:
        return None  # the checkout named a folder, not a branch
    return _last_target(here, output)


def _is_branch_reported(steps: list[Step]) -> bool:
    """Whether git names the branch during or after the last switch."""
    for step in reversed(steps):
        if _target(step) is not None:
            return not (step.command.hides_errors or {"-q", "--quiet"} & set(step.command.words))
        if step.command.git.action in ("status", "commit"):
            return True
    return False


def _last_named(output: str) -> str | None:
    named = list(re.finditer(_NAMED_BY_GIT, "\n" + output[:20_000]))
    return (named[-1][named[-1].lastindex or 0] or DETACHED) if named else None


def _last_target(steps: list[Step], output: str) -> str | None:
    for step in reversed(steps):
        if (target := _target(step)) is not None:
            is_sure = step.status == "ok" or (step.status == "ran" and not re.search(_REFUSED, output[:4000]))
            return target if is_sure and "$" not in target else ""
    return None


def is_at(step: Step, home: str) -> bool:
    """As far as folders tell. A worktree inside the project has a branch of its own."""
    folder = join(step.command.folder, step.command.git.folder)
    if step.command.elsewhere or not (is_within(folder, home) or is_within(home, folder)):
        return False
    return "worktree" not in relative(folder, home) or not is_within(folder, home)


def _prints_only_branch(step: Step) -> bool:
    asked = step.command.git[:2]
    return step.status == "ok" and asked in (("branch", ["--show-current"]), ("rev-parse", ["--abbrev-ref", "HEAD"]))


def _target(step: Step) -> str | None:
    """The branch that a command moves to, if it moves."""
    words = step.command.words
    if words[:3] == ["gh", "pr", "checkout"]:
        return ""
    if words[:3] == ["gh", "pr", "merge"]:
        return "" if "-d" in words or "--delete-branch" in words else None
    action, words, _ = step.command.git
    if action == "bisect" and words[:1] in (["start"], ["reset"]):
        return ""
    if action == "branch" and len(words) == 2 and words[0] in ("-m", "-M"):
        return words[1]
    return _checked_out(words) if action in ("checkout", "switch") and "--" not in words else None


def _checked_out(words: list[str]) -> str | None:
    if created := option_values(words, ("-b", "-B", "-c", "-C", "--create", "--orphan")):
        return created[0]
    if "-" in words or "--detach" in words:
        return DETACHED if "--detach" in words else ""
    names = operands(words)
    if len(names) != 1 or {"--ours", "--theirs", "-p"} & set(words) or re.search(r"\.[a-zA-Z]{2,5}$|[./]$", names[0]):
        return None
    if "-t" in words or "--track" in words:
        return names[0].partition("/")[2]
    is_commit = re.search(r"^(?:[0-9a-f]{7,40}$|v?\d+\.\d|origin/|upstream/|tags/)|HEAD|[~^]", names[0])
    return "" if is_commit else names[0]
