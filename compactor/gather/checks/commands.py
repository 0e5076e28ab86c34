"""Telling that a command is a check, and how much it checks."""

import re
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.gather.checks.tools import Strings, Tool, tool_named, tool_table
from compactor.gather.records import Run, Sort
from compactor.shell.command import Command
from compactor.shell.script import parse
from compactor.shell.wrappers import operands, option_values, program_name
from compactor.text.paths import join, parent

_LONGEST_WRAPPERS = 60


class _Runner(Struct, forbid_unknown_fields=True):
    language: str = ""
    runs_tools: bool = False
    own_commands: Strings = ()
    takes_many: bool = False
    default: str = ""
    full_script: str = ""
    skip_option: str = ""
    rehearses: Strings = ()


class _Scripts(Struct, forbid_unknown_fields=True):
    """data/check_scripts.toml explains each field."""

    interpreters: set[str]
    shows_text: set[str]
    only_looks: set[str]
    git_changes: set[str]
    not_checks: set[str]
    format_words: set[str]
    format_scripts: set[str]
    sorts: dict[Sort, set[str]]
    aliases: dict[str, str]
    options: dict[Literal["folder", "filters", "valued"], Strings]
    runners: dict[str, _Runner]


@cache
def _scripts() -> _Scripts:
    return convert(load_table("check_scripts"), _Scripts)


@lru_cache(maxsize=256)
def _may_check(program: str) -> bool:
    """By its name alone. Most commands, such as `cd` and `grep`, can be neither a check nor a formatter."""
    table = _scripts()
    tools = {*_calls_by_program("commands"), *_calls_by_program("fixed_by")}
    is_listed = program in tools.union(table.aliases, table.runners, table.interpreters)
    return is_listed or "lint" in program or bool(_sort_of(_stem(program)))


def run_of(command: Command) -> Run | None:
    if not _may_check(command.program):
        return None
    words = [_scripts().aliases.get(command.program, command.program), *command.arguments]
    if "--help" in words or "--version" in words:
        return None
    return _tool_run(words, command) or _runner_run(words, command) or _program_run(words, command)


def guessed_run(command: Command) -> Run | None:
    """Any other program, whose output will have to show that it ran tests."""
    if command.program in _scripts().shows_text or command.stdin or not {"-c", "-e"}.isdisjoint(command.words):
        return None
    filters = operands(command.arguments)
    return Run(command.program, "test", "", command_text(command), command.folder, filters=filters, is_script=True)


def does_work(command: Command) -> bool:
    """Whether it is more than a look around."""
    if command.program == "git":
        return command.git.action in _scripts().git_changes
    return not (command.piped or command.program in _scripts().shows_text or command.program in _scripts().only_looks)


def formatter_run(command: Command) -> Run | None:
    """Its name is empty if a script hides which formatter it is."""
    words = command.words
    if not (_may_check(command.program) and {"--check", "--diff", "--check-only"}.isdisjoint(words)):
        return None
    for needed, tool in _calls_by_program("fixed_by").get(words[0], ()):
        if all(word in words for word in needed):
            run = Run(tool.name, "lint", tool.language, command_text(command), command.folder)
            _limit(run, [word for word in operands(words[1:]) if word not in needed and "*" not in word])
            return run
    if words[0] in _scripts().runners and not _scripts().format_scripts.isdisjoint(words[1:3]):
        return Run("", "lint", "", command_text(command), command.folder)
    return None


def runs_announced(output: str) -> list[str]:
    """The names of the tools and scripts that a script runner says it runs."""
    scripts = re.findall(r"\n(?:\[\S*\] )?[>$] (.+)", f"\n{output}")[:30]
    return [name for script in scripts for name in _names_run_by(script)]


@lru_cache(maxsize=16)  # a project's few scripts are run again and again
def _names_run_by(script: str) -> list[str]:
    return [run.name for run in map(run_of, parse(script)) if run]


@cache
def _calls_by_program(column: Literal["commands", "fixed_by"]) -> dict[str, list[tuple[list[str], Tool]]]:
    """For each program, the words that must follow it, and the tool that it then is."""
    calls: dict[str, list[tuple[list[str], Tool]]] = {}
    for tool in tool_table().tools:
        for program, *needed in map(str.split, getattr(tool, column)):
            calls.setdefault(program, []).append((needed, tool))
    return calls


def _tool_run(words: list[str], command: Command) -> Run | None:
    """`pytest tests/`, `cargo clippy`."""
    for needed, tool in _calls_by_program("commands").get(words[0], ()):
        if not set(needed) <= set(words) or option_values(words, tool.never):
            continue
        valued = tool.valued + tool.filters + tool.excludes + tool.includes
        named = [word for word in operands(words[1:], valued) if not word.startswith("+")]
        leading = [word for word in needed if not word.startswith("-")]
        if words[0] in tool.takes_goals:
            return _run_with(tool, [], words, command)
        if named[: len(leading)] == leading:
            return _run_with(tool, named[len(leading) :], words, command)
    return None


def _run_with(tool: Tool, named: list[str], words: list[str], command: Command) -> Run:
    folder = join(command.folder, parent("".join(option_values(words, tool.manifest)[:1])))
    run = Run(tool.name, tool.sort, tool.language, command_text(command), folder, is_script=tool.sort == "all")
    _limit(run, named)
    prefixes = tuple(switch for switch in tool.switches if switch.endswith(":"))
    run.filters += option_values(words, tool.filters)
    run.filters += [f"not {value}" for value in option_values(words, tool.excludes)]
    run.filters += [word for word in words if word in tool.switches or word.startswith(prefixes)]
    run.includes = option_values(words, tool.includes)
    return run


def _runner_run(words: list[str], command: Command) -> Run | None:
    """`npm run lint`, `make test`, `gradle :app:check`, `pnpm vitest`."""
    if not (runner := _scripts().runners.get(words[0])):
        return None
    named, filters, folder = _runner_arguments(words)
    if runner.runs_tools and named and "run" not in words:
        if named[0] in runner.own_commands:
            return None
        if run := _tool_run(words[words.index(named[0]) :], command):
            run.filters += [value for value in filters if value not in run.filters]
            return run
    scripts, arguments = _checking_scripts(runner, named)
    own_words = words[: words.index("--")] if "--" in words else words
    if not scripts or not {"--dry-run", *runner.rehearses}.isdisjoint(own_words):
        return None
    sort, folder = _sort_of_all(scripts, runner, words), join(command.folder, folder)
    run = Run(" ".join(scripts), sort, runner.language, command_text(command), folder, filters=filters, is_script=True)
    run.runner = runner.language or words[0]
    _limit(run, arguments)
    return run


def _runner_arguments(words: list[str]) -> tuple[list[str], list[str], str]:
    """The scripts with their arguments, the filters, and the folder."""
    options = _scripts().options
    valued = options["folder"] + options["filters"] + options["valued"]
    named = [word for word in operands(words[1:], valued) if word not in ("run", "run-script", "task", "exec")]
    filters = option_values(words, options["filters"])
    if named[:1] == ["workspace"]:
        filters, named = filters + named[1:2], named[2:]
    return named, filters, "".join(option_values(words, options["folder"])[:1])


def _checking_scripts(runner: _Runner, named: list[str]) -> tuple[list[str], list[str]]:
    """The scripts that are checks, and the arguments that they get."""
    if not named and runner.default:
        return [runner.default], []
    scripts, arguments = named[:1], named[1:]
    if runner.takes_many:
        scripts, arguments = named, [word for word in named if "=" in word]
    return [script for script in scripts if "=" not in script and _sort_of(script)], arguments


def _sort_of_all(scripts: list[str], runner: _Runner, words: list[str]) -> Sort:
    sorts = set(filter(None, map(_sort_of, scripts)))
    is_full = runner.full_script in scripts and runner.skip_option not in words
    return sorts.pop() if len(sorts) == 1 and not is_full else "all"


def _program_run(words: list[str], command: Command) -> Run | None:
    """`python manage.py test`, `./run_tests.sh`, `node cart.test.js`."""
    program = words[0]
    if program in _scripts().interpreters:
        named = operands(words[1:])
        if not named or not {"-c", "-e", "-", "-n"}.isdisjoint(words[1:3]):
            return None
        words = [program_name(named[0]), *words[words.index(named[0]) + 1 :]]
        return _tool_run(words, command) or _file_run(words, command)
    if "lint" in program and "." not in program:  # there is a linter for everything, and most say so in their name
        run = Run(program, "lint", "", command_text(command), command.folder)
        _limit(run, operands(words[1:]))
        return run
    is_file = "." in program or program.startswith("run") or (command.typed and "/" in command.typed[0])
    return _file_run(words, command) if is_file else None


def _file_run(words: list[str], command: Command) -> Run | None:
    name = words[0]
    sort = _sort_of(_stem(name))
    if not sort or (sort == "all" and name.partition(".")[0] not in _scripts().sorts["all"]):
        return None
    return Run(name, sort, "", command_text(command), command.folder, filters=operands(words[1:]), is_script=True)


def _stem(file_name: str) -> str:
    return file_name.rpartition(".")[0] or file_name


def _sort_of(script: str) -> Sort | None:
    table = _scripts()
    parts = set(re.findall(r"e2e|[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", script[:100]).lower()))
    if parts & table.not_checks:
        return None
    if "check" in parts and parts & table.format_words:
        return "lint"
    if script.rpartition(":")[2].startswith(tuple(table.sorts["build"])):
        return "build"
    return next((sort for sort, words in table.sorts.items() if parts & words), None)


def _limit(run: Run, named: list[str]) -> None:
    """Add each argument to the run's filters or to its targets."""
    tool, is_by_package = tool_named(run.name), run.language in tool_table().languages.by_package
    for word in named[:30]:
        if word in tool.subcommands or word.isdigit():
            continue
        if "=" in word or ((run.is_script or tool.takes_names) and "/" not in word and word != "."):
            run.filters.append(word)
        else:
            is_one_package = is_by_package and not word.endswith(("...", ".go"))
            run.targets.append(join(run.folder, f"{word}/*" if is_one_package else word.removesuffix("...")))
    if run.targets == [run.folder]:
        run.targets = []


def command_text(command: Command) -> str:
    """As it was typed. Wrappers go if they are long or set variables, which may be secret."""
    start = command.typed[: len(command.typed) - len(command.arguments)]
    is_plain = sum(map(len, start)) < _LONGEST_WRAPPERS and not any("=" in word for word in start)
    words = command.typed if is_plain else command.words
    return " ".join(f"'{word}'" if " " in word or "|" in word else word for word in words)
