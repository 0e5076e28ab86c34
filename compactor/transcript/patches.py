"""The files that an `apply_patch` text changes."""

import re

from compactor.core.events import FileTouch
from compactor.text.definitions import defined_names

_HEADER = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$", re.M)


def patch_touches(line: int, patch: str) -> list[FileTouch]:
    touches: list[FileTouch] = []
    parts = _HEADER.split(patch)
    for action, named, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path, names = named.strip(), added_names(body)
        if action == "Add File":
            touches.append(FileTouch(line, path, "created", names=names))
        elif action == "Update File":
            touches.append(FileTouch(line, path, "modified", names=names))
        elif action == "Delete File":
            touches.append(FileTouch(line, path, "deleted"))
        elif touches:
            touches[-1] = FileTouch(line, path, "renamed", touches[-1].path, names)
    return touches


def added_names(diff: str) -> list[str]:
    """The names that a diff's added lines define."""
    return defined_names("\n".join(row[1:] for row in diff.splitlines() if row.startswith("+")))
