"""How a path is shown, and how much a file in that place matters."""

from functools import lru_cache

from compactor.gather.context import Context
from compactor.text.paths import base_name, is_absolute, is_temporary, is_within, join, parent, relative

_LONG_PATH = 32
_MADE_BY_TOOLS = frozenset(
    """.git node_modules __pycache__ .venv venv .pytest_cache .mypy_cache .ruff_cache .next .nuxt .turbo .cache .gradle
    DerivedData .DS_Store""".split()
)
_SCRATCH_FOLDERS = frozenset("tmp temp .tmp scratch scratchpad dist target coverage".split())
_SCRATCH_ENDINGS = (".log", ".tmp", ".bak", ".orig", ".rej", ".out", ".pid", ".swp", ".new", "~")
_SCRATCH_STARTS = ("tmp_", "tmp-", "tmp.", "temp_", "temp-", "scratch", "_tmp", ".tmp")


def roots_of(context: Context) -> tuple[str, ...]:
    """Where the project is. The session may have seen it at another place than the caller does."""
    return _roots(context.root, context.session.start_folder)


@lru_cache(maxsize=1)
def _roots(root: str, start: str) -> tuple[str, ...]:
    root, start = join("", root), join("", start)
    return (root,) if root and start and is_within(root, start) else (root, start)


def is_outside(path: str) -> bool:
    return is_absolute(path) or path.startswith("../")


def is_made_by_tools(path: str) -> bool:
    return not _MADE_BY_TOOLS.isdisjoint(path.split("/"))


def is_scratch(path: str) -> bool:
    """`path` is relative if it is in the project, which may itself be in a temporary folder."""
    name = base_name(path).lower()
    if is_temporary(path) or name.endswith(_SCRATCH_ENDINGS) or name.startswith(_SCRATCH_STARTS):
        return True
    return not _SCRATCH_FOLDERS.isdisjoint(path.split("/")) or (is_outside(path) and "/plans/" in path)


def shortened(path: str) -> str:
    parts = path.split("/")
    return "…/" + "/".join(parts[-2:]) if len(path) > _LONG_PATH and len(parts) > 3 else ""


def former_name(old: str, new: str, roots: tuple[str, ...]) -> str:
    name = relative(old, parent(new), *roots)
    return shortened(name) or name
