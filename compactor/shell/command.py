"""One program's run within a script."""

from msgspec import Struct

from compactor.shell.git import NOT_GIT, GitCall


class Command(Struct):
    words: list[str]  # without wrappers; the first is the program's bare name
    typed: list[str]  # with them
    folder: str  # where it runs
    elsewhere: bool  # in a container or on another machine
    outputs: list[str]  # where its standard output is redirected
    filters: list["Command"]  # the commands that its output goes through
    piped: bool = False  # it reads the output of the command before it
    stdin: str = ""  # its here-document
    hides_errors: bool = False  # its standard error is redirected to a file
    then: str = ";"  # what follows its pipeline: `;`, `&&`, `||` or `&`
    conditional: bool = False  # it is part of an `if`, a loop or a substitution, so the script's status is not its own
    stops_script: bool = False  # `set -e` holds
    pipefail: bool = False
    program: str = ""  # the first of its words
    arguments: list[str] = []  # the rest of them
    git: GitCall = NOT_GIT
