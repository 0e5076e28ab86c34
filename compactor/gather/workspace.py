"""How the agent works: its mode, its plan file and its skills."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from compactor.core.bounded import keep_latest
from compactor.core.events import Setting
from compactor.core.facts import Fact
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade
from compactor.gather.files.display import roots_of
from compactor.gather.records import Value
from compactor.text.paths import join, relative

_MOST_SKILLS = 5
_WORTH = {"mode": 0.35, "plan file": 0.2}


class Workspace(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = (Setting,)

    settings: dict[str, Value] = {}
    skills: dict[str, SessionTime] = {}

    def see(self, event: Setting, context: Context) -> None:
        if event.name == "skill":
            name = context.redact.keep(event.value, 60)
            self.skills.pop(name, None)
            self.skills[name] = SessionTime.now(event.line, context.session)
            keep_latest(self.skills, _MOST_SKILLS)
        elif event.name in _WORTH:
            now = SessionTime.now(event.line, context.session)
            self.settings[event.name] = Value(context.redact.keep(event.value, 300), now)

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
    if name == "plan file":
        text = relative(join("", text), *roots_of(context)) or text
        worth *= fade(value.at.age(context.session), 16)
    return Fact("workspace", name, "system", value.at.line, text, worth, label=name)
