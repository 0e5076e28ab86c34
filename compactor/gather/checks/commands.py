"""Telling that a command is a check, and how much it checks."""

import re
from functools import cache, lru_cache
from typing import Literal

from compactor.gather.checks.run import Run
from compactor.gather.checks.tool import Sort, Tool
from compactor.gather.checks.tools import TOOLS
from compactor.shell.command import Command
from compactor.shell.script import parse
from compactor.shell.wrappers import operands, option_values, program_name
from compactor.text.paths import join, parent

_ALIASES = {"mvnw": "mvn", "gradlew": "gradle", "gmake": "make"}
_INTERPRETERS = frozenset("python py node tsx ts-node bun ruby php bash sh zsh pwsh".split())
_PACKAGE_MANAGERS = frozenset("npm pnpm yarn bun".split())
_RUNNERS = {  # programs that run named scripts, and the language that those are likely in
    **dict.fromkeys((*_PACKAGE_MANAGERS, "turbo", "nx", "lerna", "deno"), "javascript"),
    **dict.fromkeys("make just task mise bazel moon docker terraform helm flutter dart cabal stack lein".split(), ""),
    **dict.fromkeys("poe hatch pdm invoke".split(), "python"),
    "gradle": "jvm", "rake": "ruby", "composer": "php", "mix": "elixir", "zig": "zig",
}  # fmt: skip
_RUNNER_FOLDERS = ("-C", "--directory", "--dir", "--prefix", "--cwd")
_RUNNER_FILTERS = ("--filter", "-F", "-w", "--workspace", "--tests", "-t", "-k", "-g", "--grep", "--testNamePattern")
_RUNNER_VALUED = (*_RUNNER_FOLDERS, *_RUNNER_FILTERS, "-f", "-j", "-x", "--reporter", "--config", "--timeout")
_SORT_WORDS: dict[Sort, frozenset[str]] = {
    "types": frozenset("typecheck types type tsc mypy pyright".split()),
    "lint": frozenset("lint eslint clippy vet rubocop analyze ktlint detekt checkstyle spotless".split()),
    "test": frozenset("test tests spec specs e2e pytest jest vitest unit integration coverage".split()),
    "build": frozenset("build compile assemble".split()),
    "all": frozenset("check checks ci verify validate precommit qa".split()),
}
_NOT_CHECKS = frozenset("watch dev serve start clean install setup gen generate seed ui up down new add logs".split())

_NOISE = re.compile(
    r"-[qvsx]+|--(?:quiet|verbose|silent|no-header|no-?colou?r|nocapture|(?:tb|colou?r|reporter|console)=.*)"
)
_TIMERS = frozenset("time timeout gtimeout nice nohup env".split())
_SHOWS_TEXT = frozenset(
    "cat tail head less sed awk grep egrep rg nl jq bat diff git gh glab curl wget find xargs ls get-content".split()
)


def tool_named(name: str) -> Tool | None:
    return next((tool for tool in TOOLS if tool.name == name), None)


def run_of(command: Command) -> Run | None:
    words = [_ALIASES.get(command.program, command.program), *command.arguments]
    if "--help" in words or "--version" in words:
        return None
    return _known(words, command) or _script(words, command) or _program(words, command)


def guessed_run(command: Command) -> Run | None:
    """Any other program, whose output will have to show that it ran tests."""
    if command.program in _SHOWS_TEXT or command.stdin or not {"-c", "-e"}.isdisjoint(command.words):
        return None
    return Run(command.program, "test", "", _text(command), command.folder, [], operands(command.arguments), [], True)


def mending_run(command: Command) -> Run | None:
    """A formatter. Its name is empty if a script hides which."""
    words = command.words
    may_mend = words[0] in _RUNNERS or words[0] in _ways("fixed_by")
    if not may_mend or not {"--check", "--diff", "--check-only"}.isdisjoint(words):
        return None
    for needed, tool in _ways("fixed_by").get(words[0], ()):
        if all(word in words for word in needed):
            run = Run(tool.name, "lint", tool.language, _text(command), command.folder)
            _limit(run, [word for word in operands(words[1:]) if word not in needed and "*" not in word])
            return run
    if words[0] in _RUNNERS and not {"format", "fmt", "format:fix", "format:write"}.isdisjoint(words[1:3]):
        return Run("", "lint", "", _text(command), command.folder)
    return None


def runs_announced(output: str) -> list[str]:
    """The names of the tools and scripts that a script runner says it runs."""
    said = re.findall(r"\n(?:\[\S*\] )?[>$] (.+)", f"\n{output}")
    return [name for script in said[:30] for name in _names_run_by(script)]


@lru_cache(maxsize=16)  # a project has few scripts, and runs them over and over
def _names_run_by(script: str) -> tuple[str, ...]:
    return tuple(run.name for run in map(run_of, parse(script)) if run)


@cache
def _ways(column: Literal["commands", "fixed_by"]) -> dict[str, list[tuple[list[str], Tool]]]:
    ways: dict[str, list[tuple[list[str], Tool]]] = {}
    for tool in TOOLS:
        for way in filter(None, getattr(tool, column).split(",")):
            program, *rest = way.split()
            ways.setdefault(program, []).append((rest, tool))
    return ways


def _known(words: list[str], command: Command) -> Run | None:
    for needed, tool in _ways("commands").get(words[0], ()):
        if not all(map(words.__contains__, needed)):
            continue
        valued = f"{tool.valued} {tool.filters} {tool.excludes} {tool.includes}".split()
        named = [word for word in operands(words[1:], valued) if not word.startswith("+")]
        leading = [word for word in needed if not word.startswith("-")]
        has_goals = words[0] in ("mvn", "xcodebuild")  # several, in any order
        if not (has_goals or named[: len(leading)] == leading) or option_values(words, tool.never.split()):
            continue
        manifest = "".join(option_values(words, ("--manifest-path",))[:1])
        run = Run(tool.name, tool.sort, tool.language, _text(command), join(command.folder, parent(manifest)))
        run.is_script = tool.sort == "all"
        _limit(run, [] if has_goals else named[len(leading) :])
        run.filters += option_values(words, tool.filters.split())
        run.filters += [f"not {value}" for value in option_values(words, tool.excludes.split())]
        run.filters += [word for word in words if word in tool.switches.split() or word.startswith("-only-testing:")]
        run.includes = option_values(words, tool.includes.split())
        return run
    return None


def _script(words: list[str], command: Command) -> Run | None:
    """`npm run lint`, `make test`, `gradle :app:check`."""
    if words[0] not in _RUNNERS:
        return None
    named = [word for word in operands(words[1:], _RUNNER_VALUED) if word not in ("run", "run-script", "task", "exec")]
    folder = join(command.folder, "".join(option_values(words, _RUNNER_FOLDERS)[:1]))
    filters = option_values(words, _RUNNER_FILTERS)
    if named[:1] == ["workspace"]:
        filters, named = filters + named[1:2], named[2:]
    if words[0] in _PACKAGE_MANAGERS and named and "run" not in words:
        if named[0] == "ci":
            return None
        if run := _known(words[words.index(named[0]) :], command):  # `pnpm vitest`
            run.filters += [value for value in filters if value not in run.filters]
            return run
    takes_many = words[0] in ("make", "gradle", "rake", "turbo")
    scripts = [word for word in (named if takes_many else named[:1]) if "=" not in word and _sort_of(word)]
    if not scripts and (named or words[0] != "make"):
        return None
    sorts = {_sort_of(script) or "build" for script in scripts} or {"build"}
    is_full = words[0] == "gradle" and "build" in scripts and "-x" not in words
    sort: Sort = "all" if len(sorts) > 1 or is_full else sorts.pop()
    run = Run(" ".join(scripts) or "build", sort, _RUNNERS[words[0]], _text(command), folder, [], filters, [], True)
    _limit(run, [word for word in named if "=" in word] if takes_many else named[1:])
    return run


def _program(words: list[str], command: Command) -> Run | None:
    """`python manage.py test`, `./run_tests.sh`, `node cart.test.js`."""
    if words[0] in _INTERPRETERS:
        named = operands(words[1:])
        if not named or not {"-c", "-e", "-", "-n"}.isdisjoint(words[1:3]):
            return None
        words = [program_name(named[0]), *words[words.index(named[0]) + 1 :]]
        if run := _known(words, command):
            return run
    elif "lint" in words[0] and "." not in words[0]:  # there is a linter for everything, and most say so in their name
        run = Run(words[0], "lint", "", _text(command), command.folder)
        _limit(run, operands(words[1:]))
        return run
    elif "." not in words[0] and not words[0].startswith("run") and not (command.typed and "/" in command.typed[0]):
        return None
    sort = _sort_of(words[0].rpartition(".")[0] or words[0])
    if not sort or (sort == "all" and words[0].partition(".")[0] not in _SORT_WORDS["all"]):
        return None
    return Run(words[0], sort, "", _text(command), command.folder, [], operands(words[1:]), [], True)


@lru_cache(maxsize=16)
def _sort_of(script: str) -> Sort | None:
    parts = set(re.findall(r"e2e|[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", script[:100]).lower()))
    if parts & _NOT_CHECKS:
        return None
    if "check" in parts and parts & {"format", "fmt", "prettier"}:
        return "lint"
    if script.rpartition(":")[2].startswith(("build", "compile", "assemble")):
        return "build"
    return next((sort for sort, words in _SORT_WORDS.items() if parts & words), None)


def _limit(run: Run, named: list[str]) -> None:
    for word in named[:30]:
        is_name = run.language == "rust" or run.is_script or run.name in ("jest", "vitest", "unittest", "playwright")
        if word == "discover" or word.isdigit():
            continue
        if "=" in word or (is_name and "/" not in word and word != "."):
            run.filters.append(word)
        else:
            is_one_package = run.language == "go" and not word.endswith(("...", ".go"))
            run.targets.append(join(run.folder, f"{word}/*" if is_one_package else word.removesuffix("...")))
    if run.targets == [run.folder]:
        run.targets = []


def _text(command: Command) -> str:
    """The command without long wrappers, and without the options that only change what it prints."""
    wrappers = command.typed[: len(command.typed) - len(command.words)]
    is_needed = sum(map(len, [*wrappers, *command.typed[len(wrappers) :][:1]])) < 40 and _TIMERS.isdisjoint(wrappers)
    words = [word for word in (command.typed if is_needed else command.words) if not _NOISE.fullmatch(word)]
    return " ".join(f"'{word}'" if " " in word or "|" in word else word for word in words).removesuffix(" --")
