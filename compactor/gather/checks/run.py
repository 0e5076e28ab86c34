"""Redacting a run before it is kept."""

from msgspec.structs import replace

from compactor.gather.records import Run
from compactor.text.paths import relative
from compactor.text.redact import MASK, Redactor
from compactor.text.strings import cut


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
