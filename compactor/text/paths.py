"""Paths as a transcript names them. They may be another machine's, so the disk is never asked."""

import posixpath
import re
from functools import lru_cache

UNKNOWN = "$"  # a folder that depends on a variable

_DRIVE = re.compile(r"[A-Za-z]:(?:/|$)")
_TEMPORARY = ("/tmp/", "/var/tmp/", "/var/folders/", "/private/", "/dev/shm/")
# A `.txt` file is as often a build's input, like requirements.txt, so only the usual names of documents count.
_TEXT_DOCUMENTS = [f"{name}.txt" for name in "readme licence license authors changes changelog notes todo".split()]


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~", UNKNOWN)) or bool(_DRIVE.match(path))


@lru_cache(maxsize=128)
def join(folder: str, path: str) -> str:
    """With forward slashes, and without `.` or `..` where they can be resolved."""
    path = path.replace("\\", "/")
    if path.startswith(("$HOME/", "${HOME}/")):
        path = "~/" + path.partition("/")[2]
    if not is_absolute(path) and folder:
        path = folder.replace("\\", "/") + "/" + path
    if _DRIVE.match(path):
        path = path[0].upper() + path[1:]
    elif _DRIVE.match(folder) and path[:3].lower() == f"/{folder[0].lower()}/":  # as Git Bash spells it
        path = f"{folder[0].upper()}:{path[2:]}"
    path = posixpath.normpath(path)
    return "" if path == "." else path


def is_relative(path: str) -> bool:
    """Whether it stays under the folder that it is taken from, on any system."""
    return bool(path) and not re.match(r"[/\\~]|[A-Za-z]:[/\\]", path) and ".." not in re.split(r"[/\\]", path)


def is_within(path: str, folder: str) -> bool:
    if not folder:
        return not is_absolute(path) and not path.startswith("../")
    head, rest = path[: len(folder)], path[len(folder) :]
    is_head = head == folder or (head.lower() == folder.lower() and _ignores_case(folder))
    return is_head and (not rest or rest.startswith("/") or folder.endswith("/"))


def is_same(one: str, other: str) -> bool:
    one, other = join("", one), join("", other)
    return len(one) == len(other) and is_within(one, other)


def _ignores_case(path: str) -> bool:
    """Windows does, on a drive or a share."""
    return bool(_DRIVE.match(path)) or path.startswith("//")


def relative(path: str, *roots: str) -> str:
    """Relative to the first root that holds it, else as it is."""
    for root in roots:
        if root and is_within(path, root):
            return path[len(root) :].lstrip("/")
    return path


def is_temporary(path: str) -> bool:
    return (path + "/").startswith(_TEMPORARY) or "/appdata/local/temp/" in path.lower()


def is_documentation(path: str) -> bool:
    name = base_name(path).lower()
    return name.endswith((".md", ".rst", ".adoc")) or name in _TEXT_DOCUMENTS


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]
