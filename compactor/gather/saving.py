"""The fold's state as text, to be carried to a later read or another process."""

import json
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from compactor.errors import CompactorError
from compactor.gather.state import State
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for

STATE_FORMAT = 1


def dump_state(state: State, policy: Policy) -> str:
    data = asdict(state)
    data["calls"] = redactor_for(policy).values(data["calls"])
    return json.dumps({"format": STATE_FORMAT, "state": data}, separators=(",", ":"), default=str)


def load_state(saved: str) -> State:
    try:
        data: dict[str, Any] = json.loads(saved)
        if data["format"] > STATE_FORMAT:
            raise CompactorError(f"carried state has format {data['format']}; upgrade compactor to read it")
        return _adapter().validate_python(data["state"])
    except (ValueError, KeyError, TypeError) as error:
        raise CompactorError("carried state is damaged") from error


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)
