"""Parting a human's words from what hosts and tools add to a user-role message."""

import re
from collections.abc import Iterator

from compactor.events import Aside, Channel, Compaction, Event, Injected, UserText
from compactor.marker import cut_snapshots, split_snapshot

# A tag that opens a line or follows another tag. Two are known to start in the middle of a line.
_TAG = re.compile(
    r"(?:^[ \t]{0,8}|(?<=>)|(?=<pasted_content|<system[-_]reminder))"
    r"<([a-zA-Z]{1,30}(?:[-_][a-zA-Z]{1,30}){0,5})(?: [^<>\n]{0,500})?>",
    re.M,
)
# The families of names that hosts use. Any other tag is a person's own, unless it is all that a block holds.
_HOST_TAG = re.compile(
    r"(?:system|ide|local|command|bash|hook|session|environment|pasted|teammate|subagent|attached|codex)_\w+"
    r"|\w+_(?:reminder|notification|hook|context|aborted)"
    r"|user_(?:instructions|shell_command|action|memory_input)|current_datetime|skill|reminder|INSTRUCTIONS"
)
_OWN_TAGS = ("user_query", "user_message", "user_request", "user_input")  # applications put the human inside these
_NOTICE = re.compile(r"\[(?:Request interrupted by user|Image:)[^\]\n]{0,500}\]")
_SUMMARY = re.compile(
    r"[\s#*\[]{0,9}(?:This session is being continued from a previous conversation"
    r"|Another language model started to solve this problem"
    r"|The conversation history before this point was compacted"
    r"|(?:Here is a s|S)ummary of (?:the |our )?(?:(?:previous|earlier|prior) conversation[^\n:]{0,20}"
    r"|conversation(?: so far| to date| earlier)?)(?::|[*\]]*\n)"
    r"|(?:Previous conversation|Conversation) summary[*\]]*[:\n]"
    r"|<(?:summary|conversation[-_]summary|state_snapshot)>)",
    re.I,
)


def user_words(
    line: int, text: str | list[str], channel: Channel = "prompt", about: str = "", id: str = ""
) -> Iterator[Event]:
    """The events of a user-role message or its text blocks: its own words, if any, and the rest as asides."""
    own = []
    for block in [text] if isinstance(text, str) else text:
        for part, is_own in _parts(_NOTICE.sub("", block)):
            words, held_snapshot = cut_snapshots(part) if is_own else split_snapshot(part)
            if held_snapshot:
                yield Injected(line)
            if words.strip() and is_own:
                own.append(words.strip())
            elif words.strip():
                yield Aside(line, words)
    if own or channel == "command":
        yield UserText(line, "\n\n".join(own), channel, about, id)


def is_summary(text: str) -> bool:
    """Whether a message opens as the summaries of well-known hosts and frameworks do."""
    return bool(_SUMMARY.match(text))


def compaction(line: int, summary: str) -> Iterator[Event]:
    """A host's summary, which may end in our snapshot."""
    summary, held_snapshot = split_snapshot(summary)
    yield Compaction(line, summary.strip() or None)
    if held_snapshot:
        yield Injected(line)


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is the person's own."""
    start = position = 0
    while "<" in text and (opening := _TAG.search(text, position)):
        name, position = opening[1].replace("-", "_"), opening.end()
        fills_block = "_" in name and opening.start() < 9 and _fills(text, opening)
        if name in _OWN_TAGS or fills_block or _HOST_TAG.fullmatch(name) or opening[0].startswith('<file name="'):
            closing = text.find(f"</{opening[1]}", position)
            end = len(text) if closing < 0 else closing
            yield text[start : opening.start()], True
            yield text[position:end], name in _OWN_TAGS
            start = position = text.find(">", end) + 1 or len(text)
    yield text[start:], True


def _fills(text: str, opening: re.Match[str]) -> bool:
    return not text[: opening.start()].strip() and text.rstrip().endswith(f"</{opening[1]}>")
