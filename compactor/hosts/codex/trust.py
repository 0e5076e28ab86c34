"""Asking Codex which hooks it will run. An approval is a hash in a form of its own, so only it can say."""

import json
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from compactor.core.version import VERSION
from compactor.system.launcher import find_program
from compactor.transcript.fields import as_dict, dicts_in, parse_dict

_TIMEOUT = 20  # seconds


def listed_hooks(program: str, root: Path) -> list[dict[str, Any]] | None:
    """None if it cannot be asked."""
    if not (path := find_program(program)):
        return None
    requests: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "compactor", "version": VERSION}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(root)]}},
    ]
    with suppress(OSError):
        if result := as_dict(_last_answer([path, "app-server"], requests).get("result")):
            return [hook for listing in dicts_in(result.get("data")) for hook in dicts_in(listing.get("hooks"))]
    return None


def _last_answer(command: list[str], requests: list[dict[str, Any]]) -> dict[str, Any]:
    """The server stops when its input ends, so that stays open until the answer has come."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdin and server.stdout
        timer = threading.Timer(_TIMEOUT, server.terminate)
        timer.start()
        try:
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            answers = (parse_dict(line) for line in server.stdout)
            return next((answer for answer in answers if answer.get("id") == requests[-1]["id"]), {})
        finally:
            timer.cancel()
            server.terminate()
