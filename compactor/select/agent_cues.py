"""What an agent's sentence is doing."""

import re
from typing import Literal

from compactor.text.cues import Cue, plain
from compactor.text.sentences import sentences

Claim = Literal["question", "left open", "choice", "narration", "finding"]

OPENING = 200  # characters

_REASON = r"instead of|rather than|because|to avoid|since|so that"
_CHOOSES = Cue(
    r"""(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|opted|went with|settled on|used|kept|switched|left|put)
    (?:i|we)(?:'ll| will|'m|'re| am| are) (?:go|going|stick|sticking) with
    (?:i|we)(?:'ll| will|'m| am) (?:us|keep|switch|set|put|leav)\w*""",
    sentence="decision:, decided, going with, chose, opted",
)
_PROPOSES = Cue(r"could, would, might, options?, alternativ\w+, if, recommend\w*, suggest\w*, either, let me know")
_ABOUT_ITS_TOOLS = Cue("skills?, subagents?, tools?")
_OFFERS = re.compile(
    r"(?i)[?？]\W*$|^(?:if you(?:'d)? (?:want|like)|i can\b(?! see|['’]t| confirm)|let me know|say the word)"
)
_NARRATES = Cue(
    r"still (?:\w+ing|active), (?:is|are) (?:now |currently )?(?:running|continuing), in progress",
    clause=r"let me(?! know), let's, i(?:'ll| will| need to|'m going to), i(?:'m| am) (?:now )?\w+ing",
    sentence="waiting, starting, checking, looking, moving on, carrying on",
)
_SETS_ABOUT = re.compile(r"(?:Now|Next|Also|First|Then),? (?!the |it |we have |I (?:see|have|understand))")
_LEAVES_OPEN = Cue(
    r"""(?:i|we) still (?:need|have) to, still (?:needs|to do|pending|outstanding), left to do, remains? to be
    not yet (?:been )?(?:\w+ed|done|run|written), (?:i|we) have not (?:\w+ ){1,8}yet
    not (?:been )?(?:\w+ed|done|run) yet, (?:you|we)(?:'ll| will) (?:still |also )?need to, deferred""",
    sentence="(?:todo|to do|remaining(?: work)?|still to do|what remains)(?::| is| are)",
)
_HEADS_OPEN_WORK = Cue(
    sentence="remaining, to-?dos?, still (?:to do|open|needed), what's left, outstanding, open items"
)
_HEADS_A_PROPOSAL = Cue(
    r"""next steps?, next:, follow-ups?, what's next, recommend\w*, suggest\w*, propos\w+, options?
    i(?:'d| would| can| could|'ll| will), (?:want|like) me to, shall i, should i, (?:the|my) plan(?: is)?:""",
    sentence=r"(?:plan|steps)(?! \w)",
)
_LOOKS_AHEAD = Cue(sentence=r"next(?: steps?| up)?(?::| is| are| would| will), up next, what(?:'s| is) (?:next|left)")
_COMPLETES = Cue(
    r"""(?:all|both|every\w*) (?:\w+ ){0,4}(?:done|complete\w*|implemented|finished|in place|applied|fixed|addressed)
    (?:plan|implementation|work|migration|refactor\w*|feature) (?:is |has been )?(?:now |fully )?(?:complete|done)
    (?:implemented|finished|completed|carried out) (?:the (?:\w+ )?plan|all|everything), all set, nothing (?:is )?left
    summary of (?:the |all )?(?:changes|what), here(?:'s| is) (?:a summary|what (?:was|i|changed))""",
    sentence="(?:done|implemented|finished)(?=[.!:,]| [—–-])",
)
_PARTLY = Cue(
    r"""(?:step|phase|part|task) \w+, so far, next, remaining, except, but, not
    (?:steps?|items?|tasks?|more) to go"""
)


def claim_of(sentence: str) -> Claim:
    text = plain(sentence)
    if is_an_offer(sentence):
        return "question"
    if _LEAVES_OPEN(text) and not sentence.endswith(":"):
        return "left open"
    if gives_a_reason(text) and _CHOOSES(text) and not _PROPOSES(text) and not _ABOUT_ITS_TOOLS(text):
        return "choice"
    if _NARRATES(text) or _SETS_ABOUT.match(sentence):
        return "narration"
    return "finding"


def is_an_offer(sentence: str) -> bool:
    """It leaves the next move to the user."""
    return bool(_OFFERS.search(sentence))


def gives_a_reason(text: str) -> bool:
    return bool(re.search(_REASON, text))


def heads_open_work(heading: str) -> bool:
    return _HEADS_OPEN_WORK(plain(heading))


def heads_a_proposal(heading: str) -> bool:
    return _HEADS_A_PROPOSAL(plain(heading))


def suggests(heading: str) -> bool:
    """What stands under it is for the user to take or leave, even with checkboxes."""
    return heads_a_proposal(heading) and _PROPOSES(plain(heading).replace("'d ", " would "))


def looks_ahead(sentence: str) -> bool:
    return _LOOKS_AHEAD(plain(sentence))


def reports_completion(message: str) -> bool:
    """It opens by saying that the work is done, and not just a part of it."""
    opening = plain(" ".join(message[:OPENING].replace("*", "").split()))
    return _COMPLETES(opening) and not (_PARTLY(opening) or _LEAVES_OPEN(opening) or _NARRATES(opening))


def goes_on(message: str) -> bool:
    """It ends on what the agent is about to do, so the turn is not over."""
    *before, last = message.strip().split("\n")
    ending = list(sentences(last[-1000:]))[-1 if before else -3 :]
    waits = last.endswith("?") or _PROPOSES(plain(last))
    return last.endswith(":") or (not waits and any(claim_of(sentence) == "narration" for sentence in ending))
