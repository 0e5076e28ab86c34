"""The fold's state as text, to be carried to a later read or another process."""

import json
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from compactor.errors import CompactorError
from compactor.gather.state import State
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for

STATE_FORMAT = 1


def dump_state(state: State, policy: Policy) -> str:
    data = _plain(state) | {"calls": redactor_for(policy).values(asdict(state.calls))}
    return json.dumps({"format": STATE_FORMAT, "state": data}, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    """One level only, which is several times faster than `asdict`."""
    return {part.name: getattr(value, part.name) for part in fields(value)} if is_dataclass(value) else str(value)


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
