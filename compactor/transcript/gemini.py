"""Gemini's `role` and `parts`, as its API takes them, its Python SDK dumps them and Gemini CLI exports them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from compactor.core.events import AgentText, Aside, Event, ToolResult
from compactor.transcript.fields import as_dict, string, text_of
from compactor.transcript.gemini_text import REFERENCED_FILES, is_host_prompt, read_shell_report, response_text
from compactor.transcript.protocol import Record, Skipped
from compactor.transcript.results import infer_result, output_text
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import user_texts

_ROLES = ("user", "model", "function", "tool", "system")
_PASSED_OVER = {"text", "thought", "thoughtSignature", "inlineData", "fileData", "executableCode"}
_PASSED_OVER |= {"codeExecutionResult", "videoMetadata", "mediaResolution", "partMetadata"}


def is_content(record: Record) -> bool:
    """The parts of Vercel's UI messages have a `type`, and these do not. The API takes no role for the user's."""
    is_bare = record.keys() == {"parts"}
    parts = _parts(record) if (is_bare or record.get("role") in _ROLES) and "content" not in record else []
    return bool(parts) and not any("type" in part for part in parts)


def content_events(line: int, record: Record) -> Iterator[Event | Skipped]:
    parts = [part for part in _parts(record) if not part.get("thought")]
    texts = [text for part in parts if (text := string(part.get("text")))]
    if record.get("role") == "model" and texts:
        yield AgentText(line, text_of(texts))
    names: Counter[str] = Counter()
    for part in parts:
        if call := as_dict(part.get("functionCall")):
            yield describe_call(line, _call_id(call, names), call.get("name"), call.get("args"))
        elif response := as_dict(part.get("functionResponse")):
            yield _result(line, _call_id(response, names), response)
        elif part and _PASSED_OVER.isdisjoint(part):
            yield Skipped(line, f"{min(part)[:40]!r} parts")
    if record.get("role", "user") == "user" and texts:
        yield from _user(line, texts, follows_results=bool(names))


def _parts(record: Record) -> list[Record]:
    """A part may be plain text. The Python SDK writes every field, in snake case."""
    given = record.get("parts")
    parts = ({"text": part} if isinstance(part, str) else as_dict(part) for part in _as_list(given))
    return [{_camel_case(key): value for key, value in part.items() if value is not None} for part in parts if part]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _camel_case(key: object) -> str:
    first, *others = str(key).split("_")
    return first + "".join(map(str.title, others))


def _call_id(holder: Record, names: Counter[str]) -> str:
    """Without ids, a tool's responses come in the order of its calls.

    Gemini CLI makes up an id from the tool's name, but only for the response.
    """
    name, given = string(holder.get("name")), string(holder.get("id"))
    names[name] += 1
    return given if given and not given.startswith(name) else f"{name}#{names[name]}"


def _result(line: int, call_id: str, response: Record) -> ToolResult:
    data = as_dict(response.get("response"))
    if response.get("name") == "run_shell_command" and string(data.get("output")):
        result = ToolResult(line, call_id, response_text([{"functionResponse": response}]))
        read_shell_report(result)
        return result
    # The SDKs wrap what a function returned in one key.
    is_wrapped = len(data) == 1 and data.keys() <= {"output", "result", "content", "error"}
    value = next(iter(data.values())) if is_wrapped else data
    return infer_result(line, call_id, output_text(value), bool(data.get("error")))


def _user(line: int, texts: list[str], follows_results: bool) -> Iterator[Event]:
    """Text beside a tool's response is more of its output, and an attached file runs on over later parts."""
    typed = []
    is_users = not follows_results
    for text in texts:
        if is_users and not is_host_prompt(text):
            words, has_files, text = text.partition(REFERENCED_FILES)
            typed.append(words)
            is_users = not has_files
        if text.strip():
            yield Aside(line, text)
    yield from user_texts(line, typed)
