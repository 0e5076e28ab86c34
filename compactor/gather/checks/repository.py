"""Checks that git and GitHub make: hooks, merges and CI. Their commands fail for many other reasons too."""

import re

from compactor.gather.checks.judge import Trial, Verdict
from compactor.gather.checks.output import Output, Reading
from compactor.gather.checks.run import Run
from compactor.gather.checks.tool import Sort
from compactor.gather.checks.tools import TOOLS
from compactor.gather.checks.tools.other import CI, HOOK, MERGE
from compactor.shell.command import Command
from compactor.shell.git import git_call
from compactor.shell.wrappers import operands

_MERGING = frozenset("merge rebase cherry-pick pull revert am".split())
_COMMITTED = r"\[.{1,200} [0-9a-f]{7,40}\] "
_WENT_THROUGH = {
    "git commit": _COMMITTED,
    "git push": r"[*+ ]*(?:\S+|\[new \w+\]) +\S+ -> \S",
    MERGE.name: rf"{_COMMITTED}|Successfully rebased|Merge made by|Fast-forward$|nothing to commit, working tree clean",
}


def repository_runs(command: Command) -> list[Run]:
    """A commit is two of them: it runs hooks, and it ends a merge."""

    def run(name: str, sort: Sort, text: str, *filters: str) -> Run:
        return Run(name, sort, "", text, command.folder, filters=list(filters))

    if command.program == "gh":
        named = operands(command.arguments, ("-R", "--repo", "--json", "--jq", "-q", "--job", "-j", "-i", "--interval"))
        if named[:2] == ["pr", "checks"]:
            return [run(CI.name, "ci", " ".join(["gh", *named[:3]]), *named[2:3])]
        is_run = named[:2] in (["run", "view"], ["run", "watch"])
        return [run(CI.name, "ci", " ".join(["gh", *named[:3]]))] if is_run else []
    action, words, _ = git_call(command)
    runs = []
    if action in ("commit", "push") and {"--dry-run", "--no-verify", "-n"}.isdisjoint(words):
        runs.append(run(f"git {action}", "hook", f"git {action}"))
    may_conflict = action in _MERGING or (action == "stash" and words[:1] in (["pop"], ["apply"]))
    if may_conflict or action in ("commit", "status") or (action == "reset" and "--hard" in words):
        named = [word for word in words if word == "--continue" or not word.startswith("-")] if may_conflict else []
        runs.append(run(MERGE.name, "merge", " ".join(["git", action, *named[:2]])))
    return runs


def judge_repository(trial: Trial) -> Verdict:
    run, output = trial.run, trial.output
    if run.sort == "ci":
        return _judge_ci(trial)
    is_status = run.text == "git status"
    if run.sort == "merge" and not is_status and (reading := output.read(MERGE)).failed:
        if run.text not in ("git commit", "git reset"):
            reading.error = ""
            return Verdict(run, "failed", reading)
        return Verdict(run, "unknown")
    is_midway = "You are currently" in output.text or "in progress" in output.text or "Unmerged paths" in output.text
    if is_status:
        is_settled = not is_midway and "On branch " in output.text and trial.view.is_whole
        return Verdict(run, "passed" if is_settled else "unknown")
    if trial.status == "ok" or (output.matches(_WENT_THROUGH[run.name]) and not is_midway):
        return Verdict(run, "passed")
    if run.sort == "hook" and not trial.others and trial.status != "doubtful":
        inner, hook = _inner_failure(output), output.read(HOOK)
        if hook.failed or (inner and trial.is_alone):
            return Verdict(run, "failed", inner or hook)
    return Verdict(run, "unknown")


def _judge_ci(trial: Trial) -> Verdict:
    output, reading = trial.output, trial.output.read(CI)
    if reading.failed:
        return Verdict(trial.run, "failed", reading if reading.tests else _inner_failure(output) or reading)
    is_pending = re.search(r"\tpending\t|^\* \S", output.text.rpartition("Refreshing ")[2], re.M)
    return Verdict(trial.run, "passed" if reading.passed and trial.view.is_whole and not is_pending else "unknown")


def _inner_failure(output: Output) -> Reading | None:
    """What a test runner or linter printed inside a hook or a CI job."""
    readings = [output.read(tool) for tool in TOOLS if tool.language]
    found = [reading for reading in readings if reading.summary or reading.is_fault]
    return max(found, key=lambda reading: (bool(reading.summary), bool(reading.tests)), default=None)
