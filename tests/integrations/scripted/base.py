"""An agent in a real framework, with a scripted model and scripted tools. It compacts every few messages."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from compactor.core.marker import OPENING

COMPACTS_AT = 6  # messages


class Call(NamedTuple):
    name: str
    arguments: dict
    result: str | Callable[[], str]


class Request(list):
    """What the model was sent, as (kind, value) pairs: text, summary, call and result."""

    @property
    def snapshots(self):
        return [value for kind, value in self if kind == "text" and OPENING in value]

    @property
    def summary(self):
        return next((value for kind, value in self if kind == "summary"), None)

    def assert_paired(self):
        waiting = set()
        for kind, value in self:
            if kind == "call":
                waiting.add(value)
            elif kind == "result":
                waiting.remove(value)
            else:
                assert not waiting, f"{kind} parts {waiting} from its result"
        assert not waiting


class Scripted:
    def __init__(self, mode="sync"):
        self.mode = mode
        self.requests = []
        self.history = []  # everything, as a framework that never compacts would hold it
        self.summaries = 0
        self.lists = lambda prompt: ""  # what ends a summary
        self._script, self._results = deque(), {}

    def say(self, text, *batches):
        """One turn. Each batch is a call, or a list of calls that the model makes at once."""
        self.history.append({"role": "user", "content": text})
        self._script.extend([batch] if isinstance(batch, Call) else batch for batch in batches)
        outcome = self.run(text)
        if self.mode != "sync":
            asyncio.run(outcome)
        assert not self._script

    def next_step(self, request):
        """The model's answer: calls by their ids, or none to end the turn with "Noted."."""
        self.requests.append(Request(request))
        if not self._script:
            self.history.append({"role": "assistant", "content": "Noted."})
            return {}
        calls = {f"call_{id(self)}_{len(self.history) + n}": call for n, call in enumerate(self._script.popleft())}
        for key, call in calls.items():
            arguments = json.dumps(call.arguments)
            self.history.append({"type": "function_call", "call_id": key, "name": call.name, "arguments": arguments})
            self._results[tuple(call.arguments.values())] = call.result
        self.history += [{"type": "function_call_output", "call_id": k, "output": c.result} for k, c in calls.items()]
        return calls

    def summarise(self, prompt=""):
        self.summaries += 1
        self.history.append({"type": "compaction"})
        return f"Part {self.summaries} happened.{self.lists(prompt)}"

    def tools(self):
        def bash(command: str) -> str:
            """Run a command."""
            result = self._results[command,]
            return result() if callable(result) else result

        def refund_order(order_id: str, amount: int) -> str:
            """Refund an order."""
            return self._results[order_id, amount]

        return [bash, refund_order]
