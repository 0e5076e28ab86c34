"""The first line of every snapshot, by which our own text is known when it comes back."""

OPENING = "Record of this session before compaction"
MAKER = "made by the compactor hook"


def first_line(compaction: int, project_policy: str = "") -> str:
    policy = f" under the project's policy {project_policy}" if project_policy else ""
    return f"{OPENING} {compaction}, {MAKER}{policy}. Newer messages override it."


def split_snapshot(text: str) -> tuple[str, bool]:
    """The text before any snapshot in it, and whether there was one. Snapshots always come last."""
    start = text.find(OPENING)
    if start < 0 or MAKER not in text[start : start + 100]:
        return text, False
    return text[:start], True
