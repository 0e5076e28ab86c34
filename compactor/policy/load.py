"""Finding a policy, and reading it with those that it extends."""

import os
import re
from pathlib import Path

from compactor.core.errors import CompactorError, nearest
from compactor.policy.files import LARGEST_FILE, built_in, named_file, project_of, read_toml
from compactor.policy.merge import ENTRY_LISTS, Data, merge
from compactor.policy.models import Origin, Policy
from compactor.system.checked_files import file_error, read_bounded, validated
from compactor.system.folders import PROJECT_FOLDER, config_folder, inside
from compactor.text.strings import cut, one_line, printable

DEFAULT = "coding"
PROJECT_POLICY = f"{PROJECT_FOLDER}/policy.toml"

_LONGEST_CHAIN = 10


def user_policy() -> Path:
    return config_folder() / "policy.toml"


def default_choice(root: Path) -> str:
    """The project's policy, else the user's, else the default."""
    if os.path.lexists(root / PROJECT_POLICY):
        return str(root / PROJECT_POLICY)
    return str(user_policy()) if os.path.lexists(user_policy()) else DEFAULT


def find_policy(choice: str | None, root: Path) -> Policy:
    return load_policy(choice or default_choice(root))


def load_policy(choice: str | os.PathLike[str]) -> Policy:
    """A built-in policy's name, or a path. A file under `.compactor` is the project's, however it was chosen."""
    name, known = os.fspath(choice), built_in()
    if name in known:
        path, project = known[name], None
    elif name.endswith(".toml") or os.path.exists(name):
        path, project = Path(name), project_of(Path(name))
    else:
        raise file_error(f"policy {name!r}", "", f"no such policy; {nearest(name, list(known))}")
    if project:
        name = Path(os.path.relpath(path, project)).as_posix()
    policy, _ = _read(path, project, ())
    in_force = {key: [entry for entry in getattr(policy, key) if entry.enabled] for key in ENTRY_LISTS}
    origin = policy.origin._replace(name=cut(one_line(printable(name)), 200))
    return policy.model_copy(update=in_force).with_origin(origin)


def may_be_stricter(choice: str) -> bool:
    """Whether a policy that has failed may mask more than the default does, or keep snapshots for less time."""
    path = built_in().get(choice, Path(choice))
    try:
        return bool(re.search(rf"redact|retention|extends(?!\W*{DEFAULT}['\"])", read_bounded(path, LARGEST_FILE)))
    except CompactorError:
        return os.path.lexists(path)


def _read(path: Path, project: Path | None, children: tuple[str, ...]) -> tuple[Policy, Data]:
    """Each file of a chain is validated in turn, so that an error names the file that holds it."""
    project = project or project_of(path)
    own = read_toml(inside(project, path.absolute()) if project else path)
    base = _inherited(own.get("extends"), path, project, (*children, os.path.realpath(path)))
    data = merge(base, _with_template(own, path, project), path)
    policy = validated(Policy, data, path)
    if path not in built_in().values():  # those are checked by their tests, and a hook need not pay for it
        from compactor.policy.consistency import check_consistency

        check_consistency(policy, path)
    return policy.with_origin(Origin("", path, project)), data


def _inherited(parent: object, path: Path, project: Path | None, chain: tuple[str, ...]) -> Data:
    known = built_in()
    if not isinstance(parent, str):
        return {}
    if parent in known:
        return _read(known[parent], None, chain)[1]
    if not parent.endswith(".toml"):
        raise file_error(
            path, "extends", f"{parent!r} is no built-in policy or .toml file; {nearest(parent, list(known))}"
        )
    file = named_file(path, "extends", parent, project)
    if os.path.realpath(file) in chain:
        names = " -> ".join(map(os.path.basename, [*chain, str(file)]))
        raise file_error(path, "extends", f"the policies extend each other in a cycle: {names}")
    if len(chain) >= _LONGEST_CHAIN:
        raise file_error(path, "extends", f"more than {_LONGEST_CHAIN} policies extend each other")
    return _read(file, project, chain)[1]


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
