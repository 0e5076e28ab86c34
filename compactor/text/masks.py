"""What stands where text was taken out."""

from collections.abc import Iterable

MASK = "[redacted]"


def with_masks(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spans that touch or overlap get one mask."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]
