"""The names that a piece of source code defines, in most languages, without parsing it."""

import re

_DEFINITION = re.compile(  # a newline is found much faster than `^`
    r"\n(?:[ \t+]{0,16}+(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|"
    r"abstract|final|async|unsafe|data|sealed|open|override) )*"
    r"(?:def|class|function\*?|func(?: \([^)\n]{1,80}\))?|fn|fun|struct|enum|trait|interface|type|module|protocol)"
    r" (?:self\.)?([A-Za-z_$][\w$]{1,79})(?= ?[(<{:=\[]| (?:struct|interface|extends|implements)\b|\r?$)"
    r"|\+?export (?:const|let) ([A-Za-z_$][\w$]{1,79}))",
    re.MULTILINE,
)


def defined_names(code: str) -> list[str]:
    return list(dict.fromkeys([first or second for first, second in _DEFINITION.findall(f"\n{code}")]))
