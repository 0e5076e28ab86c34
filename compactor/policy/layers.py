"""A policy's file and those that it extends, each a layer over the one before."""

import os
from pathlib import Path
from typing import NamedTuple

from compactor.core.errors import nearest
from compactor.policy.files import LARGEST_FILE, built_in, named_file, project_of, read_toml
from compactor.policy.merge import Data, merge
from compactor.policy.models import Policy
from compactor.system.checked_files import file_error, read_bounded, validated
from compactor.system.folders import inside

_LONGEST_CHAIN = 10
_MOST_FILES = 20


class Layer(NamedTuple):
    """What one file says."""

    data: Data
    path: Path
    project: Path | None


def read_layer(path: Path, project: Path | None) -> Layer:
    project = project or project_of(path)
    return Layer(read_toml(inside(project, path.absolute()) if project else path), path, project)


def parents_of(top: Layer) -> dict[str, Layer]:
    """All that it extends, however indirectly, by their real paths."""
    layers: dict[str, Layer] = {}
    _add_parents(top, layers, (os.path.realpath(top.path),))
    return layers


def _add_parents(child: Layer, layers: dict[str, Layer], chain: tuple[str, ...]) -> None:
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
        layer = read_layer(file, project)
        _add_parents(layer, layers, (*chain, real))
        layers[real] = layer


def _parent_file(parent: str, child: Layer) -> tuple[Path, Path | None]:
    """With the project that it is confined to."""
    known = built_in()
    if parent in known:
        return known[parent], None
    if not parent.endswith(".toml"):
        cause = f"{parent!r} is no built-in policy or .toml file; {nearest(parent, list(known))}"
        raise file_error(child.path, "extends", cause)
    return named_file(child.path, "extends", parent, child.project), child.project


def combine(layers: list[Layer]) -> Policy:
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
