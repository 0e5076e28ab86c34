"""Pasted prose looks like typed prose. It is known by how it is spoken of, by its form, or by its sheer size."""

import re

from compactor.text.cues import Cue, plain

_LONGEST_TYPED = 8000  # characters; of a longer message only the two ends can be the person's own
_LONGEST_ENDING = 400
_LONG = 600

SPOKEN = re.compile(
    r"^[a-z^]|\?\W*$|\bI\b|(?i:\b(?:please|can (?:you|we)|let'?s|from now on)\b|^\w+ (?:this|that|these|it|them)\b)"
)
_TEXTS = (
    "error|output|log|trace|traceback|feedback|review|comment|message|e?-?mail|doc|document|documentation|readme|"
    "article|issue|ticket|report|response|reply|result|warning|snippet|excerpt|licen[cs]e|transcript|thread|prompt|text"
)
_FROM_ELSEWHERE = "says?|said|wrote|sent|got|getting|found|left|told|pasted?|copied|shows?|prints?"
_ANNOUNCES = Cue(
    f"(?:{_TEXTS})s?, {_FROM_ELSEWHERE}, reviewer, summari[sz]e, translate, proofread, fyi, for (?:reference|context)"
)
_GIVES_ORDERS = Cue(
    r"(?:my|our|ground|some|few) (?:\w+ )?(?:rules|requirements|constraints), from now on",
    sentence="rules, constraints",
)
_PRESENTS = Cue(
    rf"""(?:{_FROM_ELSEWHERE}) (?:me )?(?:this|these), (?:summari[sz]e|translate|proofread) (?:this|these|the following)
    (?:this|these|the following) (?:\w+ )?(?:{_TEXTS})s?, (?:make|think) of this"""
)
_HANDLES_TEXT = Cue(sentence=r"(?:summari[sz]e|translate|proofread|rephrase)(?: (?:in)?to \w+| \w{1,6})?\W*$")
# What follows such a line is how to do the job.
_SETS_A_JOB = Cue(
    sentence="fix, solve, implement, work on, do, add, build, create, write, make, refactor, update, let'?s"
)
_POINTS_BELOW = Cue(r"this, these, below, following, here(?:'s| is| are)")
_POINTS_ABOVE = Cue("(?:of|about|summari[sz]e|explain|translate) the above, (?:that|this)(?:'s| is) from")
_GREETING = r"(?m)^(?:From|To|Subject): |^\w+(?: [\w.]+){0,2}[,:]\s*$"
_SIGN_OFF = r"\n\w+(?: \w+)?,\n[\w. ]{2,30}$"

_TITLE = re.compile(r"#{1,2} \S|---\n\w+:|<(?:\?xml|!DOCTYPE|html)")
_TITLES_A_BRIEF = Cue(
    "task, goal, request, objective, todo, bug, feature, implement, fix, add, build, create",
    sentence=r"(?:rules|constraints|instructions)\W*$",
)
_ADDRESSES = Cue("i (?:want|need|would|am), i'[dm], please, can you, let'?s, your task")

Parted = tuple[list[str], list[str]]  # the person's own paragraphs, and the document's


def titled_document(text: str) -> Parted | None:
    """A message that opens with a title or front matter, as a file does. A person's own brief says that it is one."""
    if not _TITLE.match(text) or (len(text) < _LONG and "\n#" not in text):
        return None
    if _TITLES_A_BRIEF(plain(text.partition("\n")[0])) or _ADDRESSES(plain(text[:300])):
        return None
    body, _, last = text.rpartition("\n\n")
    is_spoken = body and len(last) <= _LONGEST_ENDING and (_ADDRESSES(plain(last)) or re.fullmatch(r"\w.*\?", last))
    return ([last], [body]) if is_spoken else ([], [text])


def without_document(paragraphs: list[str]) -> Parted:
    """An empty paragraph stands where a program's output was taken out."""
    total, before = sum(map(len, paragraphs)), 0
    for index, paragraph in enumerate(paragraphs):
        after = paragraphs[index + 1 :]
        lead = _lead_in(paragraph, "\n\n".join(after))
        is_spent = lead == paragraph and after[:1] == [""] and after.count("") == 1 and total - before < 1000
        if lead and not is_spent:
            document = [part for part in [paragraph.removeprefix(lead).strip()] if part] + after
            return _around([*paragraphs[:index], lead], document)
        before += len(paragraph)
        if before > _LONG or index > 10:
            break
    first, _, rest = "".join(paragraphs[:1]).partition("\n")
    if total > _LONGEST_TYPED and not _GIVES_ORDERS(plain(first)):
        is_own = len(first) <= 2 * _LONGEST_ENDING and not first.startswith("#")
        return _around([first], [rest, *paragraphs[1:]]) if is_own else _around([], paragraphs)
    *body, last = paragraphs or [""]
    if body and len(last) < 150 and _points_above(last, "\n\n".join(body)):
        return [last], body
    return paragraphs, []


def _around(lead: list[str], document: list[str]) -> Parted:
    """The person may speak again after the paste."""
    *body, last = document or [""]
    is_apart = not body[-1:] or not body[-1]  # output came between
    if body and len(last) <= _LONGEST_ENDING and "\n" not in last and (SPOKEN.search(last) or is_apart):
        return [*lead, last], body
    return lead, document


def _lead_in(paragraph: str, after: str) -> str:
    """The start of the paragraph, if it says that somebody else's text follows."""
    first, _, rest = paragraph.partition("\n")
    if len(first) <= _LONGEST_ENDING and _presents(first, f"{rest}\n\n{after}".strip()):
        return first
    for colon in re.finditer(r":\\?(?=\s|$|\w+@)", paragraph[:_LONG]):
        lead, follows = paragraph[: colon.end()], paragraph[colon.end() :]
        words = re.split(r"[.!?\n]\s", lead)[-1].split()[-9:]
        is_block = "\n" in follows or not follows.strip() or len(follows) > 200 or follows.lstrip().startswith('"')
        is_block = is_block or _HANDLES_TEXT(plain(lead)) or bool(re.match(r" \w*(?:Error|Warning): ", follows))
        is_own = lead.count('"') % 2 or words[-1] == "to:" or len(words) < 2
        if is_block and not is_own and len(follows) + len(after) > 40 and _announces(plain(" ".join(words))):
            return lead
    return ""


def _presents(line: str, rest: str) -> bool:
    if len(rest) < 60 or _GIVES_ORDERS(text := plain(line)):
        return False
    if re.match(_GREETING, rest) and re.search(_SIGN_OFF, rest[-80:]):
        return True
    if _SETS_A_JOB(text):
        return _PRESENTS(text) and "#" in rest
    points = _POINTS_BELOW(text[-80:]) and (line.rstrip().endswith("?") or _announces(text))
    return _PRESENTS(text) or _HANDLES_TEXT(text) or _is_more_formal(rest, line) or (points and len(rest) > _LONG)


def _points_above(line: str, rest: str) -> bool:
    text = plain(line)
    return line.startswith("^") or _POINTS_ABOVE(text) or (_POINTS_BELOW(text) and _is_more_formal(rest, line))


def _is_more_formal(text: str, line: str) -> bool:
    """Someone who starts in lower case did not go on to write several proper sentences."""
    is_casual = line[:1].islower() and len(line) < 100
    return is_casual and text[:1].isupper() and len(re.findall(r"\w\.(?:\s+[A-Z]|$)", text[:2000])) > 1


def _announces(text: str) -> bool:
    return _ANNOUNCES(text) and not _GIVES_ORDERS(text)
