"""Telling that a command is a check, and how much it checks."""

import re
from dataclasses import dataclass, field
from functools import cache

from compactor.gather.checks.tool import Sort, Tool
from compactor.gather.checks.tools import TOOLS
from compactor.gather.paths import is_within, join
from compactor.gather.shell.script import Command
from compactor.gather.shell.wrappers import operands, option_values, program_name

_ALIASES = {"mvnw": "mvn", "gradlew": "gradle", "gmake": "make"}
_INTERPRETERS = frozenset("python py node tsx ts-node bun ruby php bash sh zsh pwsh".split())
_PACKAGE_MANAGERS = frozenset("npm pnpm yarn bun".split())
_RUNNERS = {  # programs that run named scripts, and the language that those are likely in
    **dict.fromkeys((*_PACKAGE_MANAGERS, "turbo", "nx", "lerna", "deno"), "javascript"),
    **dict.fromkeys("make just task mise bazel moon".split(), ""),
    **dict.fromkeys("poe hatch pdm invoke".split(), "python"),
    "gradle": "jvm", "rake": "ruby", "composer": "php", "mix": "elixir", "zig": "zig",
}  # fmt: skip
_RUNNER_FOLDERS = ("-C", "--directory", "--dir", "--prefix", "--cwd")
_RUNNER_FILTERS = ("--filter", "-F", "-w", "--workspace", "--tests", "-t", "-k", "-g", "--grep", "--testNamePattern")
_RUNNER_VALUED = (*_RUNNER_FOLDERS, *_RUNNER_FILTERS, "-f", "-j", "-x", "--reporter", "--config", "--timeout")
_SORT_WORDS: dict[Sort, frozenset[str]] = {
    "types": frozenset("typecheck types type tsc mypy pyright".split()),
    "lint": frozenset("lint eslint clippy vet rubocop ktlint detekt checkstyle spotless".split()),
    "test": frozenset("test tests spec specs e2e pytest jest vitest unit integration coverage".split()),
    "build": frozenset("build compile assemble".split()),
    "all": frozenset("check checks ci verify validate precommit qa".split()),
}
_NOT_CHECKS = frozenset("watch dev serve start clean install setup gen generate seed ui up down new add".split())


@dataclass(slots=True)
class Run:
    """A check as it was asked for."""

    name: str  # the tool's, or the script's
    sort: Sort
    language: str
    text: str  # the command, to show
    folder: str
    targets: list[str] = field(default_factory=list)  # the paths that it is limited to
    filters: list[str] = field(default_factory=list)  # whatever else limits it
    is_script: bool = False  # what it runs is known only from its output

    @property
    def key(self) -> str:
        return " ".join([self.name, self.folder, *self.targets, *self.filters])

    @property
    def places(self) -> list[str]:
        return self.targets or [self.folder]

    def reaches(self, place: str) -> bool:
        return any(place.startswith((f"{own}::", f"{own}[", f"{own}:")) or is_within(place, own) for own in self.places)


def tool_named(name: str) -> Tool | None:
    return next((tool for tool in TOOLS if tool.name == name), None)


def run_of(command: Command) -> Run | None:
    words = [_ALIASES.get(command.program, command.program), *command.arguments]
    if "--help" in words or "--version" in words:
        return None
    return _known(words, command) or _script(words, command) or _program(words, command)


@cache
def _ways() -> dict[str, list[tuple[list[str], Tool]]]:
    ways: dict[str, list[tuple[list[str], Tool]]] = {}
    for tool in TOOLS:
        for way in filter(None, tool.commands.split(",")):
            program, *rest = way.split()
            ways.setdefault(program, []).append((rest, tool))
    return ways


def _known(words: list[str], command: Command) -> Run | None:
    for needed, tool in _ways().get(words[0], ()):
        valued = [*tool.valued.split(), *tool.filters.split()]
        named = [word for word in operands(words[1:], [*valued, "-C", "-c"]) if not word.startswith("+")]
        leading = [word for word in needed if not word.startswith("-")]
        is_goal = words[0] in ("mvn", "xcodebuild")  # these take several goals, in any order
        if not all(word in words for word in needed) or not (is_goal or named[: len(leading)] == leading):
            continue
        if any(word.partition("=")[0] in tool.never.split() for word in words):
            continue
        run = Run(tool.name, tool.sort, tool.language, _text(command), command.folder)
        if tool.name in ("git hook", "git merge", "gh"):
            run.text = " ".join([words[0], *(leading if tool.name == "git hook" else named[:3])])
        else:
            _limit(run, [] if is_goal else named[len(leading) :])
            run.filters += option_values(words, tool.filters.split())
            run.filters += [w for w in words if w in tool.switches.split() or w.startswith("-only-testing:")]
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
    run = Run(" ".join(scripts) or "build", sort, _RUNNERS[words[0]], _text(command), folder, [], filters, True)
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
    elif "." not in words[0] and not (command.typed and "/" in command.typed[0]):
        return None
    sort = _sort_of(words[0].rpartition(".")[0] or words[0])
    if not sort or (sort == "all" and words[0].partition(".")[0] not in _SORT_WORDS["all"]):
        return None
    return Run(words[0], sort, "", _text(command), command.folder, [], operands(words[1:]), True)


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
            run.targets.append(join(run.folder, word.removesuffix("...")))
    if run.targets == [run.folder]:
        run.targets = []


def _text(command: Command) -> str:
    """The command without its wrappers and the options that only change what it prints."""
    noise = r"-[qvsx]+|--(?:quiet|verbose|silent|no-header|no-?colou?r|nocapture|(?:tb|colou?r|reporter|console)=.*)"
    words = [word for word in command.words if not re.fullmatch(noise, word)]
    return " ".join(f"'{word}'" if " " in word or "|" in word else word for word in words).removesuffix(" --")
