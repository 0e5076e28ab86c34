"""The first line of every snapshot, by which our own text is known when it comes back."""

import re

OPENING = "Record of this session before compaction"
MAKER = "made by the compactor hook"
START_LINE = f"Notes for the start of this session, {MAKER}. Newer messages override them."
_START_NOTICE = rf"{re.escape(START_LINE)}(?:\r?\n[ \t>]*(?:##|-) .*)*"
_FOOTER = r"\d+ facts? left out|Search: .{1,500} recall "


def first_line(compaction: int, project_policy: str = "") -> str:
    policy = f" under the project's policy {project_policy}" if project_policy else ""
    return f"{OPENING} {compaction}, {MAKER}{policy}. Newer messages override it."


def body_of(text: str) -> list[str]:
    """A snapshot's lines without its frame. A stored snapshot has only its text to show where the frame starts."""
    lines = text.splitlines()[1:]
    while lines and re.match(rf"{_FOOTER}|Broken invariants: ", lines[-1]):
        lines.pop()
    return lines


def split_snapshot(text: str) -> tuple[str, bool]:
    """The text before any snapshot in it, and whether there was one. Hosts always put snapshots last."""
    start = text.find(OPENING)
    while start >= 0 and MAKER not in text[start : start + 100]:
        start = text.find(OPENING, start + 1)
    return (text, False) if start < 0 else (text[:start], True)


def cut_start_notices(text: str) -> str:
    """A notice has only headings and bullets. It is no snapshot, so it settles nothing that a compaction is owed."""
    return re.sub(_START_NOTICE, "", text) if START_LINE in text else text


def cut_snapshots(text: str, may_be_pasted: bool = True) -> tuple[str, bool]:
    """A message without the snapshots in it, and whether there were any.

    A snapshot ends at its footer. One that a person pasted also ends at a blank line after its facts.
    """
    before, found = split_snapshot(text)
    if not found:
        return text, False
    rows = text[text.rindex(OPENING) :].split("\n")[1:]
    has_facts = False
    for index, row in enumerate(rows):
        bare = row.strip(" \t\r>`")
        if has_facts and re.match(_FOOTER, bare):
            return before + "\n".join(rows[index + 1 :]), True
        following = "".join(rows[index + 1 : index + 2]).lstrip(" \t>")
        if may_be_pasted and has_facts and not bare and not re.match(rf"\s*$|#|[-*] |{_FOOTER}", following):
            return before + "\n".join(rows[index + 1 :]), True
        has_facts |= bare.startswith("- ")
    return before, True  # in a template's own layout, nothing shows where the snapshot ends
