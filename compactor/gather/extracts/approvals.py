"""Whether the user's message before a call allowed it. When in doubt, it did not."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct

from compactor.core.events import UserText
from compactor.gather.calls import ToolUse
from compactor.gather.extracts.names import short_name, verb_of, words_of
from compactor.text.pastes import typed_text
from compactor.text.redact import Redactor
from compactor.text.sentences import sentences, shorten

MOST_HEARD = 4
_LONGEST_QUOTE = 90
_REACH = 30  # steps for which a bare "yes" still stands

_OFFER = (
    r"\b(?:shall|should|may|can) (?:i|we)\b|(?:want|like) me to|would you like|proceed|go ahead|"
    r"(?:ok|okay|ready) (?:to|if)\b|confirm(?! (?:your|the|which|what)\b)|approve|yes/no"
)
_YES = (
    r"\W*(?:yes|yeah|yep|yup|y|sure|ok|okay|correct|absolutely|sounds good|please|lgtm|oui|sí|sim|ja|да|好|是|はい)\b"
)
_GO_AHEAD = (
    r"\b(?:go ahead|go for it|proceed|do (?:it|that|so)|i (?:confirm|approve|agree))\b|"
    r"^\W*(?:confirm|approve)(?:e?d\b|\W*$)"
)
_HESITATES = r"n't\b|\b(?:no|not|never|dont|wait|hold|stop|before|later|until|unless|nevermind|instead of)\b"
_TAKES_BACK = (
    r"^\W*(?:(?:but|actually|oh|no|please)\W+)*(?:wait|hold (?:on|off)|stop|never ?mind|not yet|"
    r"(?:do not|don't)(?: do (?:it|that))?\W*$)"
)
_ASKS = (
    r"(?:^\W*|[,;:] |\b(?:please|pls|and|then|just|also|now|so|let's|you|(?:want|like|need|wish|you|ahead) to) )"
    r"(?:(?:please|just|also|go ahead and) )?"
)
_WONDERS = r"\b(?:what|why|how|when|whether|if (?:i|you|we)|did you|have you|(?:can|could|should) i)\b"

_ENDINGS = ("", "e", "s", "es", "ed", "ing", "led", "ling", "lation", "ment", "ion", "ication", "al")
_EMPTY_VERBS = frozenset("apply create file initiate issue make open place process request set submit".split())
_CHANGES = frozenset("add adjust amend change downgrade edit exchange modify move switch update upgrade".split())


class Heard(Struct):
    line: int
    step: int
    text: str  # what they typed
    offer: list[str] | None  # as in `Approvals`
    spent: bool = False


@dataclass
class Approvals:
    heard: list[Heard] = field(default_factory=list)
    offer: list[str] | None = None  # if the agent's last message asked for leave to act, the actions that it named

    @property
    def latest_line(self) -> int:
        return self.heard[-1].line if self.heard else 0

    def hear_agent(self, text: str, verbs: frozenset[str]) -> None:
        end = text[-400:].lower()
        asks = "?" in end or "confirm" in end
        is_offer = asks and (re.search(_OFFER, end) or _actions_in(end.rpartition(". ")[2], verbs))
        self.offer = sorted(_actions_in(text[-1500:], verbs)) if is_offer else None

    def hear_user(self, event: UserText, step: int, redact: Redactor, verbs: frozenset[str]) -> None:
        if event.channel == "answer":
            self.hear_agent(event.about, verbs)
        text = redact.keep(typed_text(redact(event.text)), 500)
        self.heard.append(Heard(event.line, step, text, self.offer))
        self.offer = None
        del self.heard[:-MOST_HEARD]

    def behind(self, use: ToolUse, verbs: frozenset[str]) -> Heard | None:
        heard = self._before(use)
        return heard if heard and _allows(heard, use, verbs) else None

    def spend(self, use: ToolUse) -> None:
        """Its words are shown once, beside the first call that it covered."""
        if heard := self._before(use):
            heard.spent = True

    def _before(self, use: ToolUse) -> Heard | None:
        return next((heard for heard in reversed(self.heard) if use.after and heard.line == use.after.line), None)


def quote_of(heard: Heard) -> str:
    """Its start and every condition, if those are short enough to show."""
    quotes = (shorten(heard.text, limit) for limit in (_LONGEST_QUOTE - 2, _LONGEST_QUOTE // 2))
    return next((quote for quote in quotes if len(quote) <= _LONGEST_QUOTE), "")


def _allows(heard: Heard, use: ToolUse, verbs: frozenset[str]) -> bool:
    said = list(sentences(heard.text.lower().replace("’", "'")))
    own = {verb_of(use.call.name, verbs), *verbs.intersection(words_of(short_name(use.call.name)))}
    verb = f"(?:{'|'.join(map(re.escape, sorted(own)))})"
    forbids = rf"(?:n't|\b(?:not|never|dont|no need to|without))(?: \w+){{0,3}} {verb}"
    if any(re.search(_TAKES_BACK, sentence) or re.search(forbids, sentence) for sentence in said):
        return False
    # A bare "yes" covers the actions that it, or the offer before it, names. If they name none, it covers any.
    named = _actions_in(heard.text, verbs).union(heard.offer or ()) - _EMPTY_VERBS
    is_named = not named or bool(named & own) or bool(named & _CHANGES and own & _CHANGES)
    is_covered = is_named and use.step - heard.step <= _REACH
    for place, sentence in enumerate(said):
        if re.search(_HESITATES, re.sub(r"no (?:longer|problem)|[\"“].*?[\"”]", "", sentence)):
            continue
        asks = re.search(rf"{_ASKS}{verb}\b|\b(?:want|like|need) (?:an?|my|the) (?:\w+ )?{verb}\b", sentence)
        assents = re.search(_GO_AHEAD, sentence) or (place == 0 and heard.offer is not None and _is_yes(sentence))
        agrees = asks or (assents and is_covered and "?" not in sentence)
        if agrees and not re.search(_WONDERS, sentence) and not _names_another(sentence, use):
            return True
    return False


def _actions_in(text: str, verbs: frozenset[str]) -> set[str]:
    forms = _forms_of(verbs)
    return {forms[word] for word in re.findall(r"[a-z]+", text.lower()) if word in forms}


@lru_cache(maxsize=4)
def _forms_of(verbs: frozenset[str]) -> dict[str, str]:
    forms = {verb.rstrip("e") + ending: verb for verb in sorted(verbs) for ending in _ENDINGS}
    return forms | {verb: verb for verb in verbs}


def _is_yes(sentence: str) -> bool:
    """ "Please" and "OK" open many a sentence that agrees to nothing."""
    found = re.match(_YES, sentence)
    if not found or re.search(r"\bbut\b", sentence):
        return False
    return found[0].strip() not in ("please", "ok", "okay") or len(sentence.split()) <= 3


def _names_another(sentence: str, use: ToolUse) -> bool:
    ids = [word for word in re.findall(r"\w{5,}", sentence) if any(map(str.isdigit, word))]
    arguments = str(use.call.arguments).lower()
    return bool(ids) and not any(id in arguments for id in ids)
