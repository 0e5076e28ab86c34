"""Seeing through programs that only run another: `timeout 60 uv run python -m pytest` is `pytest`."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from compactor.shell.command import Command
from compactor.text.paths import join

_MOST_LAYERS = 8
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VERSIONED = re.compile(r"(python|pypy|pip)[\d.]+")
_CONTAINER = "-e --env -u --user -w --workdir -v --volume -p --name --network --entrypoint --platform --env-file"


class _Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    operands: int = 0  # how many words of its own come before the command
    folder: str = ""  # its options that name the folder to run in
    elsewhere: bool = False  # the command sees other files than the agent's


_WRAPPERS = {
    **dict.fromkeys("time nohup exec builtin stdbuf caffeinate xvfb-run xcrun unbuffer setsid".split(), _Wrapper()),
    **dict.fromkeys(("bundle exec", "pipenv run", "pdm run", "hatch run", "rye run", "pipx run"), _Wrapper()),
    **dict.fromkeys(("coverage run", "cross-env", "nyc", "c8", "devbox run", "yarn exec", "yarn dlx"), _Wrapper()),
    **dict.fromkeys(("npx", "bunx", "bun x", "pnpx", "npm exec", "pnpm dlx"), _Wrapper("-p --package -w")),
    **dict.fromkeys(("timeout", "gtimeout"), _Wrapper("-s -k --signal --kill-after", operands=1)),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _Wrapper("-n --name -p --prefix")),
    **dict.fromkeys(("mise exec", "mise x", "op run", "doppler run", "dotenv"), _Wrapper("-e -f")),
    **dict.fromkeys(
        ("uv run", "uvx"),
        _Wrapper("--with --python -p --extra --group --package --project --from --env-file", folder="--directory"),
    ),
    **dict.fromkeys(
        ("docker exec", "docker run", "podman exec", "podman run", "docker-compose exec", "docker-compose run"),
        _Wrapper(_CONTAINER, operands=1, elsewhere=True),
    ),
    **dict.fromkeys(("docker compose exec", "docker compose run"), _Wrapper(_CONTAINER, operands=1, elsewhere=True)),
    "kubectl exec": _Wrapper("-n --namespace -c --container", operands=1, elsewhere=True),
    "ssh": _Wrapper("-i -p -o -l -F -J -L -R", operands=1, elsewhere=True),
    "env": _Wrapper("-u", folder="-C --chdir"),
    "sudo": _Wrapper("-u -g"),
    "nice": _Wrapper("-n"),
    "poetry run": _Wrapper(folder="-C --directory"),
    "pnpm exec": _Wrapper("--filter -F", folder="-C --dir"),
    "direnv exec": _Wrapper(operands=1),
    "rustup run": _Wrapper(operands=1),
    "nix develop": _Wrapper(),
}
_FIRST_WORDS = frozenset(name.split()[0] for name in _WRAPPERS)
_SHELLS = frozenset("sh bash zsh dash ksh fish pwsh powershell cmd".split())
_PYTHONS = ("python", "py", "pypy")
_MAY_WRAP = _FIRST_WORDS.union(_SHELLS, _PYTHONS)


def is_assignment(word: str) -> bool:
    return "=" in word and bool(_ASSIGNMENT.match(word))


def program_name(word: str) -> str:
    if word.isalpha():
        return word.lower()
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = name[:-4] if name.endswith((".exe", ".bat", ".cmd")) else name
    name = name.partition("@")[0] or name
    return versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name


def unwrap(command: Command) -> str:
    """Make it the innermost command. If that is a shell that was handed a script, return the script."""
    for layer in range(_MOST_LAYERS + 1):
        words = command.words
        program = command.program = words[0] = program_name(words[0])
        if program not in _MAY_WRAP or layer == _MOST_LAYERS:
            break
        if program in _SHELLS:
            return _script_in(words)
        inner = _inside(command)
        if program == "ssh" or not inner:
            return " ".join(inner)
        command.words = inner
    return ""


def _script_in(words: list[str]) -> str:
    for at, word in enumerate(words[:-1]):
        if re.fullmatch(r"-[a-z]{0,3}c|-Command|/[cC]", word):
            return words[at + 1] if words[0].endswith("sh") else " ".join(words[at + 1 :])
    return ""


def _inside(command: Command) -> list[str]:
    words = _without_compose_options(command.words)
    if words[0] in _PYTHONS:
        return words[words.index("-m") + 1 :] if "-m" in words[1:4] else []
    for length in (3, 2, 1):
        if wrapper := _WRAPPERS.get(" ".join(words[:length])):
            return _past(wrapper, words[length:], command)
    return []


def _without_compose_options(words: list[str]) -> list[str]:
    start = 1 if words[0] == "docker-compose" else 2 if words[:2] == ["docker", "compose"] else len(words)
    end = start
    while words[end : end + 1] in (["-f"], ["--file"], ["-p"], ["--profile"], ["--env-file"]):
        end += 2
    return words[:start] + words[end:]


def _past(wrapper: _Wrapper, words: list[str], command: Command) -> list[str]:
    at, own, folders = 0, wrapper.operands, wrapper.folder.split()
    while at < len(words):
        word = words[at]
        if word in folders:
            command.folder = join(command.folder, "".join(words[at + 1 : at + 2]))
            at += 1
        elif word in wrapper.valued.split():
            at += 1
        elif not (word.startswith("-") or is_assignment(word) or ("--" in words[at + 1 : at + 2] and "@" in word)):
            if not own:
                break
            own -= 1
        at += 1
    command.elsewhere |= wrapper.elsewhere
    return words[at:]


def operands(words: Sequence[str], valued: Collection[str] = ()) -> list[str]:
    """The words that are neither options nor the values of the `valued` options."""
    found, is_value = [], False
    for word in words:
        if not is_value and not word.startswith("-"):
            found.append(word)
        is_value = not is_value and word in valued
    return found


def option_values(words: Sequence[str], names: Collection[str]) -> list[str]:
    """The values given as `--name value` or `--name=value`."""
    found = []
    for at, word in enumerate(words):
        name, sign, value = word.partition("=")
        if name in names:
            found.append(value if sign else "".join(words[at + 1 : at + 2]))
    return found
