"""Checks that git and GitHub make: hooks, merges and CI. Their commands fail for many other reasons too."""

import re

from compactor.gather.checks.outcome import Observation, Verdict
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.tools import tool_table
from compactor.gather.records import Run
from compactor.shell.command import Command
from compactor.shell.wrappers import operands

_MERGING = frozenset("merge rebase cherry-pick pull revert am".split())
_COMMITTED = r"\[.{1,200} [0-9a-f]{7,40}\] "
_PUSHED = r"[*+ ]*(?:\S+|\[new \w+\]) +\S+ -> \S"
_MERGED = rf"{_COMMITTED}|Successfully rebased|Merge made by|Fast-forward$|nothing to commit, working tree clean"
_MID_MERGE = r"You are currently|in progress|Unmerged paths"


def repository_runs(command: Command) -> list[Run]:
    """A commit is two of them: it runs hooks, and it ends a merge."""
    if command.program == "gh":
        return _ci_runs(command)
    action, words, _ = command.git
    text, runs = f"git {action}", []
    if action in ("commit", "push") and {"--dry-run", "--no-verify", "-n"}.isdisjoint(words):
        runs.append(Run(text, "hook", "", text, command.folder))
    may_conflict = action in _MERGING or (action == "stash" and words[:1] in (["pop"], ["apply"]))
    if may_conflict:
        named = [word for word in words if word == "--continue" or not word.startswith("-")]
        text = " ".join([text, *named[:2]])
    if may_conflict or action in ("commit", "status") or (action == "reset" and "--hard" in words):
        runs.append(Run(tool_table().merge.name, "merge", "", text, command.folder))
    return runs


def _ci_runs(command: Command) -> list[Run]:
    named = operands(command.arguments, ("-R", "--repo", "--json", "--jq", "-q", "--job", "-j", "-i", "--interval"))
    if named[:2] not in (["pr", "checks"], ["run", "view"], ["run", "watch"]):
        return []
    text = " ".join(["gh", *named[:3], *(word for word in command.arguments if word.startswith("--log"))])
    pull_request = named[2:3] if named[0] == "pr" else []
    return [Run(tool_table().ci.name, "ci", "", text, command.folder, filters=pull_request)]


def repository_verdict(seen: Observation) -> Verdict:
    return {"merge": _merge_verdict, "hook": _hook_verdict, "ci": _ci_verdict}[seen.run.sort](seen)


def _merge_verdict(seen: Observation) -> Verdict:
    run, output = seen.run, seen.output
    if seen.git_action == "status":
        is_settled = "On branch " in output.text and seen.view.is_whole and not re.search(_MID_MERGE, output.text)
        return Verdict(run, "passed" if is_settled else "unknown")
    reading = output.read(tool_table().merge)
    if not reading.failed:
        return Verdict(run, "passed" if _went_through(seen, _MERGED) else "unknown")
    if seen.git_action in ("commit", "reset"):  # these make no conflicts, so another command did
        return Verdict(run, "unknown")
    reading.error = ""
    return Verdict(run, "failed", reading)


def _hook_verdict(seen: Observation) -> Verdict:
    if _went_through(seen, _COMMITTED if seen.git_action == "commit" else _PUSHED):
        return Verdict(seen.run, "passed", is_push=seen.git_action == "push")
    if seen.is_only_check:
        inner, hook = inner_failure(seen.output), seen.output.read(tool_table().hook)
        if hook.failed or (inner and seen.prints_alone):
            return Verdict(seen.run, "failed", inner or hook)
    return Verdict(seen.run, "unknown")


def _went_through(seen: Observation, sign: str) -> bool:
    return seen.status == "ok" or (seen.output.has(sign) and not re.search(_MID_MERGE, seen.output.text))


def _ci_verdict(seen: Observation) -> Verdict:
    output, reading = seen.output, seen.output.read(tool_table().ci)
    if reading.failed:
        return Verdict(seen.run, "failed", reading if reading.tests else inner_failure(output) or reading)
    is_pending = re.search(r"\tpending\t|^\* \S", output.text.rpartition("Refreshing ")[2], re.M)
    return Verdict(seen.run, "passed" if reading.passed and seen.view.is_whole and not is_pending else "unknown")


def inner_failure(output: Output) -> Reading | None:
    """What a test runner or linter printed inside a hook or a CI job."""
    readings = [output.read(tool) for tool in tool_table().tools if tool.language and output.may_be_of(tool)]
    found = [reading for reading in readings if reading.summary or reading.is_fault]
    return max(found, key=lambda reading: (bool(reading.summary), bool(reading.tests)), default=None)
