"""Finding the policy that is meant, and loading it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import NoneType
from typing import Any

from compactor.core.arguments import check_type, checked_path
from compactor.core.errors import CompactorError, nearest
from compactor.policy.files import LARGEST_FILE, built_in, shallow
from compactor.policy.layers import Layer, combine, parents_of, read_layer
from compactor.policy.merge import ENTRY_LISTS
from compactor.policy.models import Origin, Policy
from compactor.system.checked_files import file_error, read_bounded
from compactor.system.folders import PROJECT_FOLDER, config_folder
from compactor.text.strings import cut, one_line, printable

DEFAULT = "coding"
PROJECT_POLICY = f"{PROJECT_FOLDER}/policy.toml"

_GIVEN = "policy"  # the name of one that is given as a dict

PolicyChoice = str | os.PathLike[str] | Mapping[str, Any]


def user_policy() -> Path:
    return config_folder() / "policy.toml"


def default_choice(root: Path) -> str:
    """The project's policy, else the user's, else the default."""
    if os.path.lexists(root / PROJECT_POLICY):
        return str(root / PROJECT_POLICY)
    return str(user_policy()) if os.path.lexists(user_policy()) else DEFAULT


def find_policy(choice: str | None, root: Path) -> Policy:
    return load_policy(choice or default_choice(root))


def load_policy(choice: PolicyChoice) -> Policy:
    """A built-in policy's name, a path, or a dict with a file's keys, whose paths start at the working directory."""
    if isinstance(choice, Mapping):
        name, top = _GIVEN, Layer(shallow(dict(choice), Path(_GIVEN)), Path(_GIVEN), None)
    else:
        name, top = _named(os.fspath(choice))
    parents = parents_of(top)
    policy = combine([*parents.values(), top])
    in_force = {key: [entry for entry in getattr(policy, key) if entry.enabled] for key in ENTRY_LISTS}
    bases = tuple(base for base, path in built_in().items() if os.path.realpath(path) in parents)
    origin = Origin(cut(one_line(printable(name)), 200), top.path, top.project, bases)
    return policy.model_copy(update=in_force).with_origin(origin)


def given_policy(choice: Any, budget: Any) -> Policy:
    """From the library's arguments, which may be anything."""
    if not isinstance(choice, Mapping):
        choice = checked_path("policy", choice, "a built-in policy's name, a path or a dict")
    check_type("budget", budget, (int, str, NoneType), 'tokens such as 600, or bytes such as "2kb"')
    if isinstance(budget, str) and not re.fullmatch(r"\s*[-\d.]{1,9} ?\w{0,6}\s*", budget):
        raise CompactorError('budget: expected tokens such as 600, or bytes such as "2kb"')
    return load_policy(choice).with_budget(budget)


def may_be_stricter(choice: str) -> bool:
    """Whether a policy that has failed may mask more than the default does, or keep snapshots for less time."""
    path = built_in().get(choice, Path(choice))
    only_default = rf"""[\s"'=]*(?:{DEFAULT}["']|\[\W*{DEFAULT}["'][\s,]*\])"""
    try:
        return bool(re.search(rf"redact|retention|extends(?!{only_default})", read_bounded(path, LARGEST_FILE)))
    except CompactorError:
        return os.path.lexists(path)


def _named(name: str) -> tuple[str, Layer]:
    """A file under `.compactor` is the project's, however it was chosen."""
    known = built_in()
    if name in known:
        return name, read_layer(known[name], None)
    if not name.endswith(".toml") and not os.path.exists(name):
        raise file_error(f"policy {name!r}", "", f"no such policy; {nearest(name, list(known))}")
    layer = read_layer(Path(name), None)
    return Path(os.path.relpath(name, layer.project)).as_posix() if layer.project else name, layer
