"""The one error that bad input raises."""


class CompactorError(Exception):
    """Bad input or usage. The message is one line that names the file and the cause."""


def nearest(word: str, choices: list[str]) -> str:
    """A hint for the end of an error message: the closest valid spelling, else all of them."""
    from difflib import get_close_matches

    close = get_close_matches(word, choices, n=1, cutoff=0.7)
    return f"did you mean {close[0]!r}?" if close else f"expected one of: {', '.join(sorted(set(choices)))}"
