"""A check as it was asked for."""

from msgspec import Struct
from msgspec.structs import replace

from compactor.gather.checks.tools import Sort
from compactor.text.paths import is_within, relative
from compactor.text.redact import MASK, Redactor
from compactor.text.strings import cut


class Run(Struct):
    name: str  # the tool's, or the script's
    sort: Sort
    language: str
    text: str  # the command, to show
    folder: str
    targets: list[str] = []  # the paths that it is limited to
    filters: list[str] = []  # whatever else limits it
    includes: list[str] = []  # what it takes in that is otherwise left out
    is_script: bool = False  # what it runs is known only from its output

    @property
    def is_of_git(self) -> bool:
        return self.sort in ("hook", "merge")

    @property
    def is_of_repository(self) -> bool:
        return self.is_of_git or self.sort == "ci"

    @property
    def key(self) -> str:
        return " ".join([self.name, self.folder, *self.targets, *self.filters, *self.includes])

    @property
    def places(self) -> list[str]:
        return self.targets or [self.folder]

    def reaches(self, place: str) -> bool:
        return any(place.startswith((f"{own}::", f"{own}[", f"{own}:")) or is_within(place, own) for own in self.places)


def redacted(run: Run, redact: Redactor) -> Run:
    text = redact.keep(run.text, 2000)

    def is_shown(word: str) -> bool:
        return MASK not in word and all(part in text for part in relative(word, run.folder).split("/"))

    def kept(words: list[str]) -> list[str]:
        # A word may be a secret only beside its option, so it must not outlive the redaction of the whole command.
        return [redact.keep(word, 300) if MASK not in text or is_shown(word) else "…" for word in words[:30]]

    name, folder = redact.keep(run.name, 100), redact.keep(run.folder, 300)
    run = replace(run, name=name, text=cut(text, 200), targets=kept(run.targets), filters=kept(run.filters))
    return replace(run, includes=kept(run.includes), folder=folder)
