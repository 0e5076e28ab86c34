"""Whether the user's message before a call allowed it. A question, a condition or a denial never does."""

import re
from functools import lru_cache
from typing import NamedTuple

from compactor.core.events import ToolCall, ToolResult
from compactor.gather.records import UserMessage
from compactor.text.assent import GO_AHEAD, YES
from compactor.text.negation import negation_pattern
from compactor.text.redact import Redactor
from compactor.text.sentences import sentences
from compactor.text.strings import holds_any

_REACH = 30  # steps for which a bare "yes" still counts
_LONGEST_QUESTION = 1500
_ENDING = 400  # the part of the agent's message in which it may ask for permission

_OFFER = (
    r"\b(?:shall|should|may|can) (?:i|we)\b|(?:want|like) me to|would you like|proceed|go ahead|"
    r"(?:ok|okay|ready) (?:to|if)\b|confirm(?! (?:your|the|which|what)\b)|approve|yes/no"
)
_CONSENTS = rf"\b(?:{GO_AHEAD}|i (?:confirm|approve|agree))\b|^\W*(?:confirm|approve)(?:e?d\b|\W*$)"
_HESITATES = negation_pattern("wait", "hold", "stop", "before", "later", "until", "unless", "nevermind", "instead of")
_TAKES_BACK = (
    r"^\W*(?:(?:but|actually|oh|no|please)\W+)*(?:wait|hold (?:on|off)|stop|never ?mind|not yet|"
    r"(?:do not|don't)(?: do (?:it|that))?\W*$)"
)
_BEFORE_A_REQUEST = (
    r"(?:^\W*|[,;:] |\b(?:please|pls|and|then|just|also|now|so|let's|you|(?:want|like|need|wish|you|ahead) to) )"
    r"(?:(?:please|just|also|go ahead and) )?"
)
_POLITE = r"\bplease\b|\b(?:can|could|would|will) (?:you|we)\b|\b(?:i|we)(?:'d| would)? (?:want|like|need)\b"
_WONDERS = r"\b(?:what|why|how|whether|did you|have you|(?:can|could|should) i)\b"
_COURTESY = r"(?: (?:that|it)(?:'s| is))? (?:possible|ok|okay|alright|all right|fine)\b"  # after "if", no condition
_CONDITION = (
    rf"\b(?:(?<!even )if(?!{_COURTESY})|when(?:ever)?|once(?! more| again)|provided that|as (?:long|soon) as)\b"
)

_ASKS_LEAVE = re.compile(r"(?i)approv|authori[sz]|permission|consent|sign_?off|confirm")  # in a tool's name
_LEAVE_WITHHELD = (
    r"(?i)\b(?:denied|rejected|declined|refused|revoked|expired|pending|not (?:approved|authori[sz]ed|granted))\b"
    r"(?![\"']:)"  # as a key, it names a field and gives no verdict
)
_FLAG_WITHHELD = (
    r"(?i)(?:approved|authori[sz]ed|allowed|granted|permitted)\W{1,4}false"
    r"|(?:approval|decision|verdict)\w{0,7}\W{1,4}(?:den|reject|declin|refus)"
)
_LONGEST_VERDICT = 600

_VERB_ENDINGS = ("", "e", "s", "es", "ed", "ing", "led", "ling", "lation", "ment", "ion", "ication", "al")
_VAGUE_VERBS = frozenset("apply create file initiate issue make open place process request set submit".split())
_CHANGES = frozenset("add adjust amend change downgrade edit exchange modify move switch update upgrade".split())


class Action(NamedTuple):
    """What a call does, in the words with which a user would ask for it."""

    verbs: frozenset[str]
    all_verbs: frozenset[str]  # those of any write, to tell when a message is about another one
    arguments: str
    step: int
    creates: str = ""  # a noun, for requests such as "open a PR"


def question_in(agent_text: str, redact: Redactor) -> str:
    """The end of an agent's message, if a reply to it could give permission."""
    ending = agent_text[-_ENDING:].lower()
    return redact(agent_text)[-_LONGEST_QUESTION:] if "?" in ending or "confirm" in ending else ""


def withholds_approval(call: ToolCall, result: ToolResult) -> bool:
    """Whether someone said no, or not yet. After that, the user's earlier message approves nothing more."""
    if result.outcome == "rejected":
        return True
    if call.command or call.effects:
        return False
    verdict = result.text[:_LONGEST_VERDICT]
    if _ASKS_LEAVE.search(call.name) and re.search(_LEAVE_WITHHELD, verdict):
        return True
    return verdict.startswith("{") and bool(re.search(_FLAG_WITHHELD, verdict))


def approves(message: UserMessage, action: Action) -> bool:
    said = list(sentences(_plain(message.text)))
    if any(_forbids(sentence, action) for sentence in said):
        return False
    offer = _offer_in(_plain(message.question), action.all_verbs)
    is_covered = action.step - message.step <= _REACH and _is_about(f"{_plain(message.text)} {offer}", action)
    for place, sentence in enumerate(said):
        if _is_undecided(sentence) or _names_another_record(sentence, action):
            continue
        consents = re.search(_CONSENTS, sentence) or (place == 0 and offer and _is_yes(sentence))
        if _requests(sentence, action) or (consents and is_covered and "?" not in sentence):
            return True
    return False


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("pull request", "pr").replace("merge request", "mr")


def _any_of(words: frozenset[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words)))})"


def _forbids(sentence: str, action: Action) -> bool:
    negation = "(?!no (?!need to))" + negation_pattern("without")  # "no, cancel it" forbids nothing
    forbidden = rf"{negation}(?: need to)?(?: \w+){{0,3}} {_any_of(action.verbs)}"
    return bool(re.search(_TAKES_BACK, sentence) or re.search(forbidden, sentence))


def _is_undecided(sentence: str) -> bool:
    own_words = re.sub(r"no (?:longer|problem)|[\"“].*?[\"”]", "", sentence)
    is_question = "?" in sentence and not re.search(_POLITE, sentence)
    # After the verb, "what" is its object: "push what you have".
    wonders = re.search(_WONDERS, re.sub(r"^(\W*(?:please )?\w+) what (?=you|we|i\b|is|'s)", r"\1 ", sentence))
    return bool(is_question or wonders or re.search(_CONDITION, sentence) or re.search(_HESITATES, own_words))


def _requests(sentence: str, action: Action) -> bool:
    verb = _any_of(action.verbs)
    forms = [rf"\b(?:want|like|need) (?:an?|my|the) (?:\w+ )?{verb}\b"]
    if action.creates:
        forms.append(rf"{_BEFORE_A_REQUEST}(?:{_any_of(_VAGUE_VERBS)}|cut|raise) (?:\w+ ){{0,3}}{action.creates}s?\b")
    else:
        forms.append(rf"{_BEFORE_A_REQUEST}{verb}\b(?! (?:is|was|has|failed|fails)\b)")
    return any(re.search(form, sentence) for form in forms)


def _offer_in(question: str, verbs: frozenset[str]) -> str:
    """The agent's question, if it asks for permission to act."""
    ending = question[-_ENDING:]
    return question if re.search(_OFFER, ending) or _verbs_in(ending.rpartition(". ")[2], verbs) else ""


def _is_about(exchange: str, action: Action) -> bool:
    """A bare "yes" covers the actions that it, or the offer before it, names. If they name none, it covers any."""
    named = _verbs_in(exchange, action.all_verbs) - _VAGUE_VERBS
    return not named or bool(named & action.verbs) or bool(named & _CHANGES and action.verbs & _CHANGES)


def _verbs_in(text: str, verbs: frozenset[str]) -> set[str]:
    forms = _forms_of(verbs)
    return {forms[word] for word in re.findall(r"[a-z]+", text) if word in forms}


@lru_cache(maxsize=4)
def _forms_of(verbs: frozenset[str]) -> dict[str, str]:
    forms = {verb.rstrip("e") + ending: verb for verb in sorted(verbs) for ending in _VERB_ENDINGS}
    return forms | {verb: verb for verb in verbs}


def _is_yes(sentence: str) -> bool:
    if re.search(r"\bbut\b", sentence):
        return False
    # These words also open many a longer sentence that agrees to nothing.
    is_short_yes = len(sentence.split()) <= 3 and re.match(r"\W*(?:please|ok|okay|sim)\b", sentence)
    return bool(is_short_yes or re.match(rf"\W*{YES}\b", sentence))


def _names_another_record(sentence: str, action: Action) -> bool:
    ids = [word for word in re.findall(r"\w{5,}", sentence) if any(map(str.isdigit, word))]
    return bool(ids) and not holds_any(action.arguments.lower(), ids)
