"""The agent's own prose: its decisions, the next steps that it states, and its findings."""

import re
from collections.abc import Iterator

from compactor.facts import Fact
from compactor.gather.context import Session, fade
from compactor.gather.dialogue import Reply
from compactor.gather.prose.markdown import Line, markdown_lines
from compactor.gather.prose.sentences import sentences, share_of, shorten, topic_words

_MOST_NOTES = 40

_DECIDES = (
    r"\b(?:(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|opted|went with|settled on)|(?:i|we)(?:'ll| will|'m|'re| am| are) "
    r"(?:go(?:ing)? with|stick(?:ing)? with)|^(?:decision|decided|going with|chose|opted)\b)"
    r"|(?:^(?:so )?|\b)(?:(?:i|we)(?:'ll| will|'m|'ve| am)? |^)(?:use|using|used|keep|keeping|kept|switch\w*|set|put|left|leave|leaving)\b"
    r".*\b(?:instead|rather than|because|since|so that|to avoid)\b"
)
_PROPOSES = (
    r"\?|\b(?:could|would|might|option|alternative\w*|if you|recommend\w*|suggest\w*|either|want me|let me know)\b"
)
_NARRATES = r"^(?:(?:now|next|first|ok|okay|good|great|perfect|so)\W+)*(?:let me|let's|i(?:'ll| will| need to|'m going to)|i(?:'m| am) \w+ing|\w+ing\b)"
_LEAVES_OPEN = (
    r"\b(?:still (?:needs?|have|has) to|still (?:needs|to do|open|pending|missing|outstanding)|(?:have|has)(?:n't| not) (?:yet )?been \w+ed|"
    r"not (?:yet )?(?:implemented|done|tested|run|verified) yet|not yet \w+ed|(?:haven't|have not) (?:\w+ ){1,6}yet|"
    r"(?:you|we)(?:'ll| will) (?:still |also )?need to|left to do|remains? to be|deferred|as a follow-up)\b"
    r"|^(?:next steps?|todo|to do|remaining(?: work)?|next|still to do|what remains)(?::| is\b| are\b)"
)
_OPEN_HEADING = r"^\W*(?:\w+ )?(?:next steps?|remaining|to-?dos?|still (?:to do|open|needed)|follow-ups?|what's (?:left|next)|outstanding|open items)\b"
# (weight, pattern): what makes a sentence worth remembering.
_FINDINGS = (
    (0.9, r"\b(?:root cause|the (?:real |actual )?(?:issue|problem|bug|cause|fix|reason|culprit|solution)(?: here)?(?: is| was|:)|"
          r"turns out|caused by|confirmed|found (?:it|that|the|two|a)\b|pre-?existing|unrelated to|not related)"),
    (0.7, r"\b(?:instead|rather than|no longer|is now|are now|now (?:\w+s)\b|renamed|replaced|switched|moved|stays?|kept)\b|→"),
    (0.5, r"\b(?:because|since|so that|which means|so (?:i|we|the|it)|requires?|needs?|must|only|cannot|can't|doesn't|isn't|not)\b"),
    (0.6, r"\b(?:blocked|blocker|conflicts?|waiting (?:for|on)|pending|manual\w*|recommend\w*|best)\b"),
    (0.5, r"`[^`]+`|\b\w+[_./]\w+|#\d|https?://"),
)  # fmt: skip


def agent_facts(replies: list[Reply], session: Session) -> Iterator[Fact]:
    """Newest first, so that of two sentences that say the same the later one stands."""
    found = [fact for age, reply in enumerate(reversed(replies)) for fact in _facts_of(reply, age, session)]
    seen: list[frozenset[str]] = []
    for fact in sorted(found, key=lambda fact: (fact.kind == "note", -fact.worth)):
        words = topic_words(fact.text)
        if not any(share_of(words, other) > 0.75 for other in seen):
            seen.append(words)
            yield fact
            if len(seen) == _MOST_NOTES:
                return


def _facts_of(reply: Reply, age: int, session: Session) -> Iterator[Fact]:
    turns_ago = session.turn - reply.turn
    freshness = 0.6 * fade(age, 2.5) + 0.4 * fade(turns_ago, 8) * fade(age, 40)
    said = [(line, sentence) for line in markdown_lines(reply.text) for sentence in _statements(line)]
    for place, (line, sentence) in enumerate(said):
        plain = sentence.lower().replace("’", "'")
        size = len(topic_words(sentence))
        if size < 2:
            continue
        if turns_ago <= 1 and (reply.is_final or age < 3) and _is_next_step(line, plain):
            kind, worth = "task" if turns_ago == 0 else "note", 0.3 + 0.3 * freshness
        elif re.search(_DECIDES, plain) and not re.search(_PROPOSES, plain):
            kind, worth = "decision", 0.2 + 0.4 * freshness
        else:
            kind, worth = "note", freshness * _interest(line, plain, place, reply, age) * min(1, size / 6)
        if worth > 0.02:
            yield Fact(
                kind, plain, "agent", reply.line, shorten(sentence, 300), worth,
                brief=shorten(sentence, 160), quoted=True, order=reply.turn + 0.5 + (reply.step + place / 100) / 1e7,
            )  # fmt: skip


def _statements(line: Line) -> list[str]:
    """A short item or row is one statement. A short opening such as "Fixed." stays with what follows it."""
    if line.marker and len(line.text) < 200:
        return [line.text]
    found: list[str] = []
    for sentence in sentences(line.text):
        if found and len(found[-1]) < 40:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return [sentence for sentence in found if len(sentence) < 600]


def _is_next_step(line: Line, plain: str) -> bool:
    if line.is_heading or line.is_ticked or plain.endswith((":", "?")):
        return False
    is_listed = bool(line.marker) and not line.is_nested and re.search(_OPEN_HEADING, line.under.lower())
    return line.is_ticked is False or bool(is_listed or re.search(_LEAVES_OPEN, plain))


def _interest(line: Line, plain: str, place: int, reply: Reply, age: int) -> float:
    cues = sum(weight for weight, cue in _FINDINGS if re.search(cue, plain))
    leads = (0.9 if reply.is_final else 0.2) * fade(place, 1)
    interest = 0.17 * (0.3 + cues + leads) * (0.6 if line.is_nested else 1) * fade(place, 40)
    if age == 0:
        return max(interest, 0.5 * fade(place, 2), 0.5 * plain.endswith("?"))  # where the work stands
    if plain.endswith("?"):
        return 0
    return interest * (0.6 if re.search(_NARRATES, plain) else 1)
