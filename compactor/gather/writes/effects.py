"""Which shell commands reach outside the work tree, and what their output says of the outcome."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.gather.writes.sql import destructive_statements
from compactor.shell.command import Command
from compactor.shell.wrappers import operands, option_values
from compactor.text.paths import base_name, is_temporary

_REFUSED = (
    r"(?mi)^ {0,4}(?:error\b|fatal:|npm (?:ERR!|error)|failed to |GraphQL:|HTTP [45]\d\d|✘|X |curl: \(\d)"
    r"|^ ! \[(?:remote )?rejected\]|^[^\n]{0,80}(?:create failed|already exists:)"
)
_LONGEST_NAME = 4  # in words
_MIGRATION_SCRIPT = (
    r"(?:(?:db|prisma|drizzle)[:_-])?(?:migrate|migrations?[:_-]run)(?:[:_-](?:up|down|deploy|latest|prod|dev|reset))?"
    r"|db[:_-](?:push|reset|drop|rollback)"
)
_DEPLOY_FILE = re.compile(r"(?:deploy|publish|release)[\w-]*\.sh")
_DESTROYS_WORK = (
    r"rm (?:.* )?(?:-[a-zA-Z]*[rR]|--recursive)|find .* -delete|dd .*of=|mkfs|docker (?:\w+ )?prune|docker volume rm"
    r"|docker[ -]compose down .*(?:-v|--volumes)"
    r"|git (?:reset .*--hard|clean -\w*f|checkout (?:.* )?(?:--|\.)(?: |$)|restore |branch -D|filter-)"
    r"|git stash (?:drop|clear)"
)


class Group(Struct, frozen=True, forbid_unknown_fields=True):
    """Commands that are treated alike. `data/writes.toml` explains the fields."""

    worth: float
    commands: tuple[str, ...] = ()
    verbs: frozenset[str] = frozenset()
    looks_with: frozenset[str] = frozenset()
    makes_another: bool = False
    is_routine: bool = False
    has_title: bool = False
    exits_well_on_error: bool = False
    done_label: str = ""
    record: str = ""
    proof: str = ""
    refusal: str = ""


class _Table(Struct, forbid_unknown_fields=True):
    rehearsal_options: frozenset[str]
    valued_options: frozenset[str]
    bare_options: frozenset[str]
    script_runners: frozenset[str]
    interpreters: frozenset[str]
    sql_clients: frozenset[str]
    groups: dict[str, Group]


class Effect(NamedTuple):
    group: Group
    name: tuple[str, ...]  # such as ("gh", "pr", "create")
    text: str  # the command, without what it sends
    title: str = ""
    topic: str = ""  # commands with one topic replace each other; by default it is the text


@cache
def _table() -> _Table:
    return convert(load_table("writes"), _Table)


@cache
def _commands() -> dict[tuple[str, ...], Group]:
    return {tuple(name.split()): group for group in _table().groups.values() for name in group.commands}


@cache
def _programs() -> frozenset[str]:
    return _table().script_runners | {name[0] for name in _commands()}


@cache
def all_verbs() -> frozenset[str]:
    """The words that name any write. A commit is none, but a "yes" to one does not allow a push."""
    verbs = [verb for group in _table().groups.values() for verb in group.verbs]
    return frozenset([*verbs, "commit", "pr", "mr", "merge", "comment"])


def effect_of(command: Command) -> Effect | None:
    program, words = command.program, command.arguments
    if program == "git":
        effect = _push(command)
    elif program == "curl" or (program == "gh" and words[:1] == ["api"]):
        effect = _request(command)
    elif program in _table().sql_clients:
        return _sql(command)  # its -h names a host, and is no rehearsal
    else:
        effect = _listed_command(command) or _script(command)
    if effect and _table().rehearsal_options.isdisjoint(word.partition("=")[0] for word in words):
        return effect
    return None


def danger_of(command: Command) -> Effect | None:
    """A command that destroys local work. It matters only if it was rejected."""
    call = command.git
    words = ["git", call.action, *call.words] if call.action else command.words
    text = " ".join(words[:8])
    return Effect(_table().groups["danger"], (command.program,), text) if re.match(_DESTROYS_WORK, text) else None


def _listed_command(command: Command) -> Effect | None:
    program, arguments = command.program, command.arguments
    if program in _table().interpreters and arguments:  # as in `python manage.py migrate`
        program, arguments = base_name(arguments[0]), arguments[1:]
    if program not in _programs():
        return None
    named = [program, *operands(arguments, _table().valued_options)]
    if program in _table().script_runners and named[1:] and named[1] in _programs():  # `pnpm prisma db push`
        del named[0]
    for length in range(_LONGEST_NAME, 0, -1):
        name = tuple(named[:length])
        if (group := _commands().get(name)) and group.looks_with.isdisjoint(arguments):
            titles = option_values(command.arguments, ("--title", "-t")) if group.has_title else []
            return Effect(group, name, _text(command.words, named), titles[0] if titles else "")
    return None


def _script(command: Command) -> Effect | None:
    program, words = command.program, command.arguments
    named = [program, *words]
    if program in _table().script_runners:
        named = [program, *operands(words, _table().valued_options)]
        script = next((word for word in named[1:3] if word != "run"), "")
        if re.fullmatch(_MIGRATION_SCRIPT, script):
            return Effect(_table().groups["migrate"], (program,), _text(command.words, named))
        deploys = bool(re.match(r"(?:deploy|publish)(?:$|[:_-](?!check|dry|test|local))", script))
    elif program == "vercel":
        deploys = "--prod" in words
    else:
        deploys = bool(_DEPLOY_FILE.fullmatch(program))
    return Effect(_table().groups["script"], (program,), _text(command.words, named)) if deploys else None


def _sql(command: Command) -> Effect | None:
    """The database's address is left out, since it may hold a password."""
    words = command.arguments
    if any(word == ":memory:" or is_temporary(word) for word in operands(words)[:1]):
        return None
    scripts = [word.partition("=")[2] if word.startswith("--") else word for word in words if " " in word]
    found = [statement for script in (*scripts, command.stdin) for statement in destructive_statements(script)]
    if not found:
        return None
    more = f" and {len(found) - 3} more" if len(found) > 3 else ""
    return Effect(_table().groups["sql"], (command.program,), f"{command.program}: {', '.join(found[:3])}{more}")


def _text(words: list[str], named: list[str]) -> str:
    """Without any word that may be an option's value, since that could be a password."""
    bare = _table().bare_options
    values = {word for option, word in pairwise(words) if re.fullmatch("-[^=]*", option) and option not in bare}
    return " ".join([word for word in named if word not in values and "$" not in word and "=" not in word][:5])


def _push(command: Command) -> Effect | None:
    action, words, _ = command.git
    if action != "push" or "-n" in words:
        return None
    kept = [
        word for word in words if not word.startswith("-") or word.startswith(("-f", "--for", "-d", "--del", "--tags"))
    ]
    text = " ".join(["git push", *(word for word in kept if "$" not in word)])
    if any(re.match(r"[-:+]|v?\d+\.\d", word) for word in kept):
        return Effect(_table().groups["lasting_push"], ("git", "push"), text)
    return Effect(_table().groups["push"], ("git", "push"), text, topic="git push")


def _request(command: Command) -> Effect | None:
    """Only where the method is spelled out and changes something, and not on this machine."""
    words = command.arguments
    methods = option_values(words, ("-X", "--request", "--method")) + [w[2:] for w in words if w.startswith("-X")]
    method = next((m.upper() for m in methods if m.upper() in ("POST", "PUT", "PATCH", "DELETE")), "")
    target = method and next((word for word in words if re.match(r"https?://|/?(?:repos|orgs|user)/", word)), "")
    if not target or re.search(r"//(?:localhost|127\.|0\.0\.0\.0|\[::1|\$)|graphql|search|query", target):
        return None
    program, group = ("gh api", "gh_api") if command.program == "gh" else ("curl", "curl")
    address = target.partition("?")[0].rpartition("://")[2].rpartition("@")[2].lstrip("/")
    topic = f"{program} {method} {address.partition('/')[0]}"
    return Effect(_table().groups[group], (program, method.lower()), f"{program} {method} {address}", topic=topic)


def records_in(output: str, group: Group) -> list[str]:
    return list(dict.fromkeys(re.findall(group.record, output))) if group.record else []


def is_refused(output: str, group: Group) -> bool:
    return bool(re.search(group.refusal, output)) if group.refusal else "exists" in refusal_in(output)


def refusal_in(output: str) -> str:
    """The line with which the other side said no."""
    match = re.search(_REFUSED, output)
    return output[match.start() : match.start() + 1000].partition("\n")[0].strip() if match else ""
