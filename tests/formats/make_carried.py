"""Writes the fixture of the current format of carried state: python -m tests.formats.make_carried

Run it when STATE_FORMAT goes up. A released format's fixture is never written again.
"""

import json
from pathlib import Path

from compactor import snapshot
from compactor.gather.saving import STATE_FORMAT

RULE = "Never edit files under migrations/."


def _tool(id, name, arguments, output=None):
    call = {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(arguments)}
    return [call] if output is None else [call, {"type": "function_call_output", "call_id": id, "output": output}]


BEFORE = [
    {"role": "user", "content": f"Add percentage discounts to the cart. {RULE}"},
    *_tool("c1", "write_file", {"path": "shop/cart.py", "content": "def total(): ..."}, "ok"),
    *_tool(
        "c2", "bash", {"command": "pytest"}, "FAILED test_cart.py::test_half_up - assert 895 == 896\n1 failed in 1s"
    ),
    {
        "role": "assistant",
        "content": "I chose Decimal instead of float because floats drift.\n\n- [ ] Document the codes",
    },
    {"role": "user", "content": "Push what you have."},
    *_tool("c3", "bash", {"command": "git push origin discounts"}),
]
AFTER = [{"type": "function_call_output", "call_id": "c3", "output": "   1a2b3c4..5d6e7f8  discounts -> discounts"}]

if __name__ == "__main__":
    state = json.loads(snapshot(BEFORE).carried)
    Path(__file__).with_name(f"carried-{STATE_FORMAT}.json").write_text(json.dumps(state, indent=1) + "\n")
