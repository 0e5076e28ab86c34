"""Separating the user's own words from what hosts and tools add to a user-role message."""

import re
from collections.abc import Iterator

from compactor.core.events import Aside, Channel, Compaction, Event, Injected, UserText
from compactor.core.marker import OPENING, cut_snapshots, cut_start_notices, split_snapshot
from compactor.text.redact import masked_answer

_TAG = re.compile(r"<([a-zA-Z]{1,30}(?:[-_][a-zA-Z]{1,30}){0,5})(?: [^<>\n]{0,500})?>")
_MID_LINE_TAGS = ("pasted_content", "system-reminder", "system_reminder")
_CLOSING = re.compile(r"</([\w-]{1,200})")
# The families of names that hosts use. Any other tag is the user's own, unless it wraps a whole block.
_HOST_TAG = re.compile(
    r"(?:system|ide|local|command|bash|hook|session|environment|pasted|teammate|subagent|attached|codex)_\w+"
    r"|\w+_(?:reminder|notification|hook|aborted)"
    r"|user_(?:instructions|shell_command|action|memory_input)|current_datetime|heartbeat|skill|reminder|INSTRUCTIONS"
)
_OWN_TAGS = ("user_query", "user_message", "user_request", "user_input")  # applications put the user's words in these
_NOTICE = re.compile(r"\[(?:Request interrupted by user|Image:)[^\]\n]{0,500}\]")
_TOOL_LOADED = "Tool loaded."  # Claude Code puts this beside the result of a search for tools
_ID_TAG = re.compile(r"\s{0,99}<\w{1,60}_id>")  # a program's envelope opens with one
_SUMMARY = (
    r"(?i)[\s#*\[]{0,9}(?:This session is being continued from a previous conversation"
    r"|Another language model started to solve this problem"
    r"|The conversation history before this point was compacted"
    r"|(?:Here is a s|S)ummary of (?:the |our )?(?:(?:previous|earlier|prior) conversation[^\n:]{0,20}"
    r"|conversation(?: so far| to date| earlier)?)(?::|[*\]]*\n)"
    r"|(?:Previous conversation|Conversation) summary[*\]]*[:\n]"
    r"|<(?:summary|conversation[-_]summary|state_snapshot)>)"
)


def user_words(
    line: int, text: str | list[str], channel: Channel = "prompt", about: str = "", id: str = ""
) -> Iterator[Event]:
    """The events of a user-role message or its text blocks: its own words, if any, and the rest as asides."""
    own = []
    for block in [text] if isinstance(text, str) else text:
        if block.startswith(_TOOL_LOADED) and re.fullmatch(r"(?:\s|\[id:[^\]\n]*\])*", block[len(_TOOL_LOADED) :]):
            continue
        block = cut_start_notices(_NOTICE.sub("", block))
        for part, is_own in _parts(block) if "<" in block else [(block, True)]:
            words, has_snapshot = cut_snapshots(part) if is_own else split_snapshot(part)
            if has_snapshot:
                yield Injected(line)
            if words.strip() and is_own:
                own.append(words.strip())
            elif words.strip():
                yield Aside(line, words)
    if own or channel == "command":
        said = "\n\n".join(own)
        yield UserText(line, masked_answer(about, said) if channel == "answer" else said, channel, about, id)


def user_texts(line: int, texts: list[str]) -> Iterator[Event]:
    """The same for a message list, in which summaries and snapshots are user-role blocks too."""
    words = []
    for text in texts:
        if is_summary(text):
            yield from compaction(line, text)
        else:
            # A caller injects a snapshot as a block of its own, and a template may have put prose in it.
            own, has_snapshot = cut_snapshots(text, may_be_pasted=False) if text.startswith(OPENING) else (text, False)
            words.append(own)
            if has_snapshot:
                yield Injected(line)
    yield from user_words(line, words)


def is_summary(text: str) -> bool:
    """Whether a message opens as the summaries of well-known hosts and frameworks do."""
    return bool(re.match(_SUMMARY, text))


def compaction(line: int, summary: str, kept_turns: int = 0, read_turns: int | None = None) -> Iterator[Event]:
    """A host's summary, which may end in our snapshot."""
    summary, has_snapshot = split_snapshot(summary)
    yield Compaction(line, summary.strip() or None, kept_turns, read_turns)
    if has_snapshot:
        yield Injected(line)


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is the user's own."""
    last_closing = {closing[1]: closing.start() for closing in _CLOSING.finditer(text)}
    first = len(text) - len(text.lstrip())
    start = position = 0
    while opening := _TAG.search(text, position):
        name, position, is_first = opening[1].replace("-", "_"), opening.end(), opening.start() <= first
        if not _is_wrapper(text, opening, is_first):
            continue
        end = _closing_of(text, opening, last_closing.get(opening[1], -1))
        if end is None:
            if not is_first and name != "pasted_content":
                continue  # a person who mentions a tag leaves it open
            end = len(text)
        yield text[start : opening.start()], True
        yield text[position:end], name in _OWN_TAGS
        start = position = text.find(">", end) + 1 or len(text)
    yield text[start:], True


def _is_wrapper(text: str, opening: re.Match[str], is_first: bool) -> bool:
    """Whether a host or an application wrote this tag, rather than the user."""
    tag, name = opening[1], opening[1].replace("-", "_")
    if not (tag.startswith(_MID_LINE_TAGS) or _stands_apart(text, opening.start())):
        return False
    is_envelope = "_" in name or _ID_TAG.match(text, opening.end())
    fills_block = is_first and is_envelope and text.rstrip().endswith(f"</{tag}>")
    return bool(name in _OWN_TAGS or fills_block or _HOST_TAG.fullmatch(name) or '<file name="' in opening[0])


def _closing_of(text: str, opening: re.Match[str], last_closing: int) -> int | None:
    """Where the tag closes. `last_closing` spares a search of the whole text for each tag that never does."""
    if last_closing < opening.end():
        return None
    if opening[1].replace("-", "_") != "pasted_content":
        return text.find(f"</{opening[1]}", opening.end())
    end = text.find("</" + opening[0][1:], opening.end())  # the id is repeated, so that a paste cannot close itself
    return end if end >= 0 else last_closing


def _stands_apart(text: str, start: int) -> bool:
    """Whether a tag opens a line or follows another tag."""
    before = text[max(0, start - 9) : start]
    return before.endswith(">") or before.rstrip(" \t").endswith("\n") or (start < 9 and not before.strip(" \t"))
