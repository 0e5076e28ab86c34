"""Migrating carried state from format 1, which was a dump of the gatherers' own fields."""

import re
from itertools import groupby
from typing import Any

from msgspec import convert

from compactor.gather.clock import SessionTime
from compactor.gather.context import Session

Data = dict[str, Any]

_GAP = " … "
# An effect was stored without its type, and is known by a field that only that type has.
_EFFECT_TYPES = {"path": "FileTouch", "items": "Todos", "markdown": "Plan", "name": "Setting"}


def migrate(state: Data) -> Data:
    checks, files, shelves = state["checks"], state["files"], state["extracts"]["shelves"]
    return {
        "format": 2,
        "session": state["session"],
        "dialogue": _dialogue(state["conversation"], state["session"]) | _plan(state["plans"]),
        "failures": [*checks["failures"]["fixed"].values(), *checks["failures"]["live"].values()],
        "checks": list(checks["others"].values()),
        "check_logs": checks["logs"],
        "last_error": _last_error(state["crashes"]["latest"], state["session"]),
        "changed_files": files["changed"],
        "changed_folders": files["tallies"],
        "read_files": files["read"],
        "last_commit_step": files["commit_step"],
        "writes": [_write(write) for write in state["writes"]["writes"].values()],
        **state["tasks"],
        **_workspace(state["workspace"], list(state["writes"]["writes"].values())),
        "extracted": [
            item | {"later_call_succeeded": bool(item["aside"])}
            for shelf in shelves.values()
            for item in shelf["items"].values()
        ],
        "extracts_dropped": {kind: shelf["forgotten"] for kind, shelf in shelves.items()},
        **_calls(state["calls"], state["extracts"]["approvals"]),
    }


def _last_error(crash: Data | None, session: Data) -> Data | None:
    """A crash was shown only until the user spoke again."""
    if not crash:
        return None
    command, _, error = crash["text"].removeprefix("`").partition("`: ")
    run = {"name": crash["program"], "sort": "all", "language": "", "text": command, "folder": session["start_folder"]}
    at, now = SessionTime(**crash["at"]), convert(session, Session)
    turn = now.turn if at.age(now) < 1 else None
    return {"run": run, "at": crash["at"] | {"turn": turn}, "tool": "", "tests": [], "count": 0, "error": error}


def _workspace(old: Data, writes: list[Data]) -> Data:
    """The branch and the worktree were settings, and a push was only a write."""
    settings = dict(old["settings"])
    repository = {
        "branch": settings.pop("branch", None),
        "reported_branch": old["reported_branch"],
        "entered": settings.pop("worktree", {}).get("text", ""),
    }
    for write in writes:
        if write["is_routine"] and (status := write["evidence"]["status"]) in ("done", "failed"):
            repository["push"] = write | {"is_done": status == "done", "error": write["detail"], "folder": ""}
    return {"settings": settings, "skills": old["skills"], "repository": repository}


def _write(write: Data) -> Data:
    label = "last push" if write["is_routine"] else "sent" if write["text"].startswith("curl ") else ""
    return write | {"done_label": label}


def _calls(calls: Data, approvals: Data) -> Data:
    heard = {message["line"]: message for message in approvals["heard"]}

    def question(verbs: list[str] | None) -> str:
        """Only the verbs of the agent's offer were kept. This is never shown."""
        return "" if verbs is None else f"Shall I {' and '.join(verbs)}?"

    def message(said: Data | None) -> Data | None:
        more = heard.get(said["line"], {}) if said else {}
        return said and said | more | {"question": question(more.get("offer"))}

    for use in calls["waiting"]:
        use["after"] = message(use["after"])
        for effect in use["call"]["effects"]:
            effect["type"] = next((name for key, name in _EFFECT_TYPES.items() if key in effect), "")
    last = message(calls["said"])
    return {"pending_calls": calls["waiting"], "last_message": last, "open_question": question(approvals["offer"])}


def _dialogue(old: Data, session: Data) -> Data:
    """Only sentences were kept, so messages are put together from those. Each rule is listed, so that it stays one."""
    turns = {turn["number"]: turn for turn in old["turns"]}
    sentences = [*old["older"], *(sentence for turn in turns.values() for sentence in turn["sentences"])]
    said: dict[int, list[Data]] = {number: [] for number in turns}
    for sentence in sentences:
        # A rule that was lifted must not come back. What qualified a rule has to be judged again.
        if not sentence["retired"] or sentence["retired"].startswith("shown beside"):
            said.setdefault(sentence["turn"], []).append(sentence)
    rules = [sentence for sentence in sentences if _was_shown_as_rule(sentence, session["turn"])]
    return {
        "utterances": [_utterance(number, turns.get(number) or own[0], own) for number, own in sorted(said.items())],
        "replies": old["replies"],
        "lists": [
            {"source": "list", "first_turn": turn, "last_turn": turn, "rules": [rule["text"] for rule in group]}
            for turn, group in groupby(rules, lambda rule: rule["turn"])
        ],
        "assignment": old["assignment"],
        "summarised_turn": max((s["turn"] for s in sentences if s["compactions"] < session["compactions"]), default=0),
        "rules_dropped": old["forgotten_rules"],
    }


def _was_shown_as_rule(sentence: Data, last_turn: int) -> bool:
    was_only_a_hint = sentence["standing"] < 1.2 and not sentence["repeats"] and last_turn - sentence["turn"] > 12
    return sentence["role"] == "rule" and not sentence["retired"] and not was_only_a_hint


def _utterance(number: int, turn: Data, sentences: list[Data]) -> Data:
    paragraphs = [_paragraph(list(group)) for _, group in groupby(sentences, lambda sentence: sentence["paragraph"])]
    if turn.get("pasted"):
        paragraphs.append(f"```\n{turn['pasted']}\n```")
    utterance = turn | {"turn": number, "text": "\n\n".join(paragraphs), "about": turn.get("command", "")}
    if about := re.fullmatch(r'(asked|offered): "(.*)"', turn["about"]):
        utterance["about" if about[1] == "asked" else "reply_to"] = about[2].replace(_GAP, "\n\n")
        utterance["channel"] = "answer" if about[1] == "asked" else turn.get("channel", "prompt")
    return utterance


def _paragraph(sentences: list[Data]) -> str:
    """A gap stood before each item of a list, and items that needed their heading had a copy of it."""
    text = ""
    for sentence in sentences:
        heading, has_items, items = sentence["text"].partition(_GAP)
        if has_items and heading.endswith(":"):
            text += ("" if heading in text else f"\n{heading}") + "\n- " + items.replace(_GAP, "\n- ")
        else:
            text += ("\n- " if text and sentence["gap"] == _GAP else sentence["gap"] if text else "") + sentence["text"]
    return text.strip()


def _plan(old: Data) -> Data:
    title, _, purpose = old["purpose"].partition(_GAP)
    steps = [f"{number}. {step}" for number, step in enumerate(old["steps"], 1)]
    rows = [f"# {title}", "## Purpose", purpose, "## Steps", *steps, "## Decisions"]
    markdown = "\n".join([*rows, *(f"- {choice}" for choice in old["choices"])])
    return {"plan": old | {"markdown": markdown}} if old["line"] else {}
