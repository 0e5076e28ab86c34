"""Learning secrets from what is not retained, such as the output of `cat .env`, and masking them in what was."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import msgpack

from compactor.core.events import Event, ToolCall, ToolResult
from compactor.gather.masking import mask_within
from compactor.text.redact import LearningRedactor
from compactor.text.secrets.known import KnownSecrets
from compactor.text.strings import head, holds_any

# Reading every call and result would double the time of a fold, so these words choose which are read.
_SIGNS = "pass secret token _key -key credential bearer mysql login @".split()
_SOURCE_SIGNS = "env secret credential netrc npmrc".split()
_SOURCE = r"(?<![a-z])(?:\.env|printenv|secrets?|credentials?|\.netrc|\.npmrc)(?![a-z])|^env\b"
_LONGEST_CALL = 500
_LONGEST_RESULT = 8000


def learn_from_call(call: ToolCall, redact: LearningRedactor) -> None:
    if not call.command:
        redact.learn_from_fields(call.arguments)
    elif holds_any(call.command[:_LONGEST_CALL].lower(), _SIGNS):
        redact.learn_from(head(call.command, _LONGEST_CALL))


def learn_from_result(call: ToolCall, result: ToolResult, redact: LearningRedactor) -> None:
    """Only if the call names a place where secrets are kept."""
    path = call.arguments.get("file_path") or call.arguments.get("path") or call.arguments.get("filePath")
    subject = str(call.command or path or call.name)[:_LONGEST_CALL].lower()
    if holds_any(subject, _SOURCE_SIGNS) and re.search(_SOURCE, subject):
        redact.learn_from(head(result.text, _LONGEST_RESULT))


def learning_from_all(events: Iterable[Event], redact: LearningRedactor) -> Iterator[Event]:
    """For a command that can show any part of a transcript, and so has to read all of it."""
    for event in events:
        if isinstance(event, ToolCall):
            redact.learn_from_fields(event.arguments)
            texts = [event.command, *event.arguments.values()]
        else:
            texts = [getattr(event, "text", "")]
        for text in dict.fromkeys(text for text in texts if isinstance(text, str)):
            redact.learn_from(text)
        yield event


def mask_learnt(records: list[Any], secrets: list[str], known: KnownSecrets) -> None:
    """Most secrets are met first where they are named, so the records are walked only if they hold one."""
    try:
        packed = msgpack.encode(records, enc_hook=str)
        if not any(secret.encode() in packed for secret in secrets):
            return
    except (UnicodeError, OverflowError):  # what cannot be packed is walked
        pass
    mask_within(records, lambda text: known.mask(text) if holds_any(text, secrets) else text)
