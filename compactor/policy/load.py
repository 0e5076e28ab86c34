"""Finding a policy, and reading it with those that it extends."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

from compactor.core.arguments import check_type, checked_path
from compactor.core.errors import CompactorError, nearest
from compactor.policy.files import LARGEST_FILE, built_in, named_file, project_of, read_toml, shallow
from compactor.policy.merge import ENTRY_LISTS, Data, merge
from compactor.policy.models import Origin, Policy
from compactor.system.checked_files import file_error, read_bounded, validated
from compactor.system.folders import PROJECT_FOLDER, config_folder, inside
from compactor.text.strings import cut, one_line, printable

DEFAULT = "coding"
PROJECT_POLICY = f"{PROJECT_FOLDER}/policy.toml"

_LONGEST_CHAIN = 10
_MOST_FILES = 20
_GIVEN = "policy"  # the name of one that is given as a dict

PolicyChoice = str | os.PathLike[str] | Mapping[str, Any]


class _Layer(NamedTuple):
    """What one file says."""

    data: Data
    path: Path
    project: Path | None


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
        name, top = _GIVEN, _Layer(shallow(dict(choice), Path(_GIVEN)), Path(_GIVEN), None)
    else:
        name, top = _named(os.fspath(choice))
    if not top.data:
        raise file_error(
            top.path, "", f'the policy is empty, so it would keep nothing; start with extends = "{DEFAULT}"'
        )
    layers: dict[str, _Layer] = {}
    _add_parents(top, layers, (os.path.realpath(top.path),))
    policy = _laid_over([*layers.values(), top])
    in_force = {key: [entry for entry in getattr(policy, key) if entry.enabled] for key in ENTRY_LISTS}
    bases = tuple(base for base, path in built_in().items() if os.path.realpath(path) in layers) if layers else ()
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


def _named(name: str) -> tuple[str, _Layer]:
    """A file under `.compactor` is the project's, however it was chosen."""
    known = built_in()
    if name in known:
        return name, _read(known[name], None)
    if not name.endswith(".toml") and not os.path.exists(name):
        raise file_error(f"policy {name!r}", "", f"no such policy; {nearest(name, list(known))}")
    layer = _read(Path(name), None)
    return Path(os.path.relpath(name, layer.project)).as_posix() if layer.project else name, layer


def _read(path: Path, project: Path | None) -> _Layer:
    project = project or project_of(path)
    return _Layer(read_toml(inside(project, path.absolute()) if project else path), path, project)


def _add_parents(child: _Layer, layers: dict[str, _Layer], chain: tuple[str, ...]) -> None:
    """Each file comes once, after those that it extends, so a base that two parents share undoes neither's changes."""
    parents = child.data.get("extends")
    for parent in parents if isinstance(parents, list) else [parents]:
        if not isinstance(parent, str):
            continue  # validation names it
        file, project = _parent_file(parent, child)
        real = os.path.realpath(file)
        if real in chain:
            names = " -> ".join(map(os.path.basename, [*chain, str(file)]))
            raise file_error(child.path, "extends", f"the policies extend each other in a cycle: {names}")
        if real in layers:
            continue
        if len(chain) >= _LONGEST_CHAIN and parent not in built_in():
            raise file_error(child.path, "extends", f"more than {_LONGEST_CHAIN} policies extend each other")
        if len(layers) >= _MOST_FILES:
            raise file_error(child.path, "extends", f"more than {_MOST_FILES} policies are extended")
        layer = _read(file, project)
        _add_parents(layer, layers, (*chain, real))
        layers[real] = layer


def _parent_file(parent: str, child: _Layer) -> tuple[Path, Path | None]:
    """With the project that it is confined to."""
    known = built_in()
    if parent in known:
        return known[parent], None
    if not parent.endswith(".toml"):
        cause = f"{parent!r} is no built-in policy or .toml file; {nearest(parent, list(known))}"
        raise file_error(child.path, "extends", cause)
    return named_file(child.path, "extends", parent, child.project), child.project


def _laid_over(layers: list[_Layer]) -> Policy:
    """The result is validated after each file, so that an error names the file that holds it."""
    data: Data = {}
    for own, path, project in layers:
        data = merge(data, _with_template(own, path, project), path)
        policy = validated(Policy, data, path)
        if path not in built_in().values():  # those are checked by their tests, and a hook need not pay for it
            from compactor.policy.consistency import check_consistency

            check_consistency(policy, path)
    return policy


def _with_template(own: Data, path: Path, project: Path | None) -> Data:
    name = own.get("template_file")
    if not name or not isinstance(name, str):
        return own
    if "template" in own:
        raise file_error(path, "template_file", "set this or template, not both")
    file = named_file(path, "template_file", name, project)
    if file.suffix not in (".j2", ".jinja", ".jinja2"):  # or a project's policy could show the model its .env
        raise file_error(path, "template_file", f"{name!r}: expected a .j2 file")
    return own | {"template": read_bounded(file, LARGEST_FILE), "template_file": ""}
