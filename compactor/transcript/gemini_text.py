"""What Gemini CLI and its forks write into prompts and tool results, whichever format these are saved in."""

import re

from compactor.core.events import ToolResult
from compactor.transcript.fields import as_dict, string
from compactor.transcript.protocol import Record

LOOP_WARNING = "System: "
REFERENCED_FILES = "--- Content from referenced files ---"

_HOST_PROMPTS = ("<session_context>", "I ran the following shell command:", LOOP_WARNING, "This is the Gemini CLI.")
_NUDGE = "Please continue."
_TRAILER = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)|Error: \(none\)")
_BACKGROUND = re.compile(r"Command (?:is running in|moved to) background[^\n]{0,20}PID: (\d+)")


def is_host_prompt(text: str) -> bool:
    return text.startswith(_HOST_PROMPTS) or text.strip() == _NUDGE


def response_text(parts: list[Record]) -> str:
    responses = [as_dict(as_dict(part.get("functionResponse")).get("response")) for part in parts]
    text = "\n".join(string(response.get("output") or response.get("error")) for response in responses)
    text = text.partition("<hook_context>")[0].rstrip()
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def read_shell_report(result: ToolResult) -> None:
    """A command that failed is a success to the host. Its status is in lines after the output."""
    if job := _BACKGROUND.match(result.text):
        result.outcome, result.job = "running", job[1]
        return
    if result.text.startswith(("Command was cancelled", "Command was automatically cancelled")):
        result.outcome = "interrupted"
        return
    rows, facts = result.text.split("\n"), {}
    while rows and (trailer := _TRAILER.fullmatch(rows[-1])):
        facts[trailer[1]] = trailer[2]
        rows.pop()
    _, has_label, output = "\n".join(["", *rows]).partition("\nOutput: ")
    result.text = ("" if output == "(empty)" else output) if has_label else "\n".join(rows)
    code = facts.get("Exit Code", "0")
    if facts.get("Signal", "(none)") not in ("(none)", "0") or not re.fullmatch(r"-?\d{1,10}", code):
        result.outcome = "interrupted"
    else:
        result.exit_code, result.outcome = int(code), "error" if int(code) else "ok"
