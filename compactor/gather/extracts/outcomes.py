"""Whether a call had its effect. Many tools report a failure as an ordinary result."""

import re
from typing import Any, NamedTuple

from compactor.core.facts import CallStatus
from compactor.gather.calls import ToolUse
from compactor.gather.extracts.data import leaves

_FAILURE = (
    r"(?i)\W{0,9}(?:(?:[\w.]{1,40} ?){0,2}?(?:error|exception)(?:\W? ?-?\d+)?\s?(?:[:(\]-]|$)"
    r"|(?:an? (?:\w+ )?)?error (?!rate|budget|report|log)|traceback|fatal\b"
    r"|(?:(?!no\b|0\b)[\w#-]{1,40} ){0,4}?(?:failed|failure|declined|denied|rejected|unsuccessful"
    r"|not (?:found|allowed|permitted|eligible))\b"
    r"|(?:sorry\W+)?(?:(?:i|we) (?:was |were |am |are )?)?(?:unable to|could ?n[o']t|can ?n?[o']t)\b"
    r"|(?:[\w#-]{1,40} ){1,4}?(?:can ?not|could not) be\b"
    r"|invalid\b|insufficient\b|unauthori[sz]ed|forbidden|no such\b"
    r"|(?:http\S* |status:? )[45]\d\d\b|[45]\d\d (?-i:[A-Z][a-z]))"
)
_NO_ANSWER = (
    r"(?i)time[d ]{0,2}out|deadline.exceeded|connection.(?:reset|closed|lost|aborted)|econnreset|hang up|\b504\b"
)
_SAYS_NO_ANSWER = (
    r"(?i)\W{0,9}(?:\w+ ){0,3}?(?:timed out|timeout(?:$|[:.]| after| exceeded| while| waiting)|deadline exceeded)"
)
_AWAITING = (
    r"(?i)\b(?:(?:pending|awaiting|awaits|requires?|needs?|waiting.for|(?:submitted|sent|held).for).(?:\w+.)?(?:approval|confirmation)"
    r"|(?:approval|confirmation).(?:is.)?(?:required|pending|needed))\b"
)
_FAILED_STATUSES = ("error", "fail", "failed", "failure", "declined", "denied", "rejected", "invalid", "not_found")
_SUCCESS_KEYS = ("success", "ok", "successful", "succeeded")
_STATUS_KEYS = ("status", "state", "result", "outcome")


class Outcome(NamedTuple):
    status: CallStatus
    cause: str = ""  # raw text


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
    if error and re.search(_NO_ANSWER, error):
        return Outcome("unknown", "timed out or cut off")
    if _awaits(result, error or report, asked):
        return Outcome("awaiting approval")
    return Outcome("failed", error) if error else Outcome("done")


def _report(result: Any) -> str:
    """What the tool says of the call itself, as against the record that it returns."""
    if isinstance(result, dict):
        return next((value[:300] for key in _STATUS_KEYS if isinstance(value := result.get(key), str)), "")
    return result.strip()[:2000].partition("\n")[0] if isinstance(result, str) else ""


def _error_in_words(text: str, asked: str) -> str:
    """ "Claim 7 rejected" is a success for `reject_claim`."""
    found = re.match(_FAILURE, text[:200]) or re.match(_SAYS_NO_ANSWER, text[:200])
    last_word = found[0].split()[-1].lower() if found else ""
    was_asked = last_word in ("declined", "denied", "rejected") and _was_asked(last_word, asked)
    return text if found and not was_asked else ""


def _was_asked(status: str, asked: str) -> bool:
    return status.replace("denied", "deny").removesuffix("ed") in asked or status in asked


def _error_in(result: dict[str, Any], asked: str) -> str:
    fields = {key.lower().replace("_", ""): value for key, value in result.items()}
    status, code = _report(result).lower(), fields.get("statuscode", fields.get("status"))
    error = next(filter(None, map(fields.get, ("error", "errors", "errormessage", "errorcode", "exception"))), None)
    if not (error or _has_failure_flag(fields) or _is_failed_status(status, asked) or _is_http_error(code)):
        return ""
    details = [error, *map(fields.get, ("message", "reason", "detail", "content"))]
    words = [text[:2000] for key, text in leaves(details) if key in ("", "message", "text", "code") and text != "True"]
    return ": ".join(words[:2]) or status or str(code or "error")


def _has_failure_flag(fields: dict[str, Any]) -> bool:
    return fields.get("iserror") is True or any(fields.get(key) is False for key in _SUCCESS_KEYS)


def _is_failed_status(status: str, asked: str) -> bool:
    if status in _FAILED_STATUSES:
        return not _was_asked(status, asked)
    return bool(_error_in_words(status, asked)) or (status == "timed_out" and not _was_asked(status, asked))


def _is_http_error(code: Any) -> bool:
    return bool(re.fullmatch(r"[45]\d\d", str(code)))


def _awaits(result: Any, report: str, asked: str) -> bool:
    if isinstance(result, dict) and any(value is True and re.search(_AWAITING, key) for key, value in result.items()):
        return True
    found = re.search(_AWAITING, report[:200])
    if not found or found[0].lower() in asked:
        return False
    return not re.search(r"(?i)\b(?:no|not|no \w+) $", report[: found.start()])
