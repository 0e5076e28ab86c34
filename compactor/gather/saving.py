"""The fold's state as text, to be carried to a later read or another process."""

import json
from typing import Any

from msgspec import convert, to_builtins

from compactor.core.errors import CompactorError
from compactor.gather.state import State
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for

STATE_FORMAT = 1

# An effect is stored without its type, and known by a field that only that type has.
_EFFECT_TYPES = {"path": "FileTouch", "items": "Todos", "markdown": "Plan", "name": "Setting"}


def dump_state(state: State, policy: Policy) -> str:
    data = to_builtins(state, enc_hook=str)
    data.pop("activity", None)
    for effect in _effects(data):
        del effect["type"]
    data["calls"] = redactor_for(policy).values(data["calls"])
    return json.dumps({"format": STATE_FORMAT, "state": data}, separators=(",", ":"))


def load_state(saved: str) -> State:
    try:
        data: dict[str, Any] = json.loads(saved)
        if data["format"] > STATE_FORMAT:
            raise CompactorError(f"carried state has format {data['format']}; upgrade compactor to read it")
        for effect in _effects(data["state"]):
            effect["type"] = next((name for key, name in _EFFECT_TYPES.items() if key in effect), "")
        return convert(data["state"], State, strict=False)
    except (ValueError, KeyError, TypeError) as error:
        raise CompactorError("carried state is damaged") from error


def _effects(state: dict[str, Any]) -> list[dict[str, Any]]:
    return [effect for use in state["calls"]["waiting"] for effect in use["call"]["effects"]]
