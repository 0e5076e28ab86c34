"""The variables and settings that stop a host from running hooks. Each host's `setup` has a table of them."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compactor.install.host_data import setting


@dataclass(frozen=True)
class Variable:
    name: str
    blocking: Sequence[str] = ("1", "true", "yes", "on")

    def why_blocked(self) -> str:
        value = os.environ.get(self.name, "").strip()
        return f"{self.name}={value} switches the hook off; unset it" if value.lower() in self.blocking else ""


@dataclass(frozen=True)
class Setting:
    key: str  # with dots between its parts
    files: Sequence[Path]  # the last that has the key decides
    is_blocking: Callable[[Any], bool] = bool

    def why_blocked(self) -> str:
        value, path = setting(self.key, self.files)
        return f"{path}: {self.key} switches the hook off; change it" if path and self.is_blocking(value) else ""


def first_blocking(switches: Iterable[Variable | Setting]) -> str:
    return next(filter(None, (switch.why_blocked() for switch in switches)), "")
