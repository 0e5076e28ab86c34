"""How much of a command's output is left once `head`, `tail` and `grep` have had it."""

import re

from msgspec import Struct

from compactor.shell.command import Command
from compactor.shell.wrappers import operands, option_values

_SEARCHES = frozenset("grep egrep rg findstr select-string".split())
_KEEP_THE_END = frozenset("tail head cat tee".split())


class View(Struct):
    is_cut: bool = False  # the end is missing
    is_mangled: bool = False  # by a filter that is not understood
    searches: int = 0
    words: tuple[str, ...] = ()  # what the last search looks for, in lower case

    @property
    def is_whole(self) -> bool:
        """The end is there, and with it any summary."""
        return not (self.is_cut or self.is_mangled or self.searches)

    def seeks_failures(self, of_tests: bool) -> bool:
        """It is a search that any failure would answer."""
        general = r"fail|test result" if of_tests else r"errors?(?: ts|\W*$)|fail"
        return self.searches == 1 and any(re.match(general, word) for word in self.words)

    def may_have_found(self, line: str) -> bool:
        """The line is a match of the search, or a count of matches."""
        return line.isdecimal() or any(word in line.lower() for word in self.words)


def view_through(filters: list[Command], lines_shown: int) -> View:
    view = View()
    for command in filters:
        if command.program in _SEARCHES:
            if not any(re.fullmatch(r"-[a-zA-Z]{0,5}v[a-zA-Z]{0,5}", word) for word in command.arguments):
                view.searches += 1
                view.words = _words_of(command)
        elif command.program == "head":
            view.is_cut |= lines_shown >= _lines_kept(command) or "-c" in command.words
        elif command.program not in _KEEP_THE_END:
            view.is_mangled = True
    return view


def _words_of(search: Command) -> tuple[str, ...]:
    """The plain words in each branch of the pattern. A transcript's own patterns are never run."""
    patterns = option_values(search.arguments, ("-e",)) or operands(search.arguments, ("-A", "-B", "-C", "-m"))[:1]
    branches = "|".join(patterns)[:300].lower().replace("\\", "").split("|")
    longest = (max(re.findall(r"[\w ./:-]+", branch), key=len, default="") for branch in branches)
    return tuple(word for text in longest if (word := text.strip(" .-")))


def _lines_kept(head: Command) -> int:
    number = re.search(r"[0-9]{1,6}", " ".join(head.arguments))
    return int(number[0]) if number else 10
