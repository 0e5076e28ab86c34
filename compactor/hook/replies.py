"""The reply that Claude Code, Codex and Qwen Code have in common."""

from typing import Any

from compactor.hook.payload import Delivery


def session_start_reply(delivery: Delivery) -> dict[str, Any] | None:
    """Codex drops a reply that has any other key."""
    reply: dict[str, Any] = {}
    if delivery.text:
        reply["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": delivery.text}
    if delivery.message:
        reply["systemMessage"] = delivery.message
    return reply or None
