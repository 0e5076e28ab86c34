"""Where and how the agent works."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from compactor.events import Setting
from compactor.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context, fade, keep_latest
from compactor.gather.files.naming import roots_of
from compactor.gather.moments import Moment
from compactor.gather.paths import is_within, join, relative
from compactor.gather.shell.git import git_call
from compactor.gather.shell.steps import Step
from compactor.gather.shell.wrappers import operands, option_values

_MOST_SKILLS = 5
_MOST_JOBS = 6
_WORTH = {"branch": 0.15, "worktree": 0.25, "mode": 0.35, "plan file": 0.2}
_NAMES_BRANCH = frozenset("checkout switch status commit".split())
_BRANCH_IN_OUTPUT = (
    r"(?m)^(?:Switched to (?:a new |and reset )?branch '(\S+)'|(?:Already on|Reset branch) '(\S+)'|On branch (\S+)"
    r"|\[(?!detached)(\S{1,200}) (?:\(root-commit\) )?[0-9a-f]{7,40}\] |HEAD (?:detached|is now) at ()\w)"
)


@dataclass(slots=True)
class Value:
    text: str
    at: Moment


@dataclass
class Workspace:
    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = (Setting, ToolUse)

    settings: dict[str, Value] = field(default_factory=dict)
    skills: dict[str, Moment] = field(default_factory=dict)
    reported_branch: str = ""  # some hosts go on reporting the branch that the session started on

    def see(self, event: Setting | ToolUse, context: Context) -> None:
        if isinstance(event, ToolUse):
            if event.has_ended and event.result:
                self._follow_git(event, event.result.text, context)
        elif event.name == "skill":
            name = context.redact.keep(event.value, 60)
            self.skills.pop(name, None)
            self.skills[name] = Moment.now(event.line, context.session)
            keep_latest(self.skills, _MOST_SKILLS)
        elif event.name == "branch":
            branch = context.redact.keep(event.value, 300)
            if branch != self.reported_branch:
                self.reported_branch = branch
                self._set("branch", branch, event.line, context)
        elif event.name in _WORTH:
            self._set(event.name, event.value, event.line, context)

    def _set(self, name: str, text: str, line: int, context: Context) -> None:
        self.settings[name] = Value(context.redact.keep(text, 300), Moment.now(line, context.session))

    def _follow_git(self, use: ToolUse, output: str, context: Context) -> None:
        steps = [step for step in use.steps if step.command.program in ("git", "gh")]
        if not steps:
            return
        here = [step for step in steps if _is_here(step, context)]
        for step in here:
            if (branch := _branch_after(step, output if len(steps) == 1 else "")) is not None:
                self._set("branch", branch, use.call.line, context)
        # What git printed last is the best evidence, unless a quiet checkout came after it.
        talkers = [
            step for step in here if git_call(step.command).action in _NAMES_BRANCH or "checkout" in step.command.words
        ]
        is_quiet = talkers and (talkers[-1].command.hides_errors or {"-q", "--quiet"} & set(talkers[-1].command.words))
        if talkers and len(here) == len(steps) and not is_quiet:
            found = list(re.finditer(_BRANCH_IN_OUTPUT, output[:20_000]))
            if found and not (found[-1][0].startswith("HEAD is now") and any("reset" in s.command.words for s in here)):
                self._set("branch", found[-1][found[-1].lastindex or 0], use.call.line, context)

    def facts(self, context: Context) -> Iterable[Fact]:
        for name, value in self.settings.items():
            if value.text:
                is_path = name in ("worktree", "plan file")
                text = relative(join("", value.text), *roots_of(context)) or value.text if is_path else value.text
                worth = _WORTH[name] * (fade(value.at.age(context.session), 16) if name == "plan file" else 1)
                yield Fact("workspace", name, "system", value.at.line, text, worth, label=name)
        for name, at in self.skills.items():
            worth = 0.08 * fade(at.age(context.session), 6)
            yield Fact("workspace", f"skill {name}", "system", at.line, name, worth, label="skill used")
        yield from _jobs(context)


def _is_here(step: Step, context: Context) -> bool:
    """Whether it acts on the session's own repository, as far as folders tell."""
    folder, home = join(step.command.folder, git_call(step.command).folder), join("", context.session.cwd)
    is_near = is_within(folder, home) or is_within(home, folder)
    return is_near and "worktree" not in relative(folder, home) * (folder != home) and not step.command.elsewhere


def _branch_after(step: Step, output: str) -> str | None:
    """None if the command leaves the branch as it is, and empty if it leaves it unknown."""
    if step.status == "failed":
        return None
    action, words, _ = git_call(step.command)
    name = None
    if step.command.words[1:3] == ["pr", "checkout"] or (
        step.command.words[1:3] == ["pr", "merge"] and {"-d", "--delete-branch"} & set(step.command.words)
    ):
        name = ""
    elif action in ("checkout", "switch") and "--" not in words:
        name = _checked_out(words)
    elif action == "branch" and words[:1] in (["-m"], ["-M"]):
        name = words[1] if len(words) == 2 else None
    elif (action, words) in (("branch", ["--show-current"]), ("rev-parse", ["--abbrev-ref", "HEAD"])):
        lines = output.split()
        return lines[0] if len(lines) == 1 and step.status == "ok" and lines[0] != "HEAD" else None
    if name is None or re.search(r"(?m)^(?:error|fatal): |^Updated \d+ paths? from", output[:2000]):
        return None
    return "" if step.status == "doubtful" or "$" in name else name


def _checked_out(words: list[str]) -> str | None:
    if created := option_values(words, ("-b", "-B", "-c", "-C", "--create", "--orphan")):
        return created[0]
    if "-" in words or "--detach" in words:
        return ""
    names = operands(words)
    if len(names) != 1 or {"--ours", "--theirs", "-p"} & set(words) or re.search(r"\.[a-zA-Z]{1,5}$|[./]$", names[0]):
        return None
    if "-t" in words or "--track" in words:
        return names[0].partition("/")[2]
    is_commit = re.search(r"^(?:[0-9a-f]{7,40}$|v?\d+\.\d|origin/|upstream/|tags/)|HEAD|[~^]", names[0])
    return "" if is_commit else names[0]


def _jobs(context: Context) -> Iterator[Fact]:
    running = [use for use in context.unfinished if use.result and use.result.outcome == "running"]
    for use in running[-_MOST_JOBS:]:
        call, job = use.call, context.redact.keep(use.result.job if use.result else "", 40)
        commands = [step.command for step in use.steps if not step.command.piped]
        main = [" ".join(c.typed) for c in commands if c.program not in ("cd", "sleep", "echo", "set", "source")]
        if text := context.redact.keep(call.delegates or "; ".join(main), 70):
            worth = 0.25 * fade(context.session.step - use.step, 60)
            label = "subagent running" if call.delegates else "in background"
            yield Fact(
                "workspace", f"job {job} {text}", "tool", call.line, text, worth, label=label, aside=job and f"id {job}"
            )
