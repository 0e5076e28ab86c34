"""Paths as they are committed: relative to the project, with forward slashes."""

import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from compactor.text.paths import is_relative
from compactor.text.redact import Redactor

_START = r"(?:(?<![\w.~/\\*)}\]-])|(?<=file://)|(?<= -[A-Za-z]))"


def inside_project(path: str) -> str:
    if not is_relative(path):
        raise ValueError(f"{path!r} leads outside the project")
    return path


ProjectPath = Annotated[str, AfterValidator(inside_project)]


class Portable:
    """Makes text fit to commit: no secret, and neither the project's root nor the home folder.

    Any other path stays whole, since a rule may be about just that path.
    """

    def __init__(self, root: Path, redact: Redactor) -> None:
        self.redact = redact
        # After `host:`, a relative path would mean another folder.
        self._folders = [(str(root), rf"(?<!\w:){_START}", "", "."), (os.path.expanduser("~"), _START, "~/", "~")]

    def __call__(self, text: str) -> str:
        text = self.redact(text)
        for folder, start, before_a_name, alone in self._folders:
            if len(Path(folder).parts) > 1:
                pattern = start + r"[/\\]".join(map(re.escape, re.split(r"[/\\]", folder)))
                text = re.sub(rf"{pattern}[/\\](?=[\w.])", before_a_name, text)
                text = re.sub(rf"{pattern}(?![\w-]|\.\w)", alone, text)
        return text
