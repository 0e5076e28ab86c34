"""A small notation for lists of phrases, so that the tables that use it can be read and extended.

Phrases are parted by a comma and a space, or by a line break, and each may be a small pattern.
They are matched against `plain` text.
"""

import re
from functools import cache, cached_property, lru_cache

from compactor.core.tables import load_table

_LEAD_WORDS = (
    "ok|okay|yes|yeah|yep|no(?=[,.!])|nope|so|now|and|but|also|then|oh|ah|hmm+|well|great|good|cool|perfect|thanks|"
    "first|next(?! step|:| is| time)|actually|please|pls|plz|ugh|hey|btw|by the way|note|fyi|important|again"
)
_LEAD = rf"(?:(?:{_LEAD_WORDS})\b[ ,.:!-]*){{0,4}}"
_OPENING = re.compile(rf"\W*{_LEAD}")
# A search is several times faster if every branch of its pattern opens with a plain character.
_CLAUSE_START = re.compile(rf"(?:, +|; +|: +|\. +|! +|\? +|\( *|— *|– *| (?:-+>?|and|but|so|please) ){_LEAD}")
_CONTRACTION = re.compile(
    r"\b(do|does|did|is|are|was|were|should|would|could|must|have|has|ca|wo)n'?[tr]\b|\b(can)not\b"
)
_NEGATED = re.compile(r"n(?:'?[tr]|not)\b")
_IRREGULAR = {"ca": "can", "wo": "will"}
_PLACES = {
    "anywhere": r"[ ¶](?:{})(?!\w)",
    "clause": r"¶(?:{})(?!\w)",
    "sentence": r"\A[^¶]*+¶(?:{})(?!\w)",
    "unspaced": r"(?s)\A(?![\0-\xff]*+\Z).*?(?:{})",  # text that is all Latin-1 is passed over at once
}
_QUOTED = re.compile(r'"[^"]{12,}"|“[^”]{12,}”|`[^`]*`| (?:(?<=error: )|(?<=warning: )|(?<=it says ))[^.]*')


@lru_cache(maxsize=8)  # one sentence is put to several tests in a row
def plain(sentence: str) -> str:
    """In lower case, with "not" spelt out, `¶` where each clause gets to the point, and `§` for what it quotes.

    A "never" in quotation marks or in code is not the speaker's.
    """
    text = _QUOTED.sub("§", sentence[:1000].lower().replace("’", "'"))
    if _NEGATED.search(text):
        text = _CONTRACTION.sub(lambda match: f"{_IRREGULAR.get(match[1], match[1] or match[2])} not", text)
    end = opening.end() if (opening := _OPENING.match(text)) else 0
    return f" {text[:end]}¶" + _CLAUSE_START.sub(lambda start: f"{start[0]}¶", text[end:])


class Cue:
    """Phrases that may stand `anywhere`, open a `clause`, open the `sentence`, or are in an `unspaced` script."""

    def __init__(self, anywhere: str = "", *, clause: str = "", sentence: str = "", unspaced: str = "") -> None:
        self.phrases = {"anywhere": anywhere, "clause": clause, "sentence": sentence, "unspaced": unspaced}

    @cached_property
    def patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(_PLACES[place].format(_either(own))) for place, own in self.phrases.items() if own]

    def __call__(self, text: str) -> bool:
        for pattern in self.patterns:  # noqa: SIM110 (`any` over a generator costs more than the search)
            if pattern.search(text):
                return True
        return False


def any_cue(*cues: Cue) -> Cue:
    """One that occurs wherever any of them does, and is found in a single search."""
    return Cue(**{place: "\n".join(cue.phrases[place] for cue in cues).strip() for place in cues[0].phrases})


@cache
def cue_table(group: str) -> dict[str, Cue]:
    """A group of `data/cues.toml`, by name."""
    rows = load_table("cues")[group].items()
    return {name: Cue(**{place: "\n".join(phrases) for place, phrases in row.items()}) for name, row in rows}


def _either(phrases: str) -> str:
    return "|".join(re.split(r",?\s*\n\s*|, ", phrases.strip()))
