"""The English words that turn a statement into its opposite."""

_NOT = ("not", "no", "never", "dont", "cant", "cannot", "wont")
LEAVING_OUT = ("without", "avoid")  # these negate only the words that follow them


def negation_pattern(*others: str) -> str:
    """A pattern for "not" in any form, or for one of the `others`, which a caller counts as negations too."""
    return rf"(?:n['’]t\b|\b(?:{'|'.join(_NOT + others)})\b)"
