"""Where and how the agent works."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from compactor.core.bounded import keep_latest
from compactor.core.events import Setting
from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade
from compactor.gather.files.display import roots_of
from compactor.gather.records import Value
from compactor.shell.branches import branch_after
from compactor.text.paths import join, relative

_MOST_SKILLS = 5
_WORTH = {"branch": 0.15, "worktree": 0.25, "mode": 0.35, "plan file": 0.2}


class Workspace(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = (Setting, ToolUse)

    settings: dict[str, Value] = {}
    skills: dict[str, SessionTime] = {}
    reported_branch: str = ""  # some hosts go on reporting the branch that the session started on

    def see(self, event: Setting | ToolUse, context: Context) -> None:
        if isinstance(event, ToolUse):
            self._follow_git(event, context)
        elif event.name == "skill":
            name = context.redact.keep(event.value, 60)
            self.skills.pop(name, None)
            self.skills[name] = SessionTime.now(event.line, context.session)
            keep_latest(self.skills, _MOST_SKILLS)
        elif event.name == "branch":
            branch = context.redact.keep(event.value, 300)
            if branch != self.reported_branch:
                self.reported_branch = branch
                self._set("branch", branch, event.line, context)
        elif event.name in _WORTH:
            self._set(event.name, event.value, event.line, context)

    def _set(self, name: str, text: str, line: int, context: Context) -> None:
        self.settings[name] = Value(context.redact.keep(text, 300), SessionTime.now(line, context.session))

    def _follow_git(self, use: ToolUse, context: Context) -> None:
        if ("git" in use.call.command or "gh " in use.call.command) and use.has_ended and use.result:
            branch = branch_after(use.steps, use.result.text, join("", context.session.cwd) or use.call.cwd)
            if branch is not None:
                self._set("branch", branch, use.call.line, context)

    def facts(self, context: Context) -> Iterable[Fact]:
        yield from (_setting_fact(name, value, context) for name, value in self.settings.items() if value.text)
        for name, at in self.skills.items():
            worth = 0.08 * fade(at.age(context.session), 6)
            yield Fact(
                "workspace",
                f"skill {name}",
                "system",
                at.line,
                name,
                worth,
                label="skill used",
                minor="a skill that was used",
            )


def _setting_fact(name: str, value: Value, context: Context) -> Fact:
    text, worth = value.text, _WORTH[name]
    if name in ("worktree", "plan file"):
        text = relative(join("", text), *roots_of(context)) or text
    if name == "plan file":
        worth *= fade(value.at.age(context.session), 16)
    if name == "branch" and text in ("main", "master"):
        worth *= 0.5
    return Fact("workspace", name, "system", value.at.line, text, worth, label=name)
