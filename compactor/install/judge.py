"""What `--judge` means for a host, and what the user is told about it."""

import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from compactor.core.dialogue import Dialogue, Utterance
from compactor.core.errors import CompactorError
from compactor.install.commands import WINDOWS
from compactor.install.protocol import Program
from compactor.judge.asking import ask_judge
from compactor.judge.chosen import chosen_judge
from compactor.judge.running import CommandJudge
from compactor.system.launcher import find_program
from compactor.text.redact import Redactor

HOST, OFF = "host", "off"  # the values of `--judge` that are no commands

_SENDS = "the messages that you typed, redacted,"
_TRIAL = "From now on, keep your replies short."


def judge_for(choice: str, host: str, program: Program) -> CommandJudge | None:
    if not choice.strip():
        raise CompactorError(f"--judge: expected a command, `{HOST}` or `{OFF}`")
    if choice == OFF:
        return None
    return host_judge(host, program) if choice == HOST else CommandJudge(choice)


def host_judge(host: str, program: Program) -> CommandJudge:
    if not program.one_shot:
        raise CompactorError(f"{host} cannot be asked with no tools and no saved session; give --judge a command")
    words = [find_program(program.name) or program.name, *program.one_shot.arguments]
    return CommandJudge(subprocess.list2cmdline(words) if WINDOWS else shlex.join(words), program.one_shot.environment)


def judge_notice(choice: str | None, host: str, program: Program, root: Path) -> str:
    """Says what a newly chosen judge is sent. With none chosen, suggests one where the host could use it."""
    if choice == OFF:
        return f"{host}: the judge is off."
    if choice:
        receiver = f"{program.name}'s own model" if choice == HOST else f"`{choice}`"
        return f"{host}: after each compaction, the judge sends {_SENDS} to {receiver}. `--judge {OFF}` ends that."
    with suppress(CompactorError):  # `doctor` reports a choice that cannot be read
        if program.can_instruct_summariser or chosen_judge(host, root):
            return ""
    flag, receiver = (HOST, f"{program.name}'s own model") if program.one_shot else ("COMMAND", "that command")
    return (
        f"{host}: its summariser cannot be asked which of your words last. Add `--judge {flag}` to have a model tell: "
        f"after each compaction, that sends {_SENDS} to {receiver}."
    )


def try_judge(judge: CommandJudge) -> str:
    """What is wrong with it, if anything. It is sent one made-up message."""
    _, warning = ask_judge(judge, Dialogue([Utterance(_TRIAL, line=1, turn=1)]), Redactor())
    return warning
