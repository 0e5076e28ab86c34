"""What a short reply answers. "yes", "3" and "try it" mean nothing alone."""

import re
from collections.abc import Iterator
from itertools import islice

from compactor.text.assent import GO_AHEAD, YES
from compactor.text.markdown import Line, markdown_lines
from compactor.text.sentences import sentences, shorten, topic_words

_LONGEST = 200
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_PICK = re.compile(
    r"^\W*([1-9]\d?|[A-E]|[a-e](?=\W*$))(?:[.):,]?\s*$|[.),] (?!.*\n\s*\d[.)])| (?:is|seems|sounds|please|for)\b)"
    r"|\b(?i:option|approach|choice|number|go with|do|try|pick|take|think|prefer) #?([1-9]|[A-E])\b(?![.-]?\d| \w+s\b)"
    rf"|\b(?i:the ({'|'.join(_ORDINALS)}) (?:one|option|approach))"
)
_ASSENT = re.compile(
    rf"(?i)\W*(?:(?:ok(?:ay)?|great|good|cool|perfect)\W+)?(?:{YES}|{GO_AHEAD}|ok(?:ay)?\W*$|"
    r"(?:let'?s |please )?(?:do|try|implement|add) (?:it|that|this|so|both)\b|please do|"
    r"let'?s go\W*$|.{0,30}your (?:recommendation|suggestion|proposal))(?![\w'])"
)
_RESERVATION = re.compile(r"(?i)\b(?:but|however|instead|not|no)\b|n['’]t\b")
_OFFER = re.compile(r"(?i)[?？]\W*$|^(?:if you(?:'d)? (?:want|like)|i can\b|let me know|say the word)")
_PROPOSAL = re.compile(
    r"(?i)\b(?:recommend\w*|suggest|propos\w+|best|cleanest|simplest|i(?:'d| would)|next step|the fix|solution)\b"
)


def assents(reply: str) -> bool:
    return bool(_ASSENT.match(reply)) and not _RESERVATION.search(reply[:60])


def option_picked(reply: str, agent_text: str) -> str:
    pick = None if re.match(r"\d[.)] .{60}", reply) else _PICK.search(reply[:120])  # not the user's own list
    if not (pick and agent_text) or _RESERVATION.search(reply[: pick.end()]):
        return ""
    name = pick[1] or pick[2] or _ORDINALS[pick[3].lower()]
    return shorten(_option(list(markdown_lines(agent_text)), name), _LONGEST)


def question_answered(reply: str, agent_text: str) -> str:
    """The agent's question or proposal, if the reply leans on it."""
    is_accepted = assents(reply)
    is_bare = len(reply) < 60 and len(topic_words(reply)) < 2
    return _question(list(markdown_lines(agent_text)), is_accepted) if agent_text and (is_accepted or is_bare) else ""


def _option(lines: list[Line], name: str) -> str:
    """The last option of that name. One that is called an option, or is a heading, beats a mere list item."""
    named = re.compile(rf"(?i)((?:option|approach) )?\(?{name}(?:[.):]| [|—–(-]|$)")
    found: list[tuple[int, int, str]] = []
    for index, line in enumerate(lines):
        text = f"{line.marker} {line.text}" if line.marker[:1].isdigit() and not line.is_nested else line.text
        if match := named.match(text):
            detail = lines[index + 1].text if len(text) < 60 and index + 1 < len(lines) and line.is_heading else ""
            found.append((2 if match[1] else line.is_heading, index, f"{text} … {detail}" if detail else text))
    return max(found)[2] if found else ""


def _backwards(lines: list[Line]) -> Iterator[str]:
    for line in reversed(lines):
        yield from reversed(list(sentences(line.text)))


def _question(lines: list[Line], is_accepted: bool) -> str:
    question = next(filter(_OFFER.search, islice(_backwards(lines), 4)), "")
    if len(topic_words(question)) >= 4 or not (question or is_accepted):
        return shorten(question, _LONGEST)
    proposals = (s for s in _backwards(lines) if s != question and _PROPOSAL.search(s) and len(topic_words(s)) >= 3)
    steps = [line.text for line in lines if line.marker and "next" in line.under.lower()]
    proposal = steps[0] if len(steps) == 1 else next(proposals, "")
    return " … ".join(shorten(part, _LONGEST) for part in (proposal, question) if part)
