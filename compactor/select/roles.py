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
    validate, verify, wait, wire"""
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
_ROUTINE = topic_words(
    """commit push merge pull request status check continue proceed retry run rerun test lint change branch main
    work perfect awesome cool lgtm carry draft create open fix issue update step move wait sec stop"""
)


@lru_cache(maxsize=256)
def role_of(sentence: str) -> Role:
    text = plain(sentence)
    if is_routine(sentence):
        return "filler"
    if _ERRAND(text):
        return "errand"
    if _ACTS(text) or _ASKS(text):
        return "request"
    if _COMPLAINS(text) and not _SUPPOSES(text):
        return "complaint"
    return "question" if re.search(r"[?？؟]\W*$", text) or _QUESTION(text) else "statement"


def is_a_job(text: str) -> bool:
    """It names something to do, and not a way of doing it."""
    return _ERRAND(plain(text)) or text.endswith("?")


def is_routine(text: str) -> bool:
    """It names nothing but the everyday steps of a session: "commit and push", "try again", "yes"."""
    return len(text) < 200 and len(topic_words(text) - _ROUTINE) < (2 if len(text) < 16 else 1)
