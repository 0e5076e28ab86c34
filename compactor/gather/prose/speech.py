"""What a user's sentence is doing, and how likely it is to hold beyond its turn.

Shape decides for every language. The cues add to it; they describe how people phrase wishes in general.
"""

import re
from typing import Literal

from compactor.gather.prose.sentences import topic_words

Role = Literal["rule", "choice", "request", "question", "complaint", "statement", "filler"]

RULE = 1.0  # the standing at which a sentence is shown as a rule
FIRM_RULE = 1.5

_OPENERS = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|so|now|and|but|also|then|oh|ah|hmm+|well|great|good|cool|thanks|just|first|"
    r"next|actually|please|pls|btw|note|fyi|important|again|remember)\b[\s,.:!-]*){0,4}"
)
_CLAUSE = rf"(?:^\W*|[,;:.!(—–]\s*|\s-+>?\s|\s(?:and|but|so|please)\s){_OPENERS}"
_VERBS = (
    "add address adjust analy[sz]e apply audit build bump change check clean commit compare continue convert create "
    "debug delete deploy describe do document draft drop explain extract fetch figure find finish fix generate get give "
    "go help implement improve install investigate list look make merge migrate move open port print proceed publish "
    "pull push put read rebase refactor release remove rename reply rerun resolve respond restart revert review rewrite "
    "run see send set show split start stop summari[sz]e switch take tell test translate try undo update upgrade "
    "validate verify wait wire work write"
).replace(" ", "|")
_NOT = r"(?:n'?t| not)"

# (weight, pattern), matched against the sentence in lower case.
_STANDING = (
    # It speaks of all later occasions.
    (1.6, r"\b(?:from (?:now|here|this point) on|(?:going|moving) forward|henceforth|at all times|in (?:the )?future\b(?! \w+ions?)"
          r"|for (?:the )?(?:rest of|future|whole|entire) (?:th\w+ |our )?(?:session|conversation|project|chat|work|reference)"
          r"|as a rule|(?:ground|house|golden|hard|one|standing) rules?|^rules?:|^constraints?:|no matter what|under no circ"
          r"|until i (?:say|tell)|unless i |without (?:asking|checking with|my (?:ok|approval|permission|say)))"),
    (1.5, rf"(?:{_CLAUSE}|\b(?:you|we|should|must|to|i|please) )(?:always|never)\b(?! (?:mind|\w+ed|saw|knew|got|had|thought|said|seen|been)\b)"),
    (0.5, r"\b(?:always|never|ever)\b"),
    (0.9, r"\b(?:whenever|(?:every|each|any) ?time|(?:before|after|for|on|with|in) (?:every|each|any)|when(?:ever)? you|before you|"
          r"(?:before|after|when) [a-z]+ing|one (?:by one|at a time)|by default|defaults? to|everywhere|throughout)\b"),
    # It forbids.
    (1.3, rf"{_CLAUSE}(?:do{_NOT}|let'?s not|avoid|no more|stop \w+ing|quit \w+ing|refrain|stay (?:away|out|clear)|hands off|steer clear)\b"
          r"(?! (?:worry|know|think|see|understand|care|mind|bother|get|have|you|we|they|remember)\b)"),
    (1.3, rf"\b(?:must{_NOT}|should{_NOT}|(?:may|are|is|'re) not (?:to )?be|off[- ]limits|forbidden|prohibited|banned|a no[- ]go"
          rf"|not (?:allowed|permitted|acceptable|an option|negotiable)|(?:i|we) (?:really )?do{_NOT} (?:want|like|use|allow|do|need|support)"
          r"|leave .{1,60}\b(?:alone|as[- ]is|untouched|unchanged)|(?:is|are) (?:frozen|read-only|bad))\b"),
    (1.0, rf"{_CLAUSE}no (?!(?:idea|problem|worries|way|need|luck|change|it|i|you|we|that|this|the|no|not|thanks?|wait|longer|errors?|output)\b)\w"),
    # It requires.
    (1.2, r"\b(?:must(?! have been| be (?:a|an|some|the)\b)|is a must|mandatory|(?:has|have|needs?) to (?:stay|remain|keep))\b"),
    (1.0, rf"{_CLAUSE}(?:make sure|ensure|be sure|remember|(?:keep|bear) in mind|stick (?:to|with)|only (?:ever )?(?!(?:the|one|a|if|thing)\b)\w+ |prefer|keep (?!going|working|trying|at it))"),
    (1.0, rf"{_CLAUSE}(?:use|follow|treat|call me|address me|answer in|respond in|reply in|speak)\b(?! (?:it|that|this|them|up)\b)"),
    (1.2, r"\b(?:i(?:'d| would)? (?:much |really |strongly )?(?:prefer\w*|rather)|i (?:hate|dislike|can'?t stand)|my preference"
          r"|(?:our|team|house|company|project) (?:convention|policy|standard|style)|we (?:only|use|follow)\b|i (?:told|asked) you)"),
    (0.7, r"\b(?:should|ought to|supposed to|(?:has|have|needs?) to be|required?|(?:i|we) (?:\w+ )?(?:want|expect|like)\w*|i'd like|"
          r"i would have expected|belongs? in|go(?:es)? (?:in|into|under|through)|stays?|feel free)\b"),
    (0.5, r"\b(?:instead of|rather than|only|except|regardless|consistent\w*|the same (?:way|as)|without|at (?:most|least)|no (?:more|longer) than)\b|, not\b"),
    (0.4, r"\b(?:every|each|all (?:new|your|of your|the)|your (?:answers|replies|responses)|important|too (?:much|many|long|verbose)|please)\b"),
    # It reproaches.
    (0.7, rf"\b(?:why (?:did|do|are|were|would)(?:n'?t)? you|you (?:keep|forgot|did{_NOT}|still|again)|(?:did|does){_NOT} (?:you|your)|not what i)\b"),
    # Other languages' plainest words for always, never and must not.
    (1.2, r"\b(?:nunca|jamás|siempre|sempre|jamais|toujours|niemals|immer|nooit|altijd|nigdy|zawsze|никогда|всегда|нельзя|"
          r"désormais|ab (?:jetzt|sofort)|a partir de a[hg]ora)\b|不要|禁止|必须|始终|永远|必ず|常に|ないで|항상|절대|반드시|지 ?마"),
    # It holds only for now, or is unsure, or reports what a program does.
    (-1.5, r"\b(?:for now|for the moment|this (?:time|once)|just once|right now|yet|for today|anything,? (?:but )?just|just (?:tell|explain|answer|check|look))\b"),
    (-0.5, r"\b(?:maybe|perhaps|probably|might|i (?:guess|wonder)|not sure|seems?|hopefully|should (?:now|already|work|pass|have|be (?:able|fine|fixed|good|working)))\b"),
    (-0.6, r"\b(?:it|this|that|which|test|build|app) (?:always|never|only) \w+s\b|^\W*i (?:just |already )?\w+ed\b"),
)  # fmt: skip

_QUESTION = r"\?\W*$|？|^\W*(?:q:|question\b|(?:what|why|how|where|which|who)(?:'?s)?\b|(?:is|are|does|did|has|do (?:you|we|i))\b(?! not))"
_REQUEST = (
    rf"^\W*{_OPENERS}(?:(?:can|could|would|will) (?:you|we)\b|let'?s\b|(?:how about|what if)\b|(?:{_VERBS})\b(?! (?:you|we|i)\b))"
    r"|\b(?:i (?:want|need)|i(?:'d| would) like|we (?:need|have) to|can (?:you|we)|let'?s)\b"
)
_CHOICE = r"\b(?:let'?s|we(?:'ll| will)|i(?:'ll| will)) (?:just )?(?:go with|use|stick|stay with|store|name|call it)\b|\b(?:go with|went with|decided|settled on)\b"
_COMPLAINT = (
    r"\b(?:(?:still|now|are|is|keeps?) (?:\w+ )?(?:fail\w*|broken|crash\w*|red|stuck|hang\w*|wrong)|fails|failed|crashe[sd]|"
    r"(?:does|did|is|are|wo|ca)(?:n'?t| not) (?:work|load|open|start|pass|build|compile|run)\w*|not working|"
    r"(?:got|get|getting|same|this|an|another) (?:\w+ )?errors?)\b"
)
_ROUTINE = topic_words(
    "commit push merge pull request status check continue proceed retry run rerun tests test lint change changes branch "
    "main works worked perfect awesome cool lgtm carry draft create open fix issue update step move go wait sec stop"
)


def classify(sentence: str) -> tuple[Role, float]:
    """Its role, and its standing: how strongly it is worded to outlast its turn."""
    plain = _own_voice(sentence)
    standing = sum(weight for weight, cue in _STANDING if re.search(cue, plain))
    is_request = bool(re.search(_REQUEST, plain))
    is_question = bool(re.search(_QUESTION, plain))
    if is_question:
        standing -= 0.4 if is_request else 0.8
    is_complaint = bool(re.search(_COMPLAINT, plain))
    standing = round(max(standing - 0.5 * is_complaint, 0), 2)
    if standing >= RULE and not sentence.startswith("#") and not sentence.endswith(":"):
        return "rule", standing
    if is_routine(sentence):
        return "filler", standing
    if not is_question and re.search(_CHOICE, plain):
        return "choice", standing
    role: Role = "request" if is_request else "question" if is_question else "statement"
    return "complaint" if is_complaint and not is_request else role, standing


def is_routine(text: str) -> bool:
    """It names nothing but the everyday steps of a session: "commit and push", "try again", "yes"."""
    return len(text) < 200 and len(topic_words(text) - _ROUTINE) < (2 if len(text) < 16 else 1)


def _own_voice(sentence: str) -> str:
    """In lower case, less what it quotes: a "never" in quotation marks or in code is not the user's."""
    return re.sub(r'"[^"]{12,}"|“[^”]{12,}”|`[^`]*`', "x", sentence[:1000].lower().replace("’", "'"))
