"""Following the branch, the last commit, pushes, stashes and worktrees. What becomes doubtful is forgotten."""

import re
from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct, field

from compactor.core.bounded import keep_latest
from compactor.core.events import FileTouch, Setting
from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context
from compactor.gather.git.wording import repository_facts
from compactor.gather.records import Commit, Push, Repository, Value
from compactor.gather.writes.effects import effect_of, refusal_in
from compactor.gather.writes.status import status_of
from compactor.shell.branches import DETACHED, branch_after, is_at
from compactor.shell.commits import (
    folder_of,
    moves_head,
    pushed_branches,
    quiet_commit,
    worktree_change,
)
from compactor.shell.edits import restored_by
from compactor.shell.git import GitCall, NewCommit, announced_commits
from compactor.shell.steps import Step
from compactor.text.paths import base_name, is_temporary, is_within, join

_MOST_EDITS = 200
_MOST_STASHES = _MOST_WORKTREES = 5
_LONGEST_PATH = 400
_LONGEST_SUBJECT = 100
_STASHED = r"(?m)^Saved working directory and index state ([^\n]+)"


class Git(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = (Setting, FileTouch, ToolUse)

    repository: Repository = field(default_factory=Repository)

    def see(self, event: Setting | FileTouch | ToolUse, context: Context) -> None:
        if isinstance(event, FileTouch):
            _note_edit(self.repository, event, context)
        elif isinstance(event, Setting):
            self._note_setting(event, context)
        elif (script := event.call.command) and event.has_ended:
            if "git" in script or "gh " in script:
                _Script(self.repository, event, context).follow()
            elif self.repository.commit:
                for step in event.steps:
                    for touch in step.touches:
                        _note_edit(self.repository, touch, context)

    def _note_setting(self, setting: Setting, context: Context) -> None:
        repository, now = self.repository, SessionTime.now(setting.line, context.session)
        if setting.name == "worktree":
            repository.entered = context.redact.keep(join("", setting.value), _LONGEST_PATH)
        elif setting.name == "branch":
            branch = context.redact.keep(setting.value, 300)
            if branch != repository.reported_branch:
                repository.reported_branch = branch
                # Hosts also report "HEAD" where there is no repository, so it proves no detached head.
                _switch(repository, Value("" if branch == DETACHED else branch, now))

    def facts(self, context: Context) -> Iterable[Fact]:
        return repository_facts(self.repository, context)


def _note_edit(repository: Repository, touch: FileTouch, context: Context) -> None:
    if not repository.commit or touch.how == "read":
        return
    edited = repository.commit.edited
    path = context.redact.keep(join(context.session.cwd, touch.path), _LONGEST_PATH)
    edited.pop(path, None)
    if touch.renamed_from:
        edited.pop(join(context.session.cwd, touch.renamed_from), None)
    if touch.how != "deleted":
        edited[path] = touch.line
        keep_latest(edited, _MOST_EDITS)


def _switch(repository: Repository, branch: Value) -> None:
    """A commit on another branch still matters only while it waits to be pushed."""
    before, commit = repository.branch, repository.commit
    repository.branch = branch
    if commit and before and before.text != branch.text and commit.branch != branch.text:
        commit.edited.clear()
        if not (commit.unpushed and commit.branch):
            repository.commit = None
    if repository.push and repository.push.is_done and before and before.text != branch.text:
        repository.push = None


class _Script:
    """One shell call that runs git."""

    def __init__(self, repository: Repository, use: ToolUse, context: Context) -> None:
        self._repository, self._use, self._context = repository, use, context
        self._output = use.result.text if use.result else ""
        self._home = join("", context.session.cwd) or use.call.cwd
        self._now = SessionTime.now(use.call.line, context.session)
        self._keep = context.redact.keep

    def follow(self) -> None:
        steps = self._use.steps
        branch = branch_after(steps, self._output, self._home)
        for index, step in enumerate(steps):
            for touch in step.touches:
                _note_edit(self._repository, touch, self._context)
            if step.command.program in ("git", "gh") and not step.command.elsewhere:
                self._follow_step(step, steps[index - 1] if index else None)
        if branch is not None:
            _switch(self._repository, Value(self._keep(branch, 300), self._now))

    def _follow_step(self, step: Step, before: Step | None) -> None:
        call = step.command.git
        if call.action == "commit":
            self._commit(step, before)
        elif call.action == "push":
            self._push(step, call)
        elif call.action == "stash":
            self._stash(step, call)
        elif call.action == "worktree":
            self._worktree(step)
        elif step.status != "doubtful" and (commit := self._commit_at(step)):
            self._update(commit, step, call)

    def _place(self, step: Step) -> str:
        """Empty for the folder that the session works in."""
        return "" if is_at(step, self._home) else self._keep(folder_of(step.command), _LONGEST_PATH)

    def _commit_at(self, step: Step) -> Commit | None:
        """The last commit, if the step runs in its repository."""
        commit = self._repository.commit
        return commit if commit and is_at(step, commit.folder) else None

    def _commit(self, step: Step, before: Step | None) -> None:
        words = step.command.git.words
        if step.status == "failed" or "--dry-run" in words or self._is_experiment(step):
            return
        if made := self._made_by(step) or quiet_commit(step, before, self._output):
            self._record(made, step, is_amended="--amend" in words)
        elif step.status != "doubtful" and "nothing to commit" not in self._output:
            self._repository.commit = None

    def _record(self, made: NewCommit, step: Step, is_amended: bool) -> None:
        earlier, repository = self._commit_at(step), self._repository
        present = repository.branch.text if repository.branch and not self._place(step) else ""
        branch = self._keep(made.branch, 300) or ("" if present == DETACHED else present)
        waiting = earlier.unpushed if earlier and earlier.branch == branch else 0
        unpushed = max(waiting, 1) if is_amended else waiting + 1
        folder = self._keep(folder_of(step.command), _LONGEST_PATH)
        subject = self._keep(made.subject, _LONGEST_SUBJECT)
        repository.commit = Commit(made.id[:12], subject, branch, folder, self._now, unpushed)
        if repository.push and repository.push.is_done:
            repository.push = None

    def _is_experiment(self, step: Step) -> bool:
        """It runs in a temporary repository, and not in one of the project's worktrees."""
        place = self._place(step)
        return is_temporary(place) and not any(is_within(place, folder) for folder in self._repository.worktrees)

    def _made_by(self, step: Step) -> NewCommit | None:
        """Announcements are matched to a script's commits by their order, if there is one for each."""
        announced = announced_commits(self._output)
        commits = [other for other in self._use.steps if other.command.git.action == "commit"]
        if len(announced) == len(commits):
            return next(made for other, made in zip(commits, announced, strict=True) if other is step)
        return announced[-1] if announced and step is commits[-1] and step.status == "ok" else None

    def _push(self, step: Step, call: GitCall) -> None:
        effect, output = effect_of(step.command), self._output[-8000:]
        status = effect and status_of(self._use, step, effect, output)
        if not effect or not status:
            return
        commit, branches = self._commit_at(step), pushed_branches(call)
        if commit and status != "failed" and branches != []:
            self._note_pushed(commit, branches if status == "done" else None)
        if effect.group.is_routine and status != "unknown":
            error = self._keep(refusal_in(output), 90) if status == "failed" else ""
            text = self._keep(effect.text, 100)
            self._repository.push = Push(text, status == "done", error, self._place(step), self._now)
        elif branches != []:
            self._repository.push = None  # it is among the outside effects

    def _note_pushed(self, commit: Commit, branches: list[str] | None) -> None:
        """`branches` is None if it is not known what the push took."""
        present = self._repository.branch
        is_checked_out = not present or present.text == commit.branch or not is_within(commit.folder, self._home)
        if branches is None or not commit.branch:
            commit.unpushed, commit.is_pushed = 0, branches == ["HEAD"]
        elif commit.branch in branches or ("HEAD" in branches and is_checked_out):
            commit.unpushed, commit.is_pushed = 0, True

    def _update(self, commit: Commit, step: Step, call: GitCall) -> None:
        deletes_branch = call.action == "branch" and commit.branch in call.words and {"-d", "-D"} & set(call.words)
        if moves_head(call) or deletes_branch or step.command.words[:3] == ["gh", "pr", "merge"]:
            self._repository.commit = None
        elif step.command.words[:3] == ["gh", "pr", "create"] and step.status == "ok":
            commit.unpushed = 0  # someone else may have pushed it
        elif call.action == "reset" and "--hard" in call.words:
            commit.edited.clear()
        elif call.action == "status" and step is self._last_git_step():
            self._read_status(commit)
        for restored in restored_by(step.command):
            commit.edited = {path: line for path, line in commit.edited.items() if not is_within(path, restored)}

    def _last_git_step(self) -> Step:
        """The output of an earlier one may be out of date by the script's end."""
        return next(step for step in reversed(self._use.steps) if step.command.program in ("git", "gh"))

    def _read_status(self, commit: Commit) -> None:
        """It shows what the user did outside the session."""
        status = self._output.rpartition(f"On branch {commit.branch}\n")
        if not status[1]:
            return
        if status[2].startswith("Your branch is up to date with"):
            commit.unpushed, commit.is_pushed = 0, True
            if self._repository.push and not self._repository.push.is_done:
                self._repository.push = None
        if "working tree clean" in status[2]:
            commit.edited.clear()

    def _stash(self, step: Step, call: GitCall) -> None:
        stashes, verb = self._repository.stashes, "".join(call.words[:1])
        if verb in ("list", "show") or step.status in ("failed", "doubtful") or self._place(step):
            return
        if verb in ("pop", "apply", "drop", "branch", "clear"):
            is_latest = verb != "clear" and not any(re.search("[1-9$]", word) for word in call.words)
            del stashes[-1 if is_latest else 0 :]
        elif saved := re.findall(_STASHED, self._output):
            stashes.append(Value(self._keep(saved[-1], _LONGEST_SUBJECT), self._now))
        elif {"-q", "--quiet"} & set(call.words):
            stashes.append(Value("", self._now))  # it may have found nothing to stash, so it is not shown
        del stashes[:-_MOST_STASHES]

    def _worktree(self, step: Step) -> None:
        repository, change = self._repository, worktree_change(step)
        if not change:
            return
        folder = self._keep(change.folder, _LONGEST_PATH)
        if not change.is_added:
            name = base_name(folder)  # git takes a worktree's name for its path
            repository.worktrees = {path: at for path, at in repository.worktrees.items() if base_name(path) != name}
            if base_name(repository.entered) == name:
                repository.entered = ""
            if repository.commit and is_within(repository.commit.folder, folder):
                repository.commit = None
        elif not self._place(step) and "fatal: " not in self._output:
            repository.worktrees[folder] = Value(self._keep(change.branch, 300), self._now)
            keep_latest(repository.worktrees, _MOST_WORKTREES)
