"""What an agent's sentence is doing, and how much a successor would want to know it."""

import re
from typing import Literal

from compactor.text.cues import Cue, plain
from compactor.text.markdown import Line
from compactor.text.sentences import sentences

Claim = Literal["decision", "next step", "question", "narration", "status", "finding"]

_WHY = "(?:instead|rather than|because|to avoid)"
_DECIDES = Cue(
    rf"""(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|opted|went with|settled on)
    (?:i|we)(?:'ll| will|'m|'re| am| are) (?:go|going|stick|sticking) with
    (?:i|we)(?:'ll| will|'m|'ve| am) (?:us|keep|kept|switch|set|put|leav|left)\w* .*{_WHY}
    i (?:used|kept|switched|left|put) .*{_WHY}""",
    sentence="decision:, decided, going with, chose, opted",
)
_PROPOSES = Cue(r"could, would, might, options?, alternativ\w+, if, recommend\w*, suggest\w*, either, let me know")
_ABOUT_ITS_TOOLS = Cue("skills?, subagents?, tools?")
_NARRATES = Cue(sentence=r"let me, let's, i(?:'ll| will| need to|'m going to), i(?:'m| am) \w+ing, waiting")
_SETS_ABOUT = re.compile(r"(?:Now|Next|Also|First|Then),? (?!the |it |we have |I (?:see|have|understand))")
_PASSING = Cue(
    r"still (?:\w+ing|active), (?:is|are) (?:now |currently )?(?:running|continuing|\w+ing (?:on|through)), in progress"
)
_JUSTIFIES = Cue("because, since, instead, rather than, so that")
_LEAVES_OPEN = Cue(
    r"""(?:i|we|you) still (?:need|have) to, still (?:needs|to do|pending|outstanding), left to do, remains? to be
    not yet (?:been )?(?:\w+ed|done|run|written), (?:i|we) have not (?:\w+ ){1,8}yet
    not (?:been )?(?:\w+ed|done|run) yet
    (?:you|we)(?:'ll| will) (?:still |also )?need to, deferred, as a follow-up, next(?: steps?)?(?::| is| are)""",
    sentence="(?:todo|to do|remaining(?: work)?|still to do|what remains)(?::| is| are)",
)
_HEADS_OPEN_WORK = Cue(
    "next steps?, next:",
    sentence="""remaining, to-?dos?, still (?:to do|open|needed), follow-ups?, what's (?:left|next)
    outstanding, open items""",
)
_EXPLAINS = Cue(
    """root cause, turns out, caused by, confirmed, found (?:it|that|the|two|a), pre-?existing, unrelated, not related
    the (?:real |actual )?(?:issue|problem|bug|cause|fix|reason|culprit|solution)(?: here)?(?: is| was|:)"""
)
_CONTRASTS = Cue(r"instead, rather than, no longer, (?:is|are) now, now \w+s, stays?, keep\w*, kept")
_REASONS = Cue("because, since, so that, which means, so ¶(?:i|we|the|it), requires?, needs?, must, should")
_WAITS = Cue(
    r"blocked, blocker, conflicts?, waiting, pending, running, manual\w*, recommend\w*, next, re-?run\w*, verif\w+"
)


def classify_claim(sentence: str, line: Line) -> tuple[Claim, dict[str, float]]:
    """What it is, and the features of its wording by which it is ranked."""
    text = plain(sentence)
    claim: Claim = "finding"
    if sentence.endswith(("?", "？")):
        claim = "question"
    elif not (line.is_heading or sentence.endswith(":")) and _is_next_step(text, line):
        claim = "next step"
    elif _DECIDES(text) and not _PROPOSES(text) and not _ABOUT_ITS_TOOLS(text):
        claim = "decision"
    elif (_NARRATES(text) or _SETS_ABOUT.match(sentence)) and not (_EXPLAINS(text) or _JUSTIFIES(text)):
        claim = "narration"
    elif _PASSING(text):
        claim = "status"
    return claim, {
        "is next step": claim == "next step",
        "is nested": line.is_nested,
        "is listed": bool(line.marker),
        "contrasts": _CONTRASTS(text),
        "justifies": _JUSTIFIES(text),
        "explains": _EXPLAINS(text),
        "gives a reason": _REASONS(text),
        "looks ahead": _WAITS(text),
    }


def goes_on(message: str) -> bool:
    """It ends on what the agent is about to do, so the turn is not over."""
    *before, last = message.strip().split("\n")
    ending = list(sentences(last[-1000:]))[-1 if before else -3 :]
    waits = last.endswith("?") or _PROPOSES(plain(last))
    return last.endswith(":") or (not waits and any(_NARRATES(plain(sentence)) for sentence in ending))


def _is_next_step(text: str, line: Line) -> bool:
    if line.is_ticked is not None:
        return not line.is_ticked
    is_listed = bool(line.marker) and not line.is_nested and _HEADS_OPEN_WORK(plain(line.under))
    return is_listed or _LEAVES_OPEN(text)
