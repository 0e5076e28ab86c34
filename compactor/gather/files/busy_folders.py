"""Finding the folders in which so many files changed that the folder says more than their names."""

from collections import defaultdict
from collections.abc import Iterable

from compactor.text.paths import is_within, parent

BUSY_FILES = 60  # so many changed files make a folder busy
_FOLDER_WEIGHT = 12  # a few busy folders make their parent busy


def busy_folders(paths: Iterable[str], root: str) -> dict[str, list[str]]:
    """Each busy folder with its paths. The root and its parents never take in what their subfolders hold."""
    levels: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    weights: dict[str, int] = defaultdict(int)
    for path in paths:
        levels[_depth(parent(path))][parent(path)].append(path)
        weights[parent(path)] += 1
    found: dict[str, list[str]] = {}
    inner: dict[str, list[str]] = defaultdict(list)  # the busy folders below a folder
    for depth in range(max(levels, default=0), -1, -1):
        for folder, members in levels[depth].items():
            if weights[folder] >= BUSY_FILES:
                found[folder] = members + [path for below in inner[folder] for path in found.pop(below)]
                members, weights[folder], inner[folder] = [], _FOLDER_WEIGHT, [folder]
            if (above := parent(folder)) and not is_within(root, above):
                levels[depth - 1][above] += members
                weights[above] += weights[folder]
                inner[above] += inner[folder]
    return found


def _depth(folder: str) -> int:
    return folder.count("/")
