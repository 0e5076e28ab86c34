"""Sentences, their words, and shortening them without changing what they say."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from compactor.text.negation import LEAVING_OUT, negation_pattern
from compactor.text.strings import one_line

SKIP = " … "
ITEM = re.compile(r"\s*(?:[-*•+]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")

_END = re.compile(  # the last mark of a sentence, and the gap after it
    r"[.!?。！？](?:(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.\.)\s+"
    r"|(?<![.!?])(?![。！？」）])\s*)"
)
_CLAUSE_END = re.compile(r"(?<=[.!?;,:])\s+|\s+(?=[—–-] |(?:and|but|so|which|because|since) )")
_NEGATION = re.compile(negation_pattern(*LEAVING_OUT, "nor", "none", "nothing", "instead"), re.IGNORECASE)
_CONDITION = re.compile(r"(?i)\b(?:if|unless|until|when(?:ever)?|only|except|before|after|provided|as long as)\b")
_DANGLING = re.compile(r"(?i)(?:n't|\b(?:never|do not|to|the|a|and|or|of|if|unless))\s*$")
_ENGLISH = re.compile(r"(?i)\b(?:the|and|to|of|that|it|we|you|this|with|for)\b")
_WORD = re.compile(r"[^\W_]+")
_CAMEL = re.compile(r"[A-Z](?<=[a-z].)")
_UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]"  # slow to compile, and seldom needed
_SUFFIXES = ("ings", "ing", "ed", "es", "e", "s")
_COMMON = frozenset(
    """about actually after again ahead all already also always and any anything anymore are aren back been before
    being both but can cannot cant could did didn didnt does doesn doesnt doing don done dont each else even ever
    every feel fine first for forget free from get going good got great had has have her here hey him his hmm how
    idea instead into isn its just keep know last let lets like longer look looks lot make may maybe might mind more
    much must need needs never new next nice nope not nothing now off okay once one only other our out over please
    really right said same say see seems shall she should shouldn since some something sounds still sure take than
    thank thanks that thats the their them then there these they thing things think this those though too try under
    use used using very want wanted was wasn way well were what whats when where which while who why will with
    without won would yeah yep yes yet you your yup http https www com
    nunca siempre jamais toujours niemals immer bitte никогда всегда""".split()
)


class Piece(NamedTuple):
    text: str
    gap: str  # what parts it from the sentence before: a space, nothing, or SKIP
    is_item: bool  # it opens a list item
    depth: int  # greater the further its line is indented, and for an item than for a plain line


def sentences(paragraph: str) -> Iterator[str]:
    """Each on one line and otherwise as written, less its list marker. Wrapped lines are joined."""
    return (piece.text for piece in pieces(paragraph))


def pieces(paragraph: str) -> Iterator[Piece]:
    gap = SKIP
    for block, is_item, depth in _blocks(paragraph):
        start, gap = 0, SKIP if is_item else gap
        for end in _END.finditer(block):
            text = block[start : end.start() + 1]
            is_open = text.count("`") % 2 or text.count('"') % 2 or text.count("(") > text.count(")")
            if end.end() < len(block) and (not is_open or len(text) > 400):
                yield Piece(text, gap, is_item and not start, depth)
                start, gap = end.end(), end[0][1:]
        if block:
            yield Piece(block[start:], gap, is_item and not start, depth)
            gap = " "


def _blocks(paragraph: str) -> Iterator[tuple[str, bool, int]]:
    block: list[str] = []
    is_item, depth = False, 0
    for line in paragraph.split("\n"):
        item = ITEM.match(line)
        was_wrapped = block and len(block[-1]) > 55 and not item and not block[-1].rstrip().endswith(":")
        dangles = block and not item and _DANGLING.search(block[-1][-12:])
        if block and not dangles and not (was_wrapped and (len(block[-1]) < 130 or line.lstrip()[:1].islower())):
            yield one_line(" ".join(block)), is_item, depth
            block = []
        if not block:
            is_item, depth = bool(item), len(line) - len(line.lstrip()) + bool(item)
        block.append(line[item.end() :] if item else line)
    yield one_line(" ".join(block)), is_item, depth


@lru_cache(maxsize=512)  # the sentences that are remembered are ranked again and again
def topic_words(text: str) -> frozenset[str]:
    """Rough stems of the words that say what a text is about. Scripts without spaces give pairs of characters."""
    found: set[str] = set()
    for word in _WORD.findall(_CAMEL.sub(lambda capital: f" {capital[0]}", text).lower()):
        if not word.isascii() and re.search(_UNSPACED, word):
            found.update(word[index : index + 2] for index in range(len(word) - 1))
        elif word not in _COMMON and (len(word) > 2 or word.isdigit() or not word.isascii()):
            found.add(_stem(word))
    return frozenset(found)


def folded(text: str) -> str:
    """For comparing quotes: without case, spacing, or the marks at either end."""
    return one_line(text.casefold().replace("’", "'")).strip(" .!\"'")


def _stem(word: str) -> str:
    stem = word
    for suffix in _SUFFIXES if word.endswith(_SUFFIXES) else ():
        if word.endswith(suffix, 3):
            stem = word.removesuffix(suffix)
            break
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem[-1].isalpha() else stem


@lru_cache(maxsize=512)
def has_negation(text: str) -> bool:
    return bool(_NEGATION.search(text))


def is_english(text: str) -> bool:
    return bool(_ENGLISH.search(text))


def share_of(words: frozenset[str], within: frozenset[str]) -> float:
    return len(words & within) / len(words) if words else 0


def shorten(text: str, limit: int) -> str:
    """Whole clauses from the start up to `limit`, and all from a negation or a condition to its sentence's end.

    So the result can pass the limit. In a language whose negations are unknown here, only whole sentences go.
    """
    if len(text) <= limit:
        return text
    ends = _CLAUSE_END if is_english(text) else _END
    bounds = [0, *(match.end() for match in ends.finditer(text)), len(text)]
    short, is_cut, is_bound = "", False, False
    for start, end in pairwise(bounds):
        clause = text[start:end]
        is_bound = is_bound or has_negation(clause) or bool(_CONDITION.search(clause))
        if is_bound or (not is_cut and (end <= limit or len(short) < limit / 3)):
            short += clause
            is_bound = is_bound and not clause.rstrip().endswith((".", "!", "?", ";", "…"))
        elif not short.endswith("… "):
            short, is_cut = f"{short.rstrip(' ,;:')} … ", True
    return short.strip() if len(short) < len(text) else text
