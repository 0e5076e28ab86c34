"""What a user's sentence is doing. Shape decides in every language, and English cues add to it."""

import re
from functools import lru_cache
from typing import Literal

from compactor.text.cues import Cue, plain
from compactor.text.sentences import topic_words

Role = Literal["request", "errand", "question", "complaint", "statement", "filler"]

_ACTS = Cue(
    sentence="""add, address, adjust, analy[sz]e, apply, audit, build, bump, change, check, clean, compare, consider
    continue, convert, create, debug, delete, deploy, describe, do (?:an?|the|it|that|this), draft, explain, extract
    fetch, figure, find, finish, fix, generate, get, give, go, have a look, help, implement, improve, install
    investigate, list, look, make(?! sure), merge, migrate, move, open, port, print, proceed, publish, pull, read
    rebase, refactor, release, remove, rename, rerun, resolve, restart, revert, review, rewrite, see, send, show, split
    start, summari[sz]e, switch, take, tell, propose, test, translate, try, undo, update, upgrade
    validate, verify, wait, wire, answer, configure, pick, prepare, replace, research, respond, rework"""
)
_ASKS = Cue(
    "i (?:want|need), i(?:'d| would) like, we (?:need|have) to, (?:can|could|would|will) (?:you|we), let'?s",
    sentence="how about, what if, commit, push, put, run, set, write, document, drop, stop",
)
# Jobs that leave nothing behind to honour once they are done.
_POLITELY = "(?:(?:can|could) you (?:also |please ¶?)?|let'?s )?"
_ERRAND = Cue(
    sentence=f"""{_POLITELY}(?:check|look|show|print|tell|explain|give|list|read|fetch|send)
    {_POLITELY}(?:run|rerun|commit|push|pull|merge|rebase|open|wait|switch to)"""
)
_QUESTION = Cue(
    sentence="""q:, question, (?:what|why|how|where|which|who)(?:'?s)?
    (?:is|are|does|did|has)(?! not), do (?:you|we|i), should (?:i|we|that|it)"""
)
_COMPLAINS = Cue(
    r"""(?:still|now|are|is|keeps?|seems?) (?:\w+ )?(?:fail\w*|broken|crash\w*|red|stuck|hang\w*|wrong), fails, failed
    crashe[sd], (?<!do )(?<!must )(?<!should )not (?:work|load|open|start|pass|build|compil|run)\w*
    (?:got|get|getting|same|an|another) (?:\w+ )?errors?, this error"""
)
_SUPPOSES = Cue(sentence="if, when, whenever")
_SIGNS_OFF = Cue(r"commit(?:ted)?, push(?:ed)?, merged?, ship it, pr, pull request, (?:it|that) (?:works|worked)")
_ADDS_A_JOB = Cue("also, as well, while you(?:'re| are) (?:at it|there), after that, when you(?:'re| are) done")
_RESUMES = Cue(
    r"(?:back to|continue|carry on|resume|go on|proceed|finish)(?: with)? (?:the )?(?:plan|list|rest|todos?)"
)
# "Drop the index" is a job, so the verbs that can be one call off only "it", "that" or a piece of work.
_CANCELS = (
    r"scrap|scratch|forget(?: about)?|skip|abandon|shelve|never ?mind|hold off on|leave out|change of(?= plan)"
    r"|(?:drop|cancel|ditch|stop|kill|abort)(?= (?:that|it|this)\W*(?:$|¶)| [\w ]*(?:plan|idea|task|step|part|work)\b)"
    r"|(?:(?:we|i) )?do not (?:bother(?: with)?|do|need|want)|(?:we )?no (?:need (?:for|to)|longer need)"
    r"|we(?:'re| are) (?:not (?:doing|going ahead with)|dropping|skipping)|not (?:do|go (?:ahead )?with)"
    r"|no(?= [^¶]+ after all)|(?:vergiss den|olvida el|oublie le)(?= plan)"
)
_CALLS_OFF = re.compile(
    rf"¶(?:(?:let'?s|we(?:'ll| can| will| should)?|you can|just) )*(?:{_CANCELS})\b(?P<object>[^¶]*)"
    r"|¶(?P<subject>[^¶]+) (?:is|are|was|got) (?:cancell?ed|out of scope|(?:not|no longer) (?:needed|wanted))\b"
)
_ROUTINE = topic_words(
    """commit push merge pull request status check continue proceed retry run rerun test lint change branch main
    work perfect awesome cool lgtm carry draft create open fix issue update step move wait sec stop"""
)


@lru_cache(maxsize=256)
def role_of(sentence: str) -> Role:
    text = plain(sentence).replace("¶just ", "¶")
    if is_routine(sentence):
        return "filler"
    if _ERRAND(text):
        return "errand"
    if _ACTS(text) or _ASKS(text):
        return "request"
    if _COMPLAINS(text) and not _SUPPOSES(text):
        return "complaint"
    return "question" if re.search(r"[?？؟]\W*$", text) or _QUESTION(text) else "statement"


def signs_off(text: str) -> bool:
    """It winds up a piece of work."""
    return len(text) < 60 and _SIGNS_OFF(plain(text))


def adds_a_job(text: str) -> bool:
    return _ADDS_A_JOB(plain(text[:200]))


def resumes(text: str) -> bool:
    return _RESUMES(plain(text))


def called_off(sentence: str) -> frozenset[str] | None:
    """The words for what it calls off, which are none for "scrap that". None if it calls nothing off."""
    match = None if sentence.endswith("?") else _CALLS_OFF.search(plain(sentence))
    if not match:
        return None
    return topic_words(re.split(r"\b(?:for now|because|since|after all)\b", match["subject"] or match["object"])[0])


def is_a_job(text: str) -> bool:
    """It names something to do, and not a way of doing it."""
    return _ERRAND(plain(text)) or text.endswith("?")


def is_routine(text: str) -> bool:
    """It names nothing but the everyday steps of a session: "commit and push", "try again", "yes"."""
    return len(text) < 200 and len(topic_words(text) - _ROUTINE) < (2 if len(text) < 16 else 1)
