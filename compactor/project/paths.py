"""Paths as they are committed: relative to the project, with forward slashes."""

import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from compactor.text.paths import is_relative
from compactor.text.redact import Redactor

# A path is told from a route such as /api/users by its first folder.
_SYSTEM_FOLDERS = (
    "home Users root tmp var etc usr opt srv mnt media private Volumes Library Applications nix run bin "
    "workspace workspaces"
).split()
_START = r"(?:(?<![\w.~/\\*)}\]-])|(?<=file://)|(?<= -[A-Za-z]))"
_NAME = r"""[^\s/\\"'`<>|;,:()\[\]]+"""


def checked_path(path: str) -> str:
    if not is_relative(path):
        raise ValueError(f"{path!r} leads outside the project")
    return path


ProjectPath = Annotated[str, AfterValidator(checked_path)]


class Portable:
    """Makes text fit to commit: no secret, and no path of this machine."""

    def __init__(self, root: Path, redact: Redactor) -> None:
        self.redact = redact
        self._root = str(root)

    def __call__(self, text: str) -> str:
        text = self.redact(text)
        if len(Path(self._root).parts) > 1:
            root = _START + re.escape(self._root)
            text = re.sub(rf"{root}[/\\](?=[\w.])", "", text)
            text = re.sub(rf"{root}(?![\w-]|\.\w)", ".", text)
        return re.sub(rf"{_START}(/(?!/)|[A-Za-z]:[/\\]+|\\\\)({_NAME})((?:[/\\]+{_NAME})+)", _shortened, text)


def _shortened(path: re.Match[str]) -> str:
    start, top, rest = path.groups()
    if start == "/" and (top == "dev" or not (top in _SYSTEM_FOLDERS or os.path.isdir(f"/{top}"))):
        return path[0]
    parts = re.split(r"[/\\]+", rest)[1:]
    if top in ("home", "Users"):
        return "/".join(["~", *parts[1:]])
    return f"…/{parts[-1]}"
