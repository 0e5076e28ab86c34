"""Formats that look like a list of messages, but would only be half read as one."""

import re

from compactor.transcript.fields import as_dict, string, texts_of
from compactor.transcript.protocol import Record

_CLINE_DETAILS = r"<environment_details>\s*# (?:Current (?:Mode|Time|Work)|[\w ]{1,30} (?:Visible Files|Open Tabs))"
_CLINE_OPENING = r"\s*<task>|\[\w+(?: for [^\n]{1,2000})?\] Result:"
_CLINE_FEEDBACK = r"\[\w+_\w+ for '[^\n]{1,2000}\] Result:|\[ERROR\] You did not use a tool"


def refused_format(record: Record) -> str:
    """What the record is part of, and why that is not read. Empty for any other record."""
    if "role" in record and "content" not in record and "content" in as_dict(record.get("message")):
        return "a Cursor transcript, which holds no tool results"
    if record.get("role") == "user" and _is_clines(texts_of(record.get("content"))):
        return "a history of Cline or a fork of it, which writes tool results as the user's text"
    if record.get("kind") in ("request", "response") and "parts" in record:
        return "a Pydantic AI history, which only compactor's integration for it reads"
    if string(record.get("type")) in ("say", "ask") and "ts" in record:
        return "the screen log of Cline or a fork of it"
    return ""


def _is_clines(texts: list[str]) -> bool:
    if texts and re.match(_CLINE_FEEDBACK, texts[0]):  # an export may lack the details
        return True
    details = [text for text in texts if text.rstrip().endswith("</environment_details>")]
    return bool(details and (re.match(_CLINE_OPENING, texts[0]) or re.search(_CLINE_DETAILS, details[0])))
