"""The hook's command line, quoted for each shell that a host may hand it to."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import Literal

from compactor.system import launcher

# "cmd" is for a host that may use either cmd.exe or PowerShell: both start `cmd` alike.
Shell = Literal["sh", "powershell", "cmd"]

WINDOWS = os.name == "nt"

_VARIABLE = r"\$(?:\w++|\{\w+\})"
_WORD = rf"""(?:[^\s'"`;&|<>$()#]|{_VARIABLE}|'[^']*'|"(?:[^"`$]|{_VARIABLE})*+")++"""
_SCRIPT = r"""(?:(?:[\w.:~/\\-]*[/\\])?compactor(?:\.exe)?|'[^']*[/\\]compactor(?:\.exe)?')"""
_OURS = (
    rf"(?:& |cmd /d /c )?(?:{_WORD} (?:-[A-Z] )*-m compactor|{_SCRIPT})"
    rf" hook (?P<host>[\w-]+)(?P<rest>(?: {_WORD})*)(?: \|\| (?:true|exit 1)|; exit 0)?"
)


def hook_words(*arguments: str) -> list[str]:
    return [*launcher.PYTHON_COMMAND, "hook", *arguments]


def hook_line(shell: Shell, *arguments: str, flags: str = "") -> str:
    """It succeeds even when compactor is gone, since on some hosts a failing hook blocks the agent."""
    python, *rest = hook_words(*arguments)
    words = " ".join(rest) + flags
    if shell == "powershell":
        quoted = re.sub("['‘’]", r"\g<0>\g<0>", python)  # PowerShell takes curly quotes for quotes too
        return f"& '{quoted}' {words}; exit 0"
    if shell == "cmd":
        return f'cmd /d /c "{python}" {words}'
    if re.match(r"[A-Za-z]:\\", python):  # Git Bash
        python = python.replace("\\", "/")
    return f"{shlex.quote(python)} {words} || true"


def flags_of(line: object, host: str) -> str | None:
    """What follows the host's name, if the line runs our hook and nothing else."""
    found = re.fullmatch(_OURS, line) if isinstance(line, str) else None
    return found["rest"] if found and found["host"] == host else None


def mentions_hook(text: str, host: str) -> bool:
    """Whether a command in a settings file runs it, in whatever form."""
    text = re.sub(r"(?m)^[ \t]*//.*", "", text)
    if re.search(rf'"compactor",\s*"hook",\s*"{host}"', text):  # in a list of arguments
        return True
    lines = re.findall(r'"(?:command|bash|powershell)"\s*:\s*"((?:[^"\\]|\\.)*+)', text)
    return any(re.search(rf"""compactor(?:\.exe)?[\\'"]* +hook +{host}(?![\w-])""", line) for line in lines)


def in_shell(shell: Shell, line: str) -> Sequence[str] | str:
    """What `subprocess` needs to run the line as a host would."""
    if shell == "powershell":
        return [launcher.find_program("powershell") or "powershell", "-NoProfile", "-NonInteractive", "-Command", line]
    return line if shell == "cmd" else [(launcher.find_program("bash") or "bash") if WINDOWS else "/bin/sh", "-c", line]
