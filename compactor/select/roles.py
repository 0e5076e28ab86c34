"""What a user's sentence is doing. Shape decides in every language, and English cues add to it."""

import re
from typing import Literal

from compactor.select.rule_cues import PLAIN_RULE, RULE, rule_score
from compactor.text.cues import Cue, plain
from compactor.text.sentences import topic_words

Role = Literal["rule", "choice", "request", "errand", "question", "complaint", "statement", "filler"]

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
_ASKS_FOR_GOOD = Cue(
    r"""(?:can|could|would) (?:you|we) (?:please )?¶?(?:not|stop|avoid|always|never|only|keep)
    from now on, how many times do i, (?:ok|okay|alright)\?"""
)
_CHOOSES = Cue(
    """(?:let'?s|(?:we|i)(?:'ll| will)) (?:just )?(?:go with|use|stick|stay with|store|name|call it)
    go with, went with, decided, settled on, decision:"""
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


def classify(sentence: str) -> tuple[Role, float]:
    """Its role, and how strongly it is worded as a rule."""
    text = plain(sentence)
    acts = _ACTS(text)
    is_request = acts or _ASKS(text)
    is_question = bool(re.search(r"[?？؟]\W*$", text)) or _QUESTION(text)
    is_complaint = _COMPLAINS(text) and not _SUPPOSES(text)
    score = rule_score(text)
    score = max(score - 0.5 * (acts and score < PLAIN_RULE) - 0.5 * is_complaint, 0)
    if score and is_question and not _ASKS_FOR_GOOD(text):
        score = min(score * 0.7, 0.9)
    if (is_question or is_request) and score <= 0.3:
        score = 0
    score = round(score, 2)
    if score >= RULE and not sentence.startswith("#") and not sentence.endswith(":"):
        return "rule", score
    if score < 0.4 and is_routine(sentence):
        return "filler", score
    if not is_question and _CHOOSES(text):
        return "choice", score
    if score < 0.5 and _ERRAND(text):
        return "errand", score
    role: Role = "request" if is_request else "question" if is_question else "statement"
    return "complaint" if is_complaint and not is_request else role, score


def is_a_job(text: str) -> bool:
    """It names something to do, and not a way of doing it."""
    return _ERRAND(plain(text)) or text.endswith("?")


def is_routine(text: str) -> bool:
    """It names nothing but the everyday steps of a session: "commit and push", "try again", "yes"."""
    return len(text) < 200 and len(topic_words(text) - _ROUTINE) < (2 if len(text) < 16 else 1)
