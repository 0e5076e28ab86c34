"""Finding a policy, and merging it with those that it extends."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from compactor.disk import read_text
from compactor.errors import CompactorError, nearest
from compactor.places import PROJECT_FOLDER, config_folder, inside
from compactor.policy.models import Policy

DEFAULT = "coding"
PROJECT_POLICY = f"{PROJECT_FOLDER}/policy.toml"


def built_in() -> dict[str, Path]:
    """A wheel has them inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    folder = package / "policies" if (package / "policies").is_dir() else package.parent / "policies"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find_policy(choice: str | None, root: Path) -> Policy:
    """The caller's choice, else the project's policy, else the user's, else the default."""
    if choice:
        return load_policy(choice)
    if os.path.lexists(root / PROJECT_POLICY):
        policy = _load(inside(root, PROJECT_POLICY), PROJECT_POLICY, root)
        policy._from_project = True
        return policy
    own = config_folder() / "policy.toml"
    return load_policy(own if own.exists() else DEFAULT)


def load_policy(choice: str | os.PathLike[str]) -> Policy:
    return _load(_locate(os.fspath(choice), Path(), "policy"), os.fspath(choice), None)


def _load(path: Path, name: str, confined_to: Path | None) -> Policy:
    try:
        policy = Policy.model_validate(_merged(path, confined_to, ()))
    except ValidationError as error:
        first = error.errors()[0]
        raise CompactorError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    policy._name = name
    return policy


def _locate(choice: str, folder: Path, asked_by: str) -> Path:
    known = built_in()
    if choice in known:
        return known[choice]
    if choice.endswith(".toml") or os.path.isfile(folder / choice):
        return folder / choice
    raise CompactorError(f"{asked_by} {choice!r}: no such policy; {nearest(choice, list(known))}")


def _merged(path: Path, confined_to: Path | None, children: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in children:
        raise CompactorError(f"{path}: extends: the policies extend each other in a cycle")
    try:
        own = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise CompactorError(f"{path}: invalid TOML: {error}") from error
    merged = own
    if isinstance(parent := own.get("extends"), str):
        parent_path = _locate(parent, path.parent, f"{path}: extends")
        if confined_to and parent not in built_in():
            parent_path = inside(confined_to, parent_path)
        merged = _merge(_merged(parent_path, confined_to, (*children, path.resolve())), own)
    if not children and isinstance(merged.get("invariant"), list):
        merged["invariant"] = [entry for entry in merged["invariant"] if entry.get("enabled") is not False]
    return merged


def _merge(base: Any, own: Any) -> Any:
    """Tables merge by key, and lists of tables by id."""
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {key: _merge(base.get(key), value) for key, value in own.items()}
    if isinstance(base, list) and isinstance(own, list) and all(isinstance(e, dict) for e in base + own):
        return list(_merge({e.get("id"): e for e in base}, {e.get("id"): e for e in own}).values())
    return own
