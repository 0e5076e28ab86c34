"""Whether a call had its effect. Many tools report a failure as an ordinary result."""

import re
from typing import Any, NamedTuple

from compactor.core.facts import CallStatus
from compactor.core.tables import load_table
from compactor.gather.calls import ToolUse
from compactor.gather.extracts.data import leaves
from compactor.gather.extracts.names import short_name, words_of


class Outcome(NamedTuple):
    status: CallStatus
    cause: str = ""  # raw text


def _sign(name: str) -> Any:
    return load_table("tool_results")[name]


def outcome_of(use: ToolUse, result: Any) -> Outcome:
    """`result` is the result's text, parsed."""
    match use.result and use.result.outcome:
        case None:
            return Outcome("unknown", "no result")
        case "awaiting":
            return Outcome("awaiting approval")
        case "rejected":
            return Outcome("failed", "refused, never run")
        case "running" | "interrupted" as outcome:
            return Outcome("unknown", outcome)
    assert use.result
    return _outcome_of_ended(use, result, is_flagged=use.result.outcome == "error")


def _outcome_of_ended(use: ToolUse, result: Any, is_flagged: bool) -> Outcome:
    """`is_flagged`: the host marked the result as an error."""
    asked = f"{use.call.name} {use.call.arguments}".lower()
    report = _report(result)
    error = _error_in(result, asked) if isinstance(result, dict) else _error_in_words(report, asked)
    if is_flagged:
        error = error or (result if isinstance(result, str) else report).strip()[:2000] or "error"
    if error and re.search(_sign("no_answer"), error):
        return Outcome("unknown", "timed out or cut off")
    if _awaits(result, error or report, asked):
        return Outcome("awaiting approval")
    return Outcome("failed", error) if error else Outcome("done")


def is_read_of_a_record(use: ToolUse, result: Any) -> bool:
    """Such as `get_run`, which has succeeded though the run that it returns has failed."""
    if not (use.result and use.result.outcome == "ok" and isinstance(result, dict)):
        return False
    fields, status = _fields(result), _report(result).lower()
    if not status or _has_failure_flag(fields) or _is_http_error(fields.get("statuscode", fields.get("status"))):
        return False
    if status == "not_found" or (status == "error" and not fields.keys().isdisjoint(["message", *_sign("error_keys")])):
        return False
    has_record = fields.keys() - {*_sign("status_keys"), *_sign("error_keys"), *_sign("explaining_keys")}
    says_only_status = len(fields) == 1 and status != "error"
    name = " ".join(words_of(short_name(use.call.name)))
    return bool((has_record or says_only_status) and re.search(_sign("reading_tool"), name))


def _fields(result: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", ""): value for key, value in result.items()}


def _report(result: Any) -> str:
    """What the tool says of the call itself, as against the record that it returns."""
    if isinstance(result, dict):
        return next((value[:300] for key in _sign("status_keys") if isinstance(value := result.get(key), str)), "")
    return result.strip()[:2000].partition("\n")[0] if isinstance(result, str) else ""


def _error_in_words(text: str, asked: str) -> str:
    """ "Claim 7 rejected" is a success for `reject_claim`."""
    found = re.match(_sign("failure"), text[:200]) or re.match(_sign("timeout"), text[:200])
    last_word = found[0].split()[-1].lower() if found else ""
    was_asked = last_word in ("declined", "denied", "rejected") and _was_asked(last_word, asked)
    return text if found and not was_asked else ""


def _was_asked(status: str, asked: str) -> bool:
    return status.replace("denied", "deny").removesuffix("ed") in asked or status in asked


def _error_in(result: dict[str, Any], asked: str) -> str:
    fields = _fields(result)
    status, code = _report(result).lower(), fields.get("statuscode", fields.get("status"))
    error = next(filter(None, map(fields.get, _sign("error_keys"))), None)
    if not (error or _has_failure_flag(fields) or _is_failed_status(status, asked) or _is_http_error(code)):
        return ""
    details = [error, *map(fields.get, ("message", "reason", "detail", "content"))]
    words = [text[:2000] for key, text in leaves(details) if key in ("", "message", "text", "code") and text != "True"]
    return ": ".join(words[:2]) or status or str(code or "error")


def _has_failure_flag(fields: dict[str, Any]) -> bool:
    return fields.get("iserror") is True or any(fields.get(key) is False for key in _sign("success_keys"))


def _is_failed_status(status: str, asked: str) -> bool:
    if status in _sign("failed_statuses"):
        return not _was_asked(status, asked)
    return bool(_error_in_words(status, asked)) or (status == "timed_out" and not _was_asked(status, asked))


def _is_http_error(code: Any) -> bool:
    return bool(re.fullmatch(r"[45]\d\d", str(code)))


def _awaits(result: Any, report: str, asked: str) -> bool:
    flags = [key for key, value in result.items() if value is True] if isinstance(result, dict) else []
    if any(re.search(_sign("awaiting"), flag) for flag in flags):
        return True
    found = re.search(_sign("awaiting"), report[:200])
    if not found or found[0].lower() in asked:
        return False
    return not re.search(r"(?i)\b(?:no|not|no \w+) $", report[: found.start()])
