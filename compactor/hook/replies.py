"""The replies that several hosts have in common."""

from typing import Any

from compactor.hook.handler import Delivery


def session_start_reply(delivery: Delivery) -> dict[str, Any] | None:
    """For Claude Code and Codex. Codex drops a reply that has any other key."""
    reply: dict[str, Any] = {}
    if delivery.text:
        reply["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": delivery.text}
    if delivery.message:
        reply["systemMessage"] = delivery.message
    return reply or None


def shim_reply(delivery: Delivery) -> dict[str, Any]:
    return {"text": delivery.text, "message": delivery.message}
