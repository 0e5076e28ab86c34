"""Starting a ledger, marking an item, and checking one."""

import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from compactor.core.errors import CompactorError, nearest
from compactor.project.ledger.history import Init, Ledger, Mark, Progress, Receipt, append, read_ledger
from compactor.project.paths import Portable
from compactor.system import git
from compactor.system.folders import inside
from compactor.text.redact import Redactor
from compactor.text.strings import cut, one_line
from compactor.worktree.digests import Digests

_LONGEST_ID = 200
_LONGEST_TEXT = 1000


class Recorder:
    """Records the steps of one plan. Paths are as typed in the working directory."""

    def __init__(self, root: Path, plan: str, redact: Redactor) -> None:
        self.root, self.plan = root, plan
        self._portable = Portable(root, redact)

    def init(self, items: Sequence[str], inputs: Sequence[Path]) -> Ledger:
        """Start the ledger, or add to it the items and inputs that it lacks."""
        for item in items:
            if not 0 < len(item) <= _LONGEST_ID or item != one_line(self._portable.redact(item)):
                raise CompactorError(f"an item's id is one line of 1 to {_LONGEST_ID} characters, with no secret")
        paths = self._relative(inputs)
        _require_existing(inputs)

        def additions(ledger: Ledger) -> Init | None:
            new_items, new_inputs = _without(items, ledger.items), _without(paths, ledger.inputs)
            return Init(action="init", items=new_items, inputs=new_inputs) if new_items or new_inputs else None

        return append(self.root, self.plan, additions)

    def ledger_with(self, item: str) -> Ledger:
        ledger = read_ledger(self.root, self.plan)
        if item not in ledger.items:
            raise CompactorError(f"plan {self.plan}: no item {item!r}; {nearest(item, ledger.items)}")
        return ledger

    def mark(
        self, item: str, status: Progress, evidence: str, artifacts: Sequence[Path], values: dict[str, str]
    ) -> Ledger:
        self.ledger_with(item)
        evidence, paths = self.text(evidence), self._relative(artifacts)
        if status == "done" and not evidence:
            raise CompactorError(f"item {item}: done needs --evidence; `ledger check` verifies by running a command")
        if status == "done":
            _require_existing(artifacts)
        if any(len(key) + len(value) > _LONGEST_TEXT for key, value in values.items()):
            raise CompactorError(f"--set takes up to {_LONGEST_TEXT} characters; put more in an artifact")
        kept = {key: self._portable(value) for key, value in self._portable.redact.values(values).items()}

        def step(ledger: Ledger) -> Mark:
            hashes = self.hashes([*ledger.artifacts_of(item), *paths])
            inputs = self.hashes(ledger.inputs if status == "done" else [])
            return Mark(action=status, item=item, evidence=evidence, values=kept, artifacts=hashes, inputs=inputs)

        return append(self.root, self.plan, step)

    def check(self, item: str, artifacts: Sequence[Path], command: Sequence[str], output: BinaryIO) -> Ledger:
        """Run the command, without holding the lock. It rests on the inputs before it and the artifacts after it."""
        before = self.ledger_with(item)
        paths, inputs, revision = self._relative(artifacts), self.hashes(before.inputs), git.head(self.root)
        exit_status, digest = _run(command, output)
        if exit_status == 0:
            _require_existing(artifacts)

        def receipt(ledger: Ledger) -> Receipt:
            return Receipt(
                action="check",
                item=item,
                command=self.command(command),
                exit_status=exit_status,
                output_sha256=digest,
                revision=revision,
                artifacts=self.hashes([*ledger.artifacts_of(item), *paths]),
                inputs=inputs,
            )

        return append(self.root, self.plan, receipt)

    def command(self, words: Sequence[str]) -> str:
        return self.text(shlex.join(map(self._portable.redact, words)))

    def text(self, text: str) -> str:
        """As it may be committed."""
        return cut(one_line(self._portable(text)), _LONGEST_TEXT)

    def _relative(self, paths: Sequence[Path]) -> list[str]:
        root = self.root.resolve()
        names = [inside(root, path.absolute()).relative_to(root).as_posix() for path in paths]
        for name in names:
            if (shown := self._portable.redact(name)) != name:
                raise CompactorError(f"{shown}: a path with a secret or an unprintable name is not recorded")
        return names

    def hashes(self, paths: Sequence[str]) -> dict[str, str]:
        digests = Digests(self.root)
        return {path: digests(path) for path in paths}


def _require_existing(paths: Sequence[Path]) -> None:
    """A mistyped path would never change, and so would never make its item stale."""
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise CompactorError(f"{path}: no such file or folder; nothing was recorded")


def _without(wanted: Sequence[str], present: Sequence[str]) -> list[str]:
    known = set(present)
    return [entry for entry in dict.fromkeys(wanted) if entry not in known]


def _run(command: Sequence[str], output: BinaryIO) -> tuple[int, str]:
    """The exit status and a digest of the output, which is passed on as it comes."""
    digest = sha256()
    try:
        words = [shutil.which(command[0]) or command[0], *command[1:]]  # Windows finds npm.cmd only by its full name
        process = subprocess.Popen(words, bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        hint = "; it runs without a shell, so give its words apart, or use sh -c" if " " in command[0] else ""
        raise CompactorError(f"{command[0]!r}: cannot run: {error.strerror}{hint}") from error
    with process:
        while process.stdout and (chunk := process.stdout.read(65536)):
            digest.update(chunk)
            pass_on(chunk, output)
    return process.returncode, digest.hexdigest()


def pass_on(chunk: bytes, output: BinaryIO) -> None:
    with suppress(OSError):  # `| head`, or a log on a full disk, must not cost the receipt
        output.write(chunk)
        output.flush()
