"""How much of a command's output is left once `head`, `tail` and `grep` have had it."""

import re

from msgspec import Struct

from compactor.shell.command import Command
from compactor.shell.wrappers import operands, option_values
from compactor.text.strings import holds_any

_SEARCHES = frozenset("grep egrep rg findstr select-string".split())
_INVERTS = r"-[a-zA-Z]{0,5}v[a-zA-Z]{0,5}|--invert-match|-NotMatch"
_CHATTER = r"warn|deprecat|notice|info|debug|compiling|download|no test files|cached|skip|pass|ok$|=== run|.?$"
_KEEP_THE_END = frozenset("tail head cat tee".split())


class View(Struct):
    is_cut: bool = False  # the end is missing
    is_mangled: bool = False  # by a filter that is not understood
    searches: int = 0
    words: tuple[str, ...] = ()  # what the last search looks for, in lower case
    hidden: tuple[str, ...] = ()  # what `grep -v` takes out, unless that is mere chatter

    @property
    def is_whole(self) -> bool:
        """The end is there, and with it any summary."""
        return not (self.is_cut or self.is_mangled or self.searches or self.hidden)

    def seeks_failures(self, of_tests: bool) -> bool:
        """It is a search that any failure would answer."""
        general = r"fail|test result" if of_tests else r"errors?(?: ts|\W*$)|fail"
        return self.searches == 1 and not self.hidden and any(re.match(general, word) for word in self.words)

    def may_have_found(self, line: str) -> bool:
        """The line is a match of the search, or a count of matches."""
        return line.isdecimal() or holds_any(line.lower(), self.words)


def view_through(filters: list[Command], lines_shown: int) -> View:
    view = View()
    for command in filters:
        if command.program in _SEARCHES:
            if any(re.fullmatch(_INVERTS, word) for word in command.arguments):
                view.hidden += tuple(word for word in _words_of(command) if not re.match(_CHATTER, word))
                view.is_mangled |= "-f" in command.words or any(re.match("error|fail", word) for word in view.hidden)
            else:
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
