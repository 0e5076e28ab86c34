"""How a path is shown, and how much a file in that place matters."""

from functools import lru_cache

from compactor.core.tables import load_table
from compactor.gather.context import Context
from compactor.text.paths import base_name, is_absolute, is_temporary, is_within, join, parent, relative

_LONG_PATH = 32


def roots_of(context: Context) -> tuple[str, ...]:
    """Where the project is. The session may have seen it at another place than the caller does."""
    root, start = join("", context.root), join("", context.session.start_folder)
    return (root,) if root and start and is_within(root, start) else (root, start)


def is_outside(path: str) -> bool:
    return is_absolute(path) or path.startswith("../")


@lru_cache(maxsize=128)  # a session keeps coming back to the same files
def is_made_by_tools(path: str) -> bool:
    return not set(path.split("/")).isdisjoint(load_table("folders")["made_by_tools"])


@lru_cache(maxsize=128)
def is_scratch(path: str) -> bool:
    """`path` is relative if it is in the project, which may itself be in a temporary folder."""
    name, table = base_name(path).lower(), load_table("folders")
    if name.startswith(tuple(table["scratch_prefixes"])) or name.endswith(tuple(table["scratch_suffixes"])):
        return True
    in_scratch_folder = any(folder in table["scratch_folders"] for folder in path.split("/"))
    return in_scratch_folder or is_temporary(path) or (is_outside(path) and _is_agents_own(path))


def _is_agents_own(path: str) -> bool:
    """A plan or a memory, which the host keeps and shows again itself."""
    return "/plans/" in path or ("/projects/" in path and "/memory/" in path)


def shortened(path: str) -> str:
    parts = path.split("/")
    return "…/" + "/".join(parts[-2:]) if len(path) > _LONG_PATH and len(parts) > 3 else ""


def former_name(old: str, new: str, roots: tuple[str, ...]) -> str:
    name = relative(old, parent(new), *roots)
    return shortened(name) or name
