"""What a short reply answers. "yes", "3" and "try it" mean nothing alone."""

import re

from compactor.select.agent_cues import heads_a_proposal, heads_open_work, is_an_offer
from compactor.text.assent import GO_AHEAD, YES
from compactor.text.markdown import Line, markdown_lines, prose
from compactor.text.sentences import ITEM, shorten, topic_words
from compactor.text.strings import one_line

_LONGEST = 300
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_PICK = re.compile(
    r"^\W*([1-9]\d?|[A-E]|[a-e](?=\W*$))(?:[.):,]?\s*$|[.),] (?!.*\n\s*\d[.)])| (?:is|seems|sounds|please|for)\b)"
    r"|\b(?i:option|approach|choice|number|go with|do|try|pick|take|think|prefer) #?([1-9]|[A-E])\b(?![.-]?\d| \w+s\b)"
    rf"|\b(?i:the ({'|'.join(_ORDINALS)}) (?:one|option|approach))"
)
_ASSENT = re.compile(
    rf"(?i)\W*(?:(?:ok(?:ay)?|great|good|cool|perfect)\W+)?(?:{YES}|{GO_AHEAD}|ok(?:ay)?\W*$|"
    r"(?:let'?s |please )?(?:do|try|implement|add|fix|apply) (?:it|that|this|so|both|them|all|these|those)\b|please do|"
    r"let'?s go\W*$|.{0,30}your (?:recommendation|suggestion|proposal))(?![\w'])"
)
_RESERVATION = re.compile(r"(?i)\b(?:but|however|instead|not|no)\b|n['’]t\b")
_NARROWS = re.compile(r"(?i)\d|\b(?:only|just|except|first)\b")
_ALTERNATIVES = re.compile(r"(?i)\b(?:options?|which|or|any of)\b")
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
    if not (is_accepted or (len(reply) < 60 and len(topic_words(reply)) < 2)):
        return ""
    last = next(reversed(prose(agent_text)), "")
    return closing_question(agent_text) or (shorten(last, _LONGEST) if is_accepted and _PROPOSAL.search(last) else "")


def closing_question(agent_text: str) -> str:
    """A bare "Shall I?" comes with the proposal, if that stands just before it."""
    ending = prose(agent_text)[-5:]
    at = max((at for at, sentence in enumerate(ending) if is_an_offer(sentence)), default=None)
    if at is None:
        return ""
    start = at
    if len(topic_words(ending[at])) < 4:
        proposals = (before for before in range(at) if _PROPOSAL.search(ending[before]) and ending[before][-1] != ":")
        start = max(proposals, default=at)
    passage = " ".join(ending[start : at + 1])
    is_whole = len(passage) <= 1.5 * _LONGEST and passage in one_line(agent_text.replace("**", ""))
    return passage if is_whole else shorten(ending[at], _LONGEST)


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


def list_accepted(reply: str, agent_text: str) -> list[Line]:
    """The steps that the agent proposed, if the reply says yes to them all."""
    if not assents(reply) or _PICK.search(reply[:120]) or _NARROWS.search(reply[:60]):
        return []
    if not any(ITEM.match(row) for row in agent_text.split("\n")[-8:]):
        return []
    lines = [line for line in markdown_lines(agent_text) if not line.is_nested]
    last = next((line for line in reversed(lines[-3:]) if line.marker), None)
    if last is None or last.marker == "|" or _ALTERNATIVES.search(f"{last.under} {closing_question(agent_text)}"):
        return []
    is_proposed = heads_a_proposal(last.under) or heads_open_work(last.under)
    return [line for line in lines if line.marker and line.under == last.under] if is_proposed else []
