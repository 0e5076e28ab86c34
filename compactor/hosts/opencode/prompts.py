"""What OpenCode and its plugins write as the user's text. Nothing but the text itself tells it apart."""

import re
from collections.abc import Iterator

from compactor.core.events import Aside, Event
from compactor.transcript.user_messages import user_words

# The templates of the host's own commands, around the user's arguments. `/init` has a new one and an old one.
_TEMPLATES = (
    r"Create or update `AGENTS\.md` for this repository\.\n\nThe goal is"
    r"(?:.*?\(honor these\):\n(.*?)\n## How to investigate)?"
    r"|Please analyze this codebase and create an AGENTS\.md file containing:\n1\. Build"
    r"(?:.*?improve it if it's located in [^\n]*\n(.*))?"
    r"|You are a code reviewer\. Your job is to review code changes[^\n]*\n\n---\n\nInput:(?P<review>.*?)\n---\n"
)
# A plugin signs its message with a comment, or opens it with a banner.
_SIGNATURE = r"(?i)<!-- ?\S{0,60}(?:internal|initiator|injected|synthetic|plugin)\S{0,60} ?-->"
_BANNER = r"\[[^\]a-z\n]{0,40}(?:SYSTEM|BACKGROUND TASK|CONTINUATION|LOOP\W{1,3}(?:ITERATION )?\d)[^\]\n]{0,100}\]"
# It may also put a mode's instructions before the user's words.
_MODE = r"(?s)(?:\[[\w-]{1,30}-mode\]|<[\w-]{1,30}-mode>)\n.*\n---\n"


def prompt_events(line: int, texts: list[str], id: str) -> Iterator[Event]:
    typed = []
    for text in texts:
        if template := re.match(_TEMPLATES, text, re.S):
            command = "/init" if template["review"] is None else "/review"
            yield Aside(line, text)
            yield from user_words(line, "".join(template.groups("")), "command", command, id)
        elif _is_a_plugins(text.strip()):
            yield Aside(line, text)
        elif mode := re.match(_MODE, text):
            yield Aside(line, mode[0])
            typed.append(text[mode.end() :])
        else:
            typed.append(text)
    yield from user_words(line, typed, id=id)


def _is_a_plugins(text: str) -> bool:
    edges = (text.partition("\n")[0], text.rpartition("\n")[2])
    return bool(re.match(_BANNER, text) or any(re.fullmatch(_SIGNATURE, edge) for edge in edges))
