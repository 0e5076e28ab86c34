"""Parting a human's words from what hosts and tools add to a user-role message."""

import re
from collections.abc import Iterator

from compactor.events import Aside, Channel, Event, Injected, UserText
from compactor.marker import split_snapshot

# Wrappers have compound names, such as system-reminder and ide_selection. People rarely open a line with one.
_WRAPPER = re.compile(
    r"(?:^[ \t]*|(?<=>)|(?=<pasted_content|<system-reminder))<([a-z]+(?:[-_][a-z]+)+)(?: [^<>\n]{0,200})?>",
    re.M,
)
_NOTICE = re.compile(r"\[(?:Request interrupted by user[^\]\n]*|Image:[^\]\n]*)\]")


def user_words(line: int, text: str, channel: Channel = "prompt", about: str = "", id: str = "") -> Iterator[Event]:
    """The events of a user-role message: its own words, if any are left, and the rest as asides."""
    text, held_snapshot = split_snapshot(text)
    if held_snapshot:
        yield Injected(line)
    own, wrapped = _unwrap(_NOTICE.sub("", text))
    for block in wrapped:
        yield Aside(line, block)
    if own or channel == "command":
        yield UserText(line, own, channel, about, id)


def _unwrap(text: str) -> tuple[str, list[str]]:
    own: list[str] = []
    wrapped: list[str] = []
    start = 0
    while opening := _WRAPPER.search(text, start):
        own.append(text[start : opening.start()])
        closing = text.find(f"</{opening[1]}", opening.end())
        end = len(text) if closing < 0 else closing
        wrapped.append(text[opening.end() : end])
        start = text.find(">", end) + 1 or len(text)
    own.append(text[start:])
    return "\n\n".join(part.strip() for part in own if part.strip()), wrapped
