"""Our entries in a settings file that we share with the user: hooks → event → group → hooks → handler."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.install.commands import Shell, flags_of, hook_line, hook_words, in_shell
from compactor.install.jsonc import Document, Route
from compactor.install.protocol import Command
from compactor.install.receipts import Receipt
from compactor.transcript.fields import as_dict, string

_NEW_FILE = "{}\n"


@dataclass(frozen=True)
class SettingsEntries:
    path: Path
    host: str
    events: dict[str, str]  # each one's matcher: names with | between, or empty for all
    options: dict[str, Any]  # what a handler holds besides its command
    shell: Shell = "sh"
    avoids_shell: bool = False  # a handler gets a list of `args`
    variables: Sequence[str] = ()  # a handler's `env` passes them on, where the host would strip them

    def with_hook(self, text: str | None, receipt: Receipt) -> str:
        document = self._parse(text)
        if text is not None and not text.strip():
            receipt.blank_file = text
        elif text is not None:
            receipt.blank_containers |= dict(self._blank_containers(document))
        for event in self.events:
            document = self._with_handler(document, event)
        return document.text

    def without_hook(self, text: str, receipt: Receipt) -> str | None:
        if not self.commands(text):
            return text
        document = self._parse(text)
        while found := next(self._handlers(document), None):
            document = _pruned(document.without(found[0]), found[0][:-1], receipt)
        if "".join(document.text.split()) != "{}" or "" in receipt.blank_containers:
            return document.text
        is_kept_elsewhere = self.path.is_symlink() and receipt.blank_file is None
        return document.text if is_kept_elsewhere else receipt.blank_file

    def commands(self, text: str) -> dict[str, Command]:
        document = self._parse(text)
        return {
            str(route[1]): shlex.split(line) if document.find((*route, "args")) else in_shell(self.shell, line)
            for route, line in self._handlers(document)
        }

    def missing(self, text: str) -> list[str]:
        document = self._parse(text)
        matchers = {event: self._matcher_to_add(document, event) for event in self.events}
        return [f"{event} ({names})" if names else event for event, names in matchers.items() if names is not None]

    def _parse(self, text: str | None) -> Document:
        try:
            document = Document(text if text and text.strip() else _NEW_FILE)
        except json.JSONDecodeError as error:
            raise CompactorError(f"{self.path}: line {error.lineno}: invalid JSON: {error.msg}") from error
        for route in self._containers():
            kind, noun = (list, "a list") if len(route) == 2 else (dict, "an object")
            if (node := document.find(route)) and not isinstance(node.value, kind):
                raise CompactorError(f"{self.path}: {'.'.join(map(str, route)) or 'the file'} is not {noun}")
        return document

    def _containers(self) -> list[Route]:
        return [(), ("hooks",), *(("hooks", event) for event in self.events)]

    def _blank_containers(self, document: Document) -> Iterator[tuple[str, str]]:
        for route in self._containers():
            if document.find(route) and not document.inside(route).strip():
                yield _name(route), document.inside(route)

    def _handlers(self, document: Document) -> Iterator[tuple[Route, str]]:
        """Ours, under any event, each with its command line."""
        for event, groups in as_dict(document.root.value.get("hooks")).items():
            for index, group in _numbered(groups):
                for place, handler in _numbered(group.get("hooks")):
                    if flags_of(line := _line_of(handler), self.host) is not None:
                        yield ("hooks", event, index, "hooks", place), line

    def _matcher_to_add(self, document: Document, event: str) -> str | None:
        """None if our handlers already run whenever they should."""
        groups = as_dict(document.root.value.get("hooks")).get(event, [])
        matchers = [groups[route[2]].get("matcher") for route, _ in self._handlers(document) if route[1] == event]
        if not matchers:
            return self.events[event]
        names = filter(None, self.events[event].split("|"))
        return "|".join(name for name in names if not any(_matches(matcher, name) for matcher in matchers)) or None

    def _with_handler(self, document: Document, event: str) -> Document:
        ours = [(route, line) for route, line in self._handlers(document) if route[1] == event]
        for route, line in ours:  # changed in place: the user may have added flags, and Codex trusts by position
            old = document.find(route)
            for key, value in self._fields(flags_of(line, self.host) or "", old.value if old else {}).items():
                if not (node := document.find((*route, key))):
                    document = document.with_member(route, value, key)
                elif node.value != value:
                    document = document.with_value((*route, key), value)
        # An old group is not widened: it may hold the user's hooks too, and Codex would have it approved again.
        if (matcher := self._matcher_to_add(document, event)) is None:
            return document
        flags = next(filter(None, (flags_of(line, self.host) for _, line in self._handlers(document))), "")
        handler = {"type": "command"} | self._fields(flags, {}) | self.options
        group = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        if document.find(("hooks", event)):
            return document.with_member(("hooks", event), group)
        if document.find(("hooks",)):
            return document.with_member(("hooks",), [group], event)
        return document.with_member((), {event: [group]}, "hooks")

    def _fields(self, flags: str, old: dict[str, Any]) -> dict[str, Any]:
        """Those that `install` keeps up to date."""
        fields: dict[str, Any] = {"command": hook_line(self.shell, self.host, flags=flags)}
        needs_shell = "$" in flags or "~" in flags
        if "args" in old or (self.avoids_shell and not needs_shell):
            program, *arguments = hook_words(self.host, *shlex.split(flags))
            fields = {"command": program, "args": arguments}
        if self.variables:
            fields["env"] = {name: f"${name}" for name in self.variables} | as_dict(old.get("env"))
        return fields


def _line_of(handler: dict[str, Any]) -> str:
    command, arguments = string(handler.get("command")), handler.get("args")
    return shlex.join([command, *map(str, arguments)]) if isinstance(arguments, list) else command


def _matches(matcher: object, name: str) -> bool:
    with suppress(re.error):
        return not matcher or matcher == "*" or bool(re.search(str(matcher), name))
    return False


def _pruned(document: Document, route: Route, receipt: Receipt) -> Document:
    """Take out the container at `route`, and those around it, as far as they held only our handler."""
    while not document.inside(route).strip():
        if _name(route) in receipt.blank_containers:
            return document.with_inside(route, receipt.blank_containers[_name(route)])
        if not route:
            break
        gone = route[:-1] if len(route) == 4 else route  # a group goes with its last handler
        document, route = document.without(gone), gone[:-1]
    return document


def _name(route: Route) -> str:
    return "/".join(map(str, route))


def _numbered(value: Any) -> list[tuple[int, dict[str, Any]]]:
    return list(enumerate(map(as_dict, value))) if isinstance(value, list) else []
