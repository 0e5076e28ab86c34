"""`install` and `uninstall` for one host."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from compactor.core.errors import CompactorError
from compactor.hook.expiring import delete_texts_of
from compactor.install.commands import mentions_hook
from compactor.install.files import HostFile
from compactor.install.judge import judge_for
from compactor.install.programs import too_old, version_of
from compactor.install.protocol import WORKTREE, HookLocation, Setup
from compactor.install.receipts import Receipt, read_receipt, write_receipt
from compactor.judge.chosen import choose_judge, drop_choice

Status = Literal["installed", "updated", "unchanged", "removed", "absent", "failed"]


@dataclass(frozen=True)
class Change:
    """What was done, or would be. Its fields are those of `--format json`."""

    host: str
    scope: str
    path: str
    status: Status
    diff: str = ""
    next_step: str = ""
    error: str = ""


def install(host: str, setup: Setup, scope: str, root: Path, dry_run: bool, judge: str | None = None) -> Change:
    """With no `judge`, an earlier choice stands."""
    locations = setup.hook_locations(root)
    location = locations[scope]
    try:
        chosen = None if judge is None else judge_for(judge, host, setup.PROGRAM)
        if refusal := too_old(setup.PROGRAM, version_of(setup.PROGRAM)):
            raise CompactorError(f"{host}: {refusal}")
        file = HostFile.read(location.path)
        is_update = bool(file.text and location.commands(file.text))
        earlier = read_receipt(file.path)
        receipt = earlier if is_update else Receipt([str(f) for f in file.path.parents if not f.exists()])
        text = location.with_hook(file.text, receipt)
        if text != file.text and not dry_run:
            file.write(text)
            write_receipt(file.path, receipt)
        if scope == "project" and WORKTREE in locations and not dry_run:
            with suppress(OSError):  # `doctor` says that it is missing
                locations[WORKTREE].path.parent.mkdir(exist_ok=True)
        if judge is not None and not dry_run:
            choose_judge(host, root if scope == "project" else None, chosen)
    except CompactorError as error:
        return Change(host, scope, str(location.path), "failed", error=str(error))
    if text == file.text:
        return Change(host, scope, str(file.path), "unchanged")
    status: Status = "updated" if is_update else "installed"
    return Change(host, scope, str(file.path), status, file.diff(text), setup.PROGRAM.next_step)


def uninstall(host: str, setup: Setup, scope: str, root: Path, dry_run: bool) -> Change:
    locations = setup.hook_locations(root)
    change = _remove(host, locations[scope], scope, root, dry_run)
    if scope == "project" and WORKTREE in locations:
        former = _remove(host, locations[WORKTREE], scope, root, dry_run)
        if not dry_run:
            _remove_if_empty([locations[WORKTREE].path.parent])
        return former if change.status == "absent" and former.status != "absent" else change
    return change


def _remove(host: str, location: HookLocation, scope: str, root: Path, dry_run: bool) -> Change:
    try:
        file, receipt = HostFile.read(location.path), read_receipt(location.path)
        text = file.text and location.without_hook(file.text, receipt)
        if text != file.text and not dry_run:
            file.write(text)
            _remove_if_empty([folder for folder in file.path.parents if str(folder) in receipt.made_folders])
            write_receipt(file.path, Receipt())
            delete_texts_of(host)
        if not dry_run:
            drop_choice(host, root if scope == "project" else None)
        if text and mentions_hook(text, host):
            raise CompactorError(f"{file.path}: an entry that you have edited still runs the hook; remove it by hand")
    except CompactorError as error:
        return Change(host, scope, str(location.path), "failed", error=str(error))
    return Change(host, scope, str(file.path), "absent" if text == file.text else "removed", file.diff(text))


def _remove_if_empty(folders: list[Path]) -> None:
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()
