"""The keys of an `[[extract]]` entry."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from compactor.core.errors import nearest
from compactor.policy.tables import Entry, Line, Name, Pattern, Table

USER_KINDS = ("constraint", "goal", "remark")  # shown as what the user said, so nobody else's words may be one

_ROOTS = ["arguments", "result"]
_TOOL_KEYS = ("tools", "except_tools", "verbs", "except_verbs", "paths", "where", "key", "record", "keep", "makes")


def _a_path(value: str) -> str:
    root = value.partition(".")[0]
    if root not in _ROOTS:
        raise ValueError(f"a path cannot start with {root!r}; {nearest(root, _ROOTS)}")
    return value


def _dotted(table: Any) -> Any:
    """Without quotes, TOML reads `result.status = …` as a table within a table."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value:
            flat |= {f"{key}.{path}": inner for path, inner in _dotted(value).items()}
        else:
            flat[key] = value
    return flat


def _values(wanted: Any) -> Any:
    choices = wanted if isinstance(wanted, list) else [wanted]
    if not 0 < len(choices) <= 200 or not all(isinstance(one, str | int | float) and one != "" for one in choices):
        raise ValueError("expected text, a number, true or false, or a list of those")
    return wanted


DataPath = Annotated[Line, AfterValidator(_a_path)]
Words = Annotated[list[Line], Field(max_length=200)]
DataPaths = Annotated[list[DataPath], Field(max_length=20)]
Conditions = Annotated[
    dict[DataPath, Annotated[Any, AfterValidator(_values)]], Field(max_length=20), BeforeValidator(_dotted)
]


class Trigger(Table):
    """Which messages or tool calls are meant."""

    source: Literal["user", "agent", "tool"] = Field(
        alias="from", description="What the user typed, what the agent wrote, or tool calls."
    )
    pattern: Pattern | None = Field(
        default=None, description="A regular expression. Group `text` is the part to show, and `key` its identity."
    )
    unless: Pattern | None = Field(default=None, description="Skip a sentence, message or line that matches this.")
    tools: Words = Field(
        default=[], description="Globs for the name, with or without its `mcp__server__`. Default: every tool."
    )
    except_tools: Words = Field(default=[], description="Globs for the whole names of tools to skip.")
    verbs: Words = Field(
        default=[], description="Words of which the tool's name must hold one: `send` finds `sendMail` and `sms_send`."
    )
    except_verbs: Words = Field(
        default=[], description="Skip a name in which one of these comes first: `get` skips `get_refund`."
    )
    paths: DataPaths = Field(
        default=[], description="Where in a call to look. With no `pattern`, each value there is a fact."
    )
    where: Conditions = Field(
        default={}, description="Only calls that have, at each of these paths, the value given or one of a list."
    )
    key: DataPaths = Field(
        default=[],
        description="Paths that say what a call is about. A later fact with the same key replaces the earlier.",
    )

    @property
    def selects_by_result(self) -> bool:
        """Then the policy says which results it means, and a denial or a failure may be one."""
        return any(path.startswith("result") for path in self.where)

    @property
    def has_key_group(self) -> bool:
        return "<key>" in (self.pattern or "")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        misplaced = [key for key in _TOOL_KEYS if getattr(self, key, None)]
        if self.source != "tool" and misplaced:
            raise ValueError(f'{misplaced[0]} needs from = "tool"')
        if self.key and self.has_key_group:
            raise ValueError("set key or give the pattern a group `key`, not both")
        if self.unless and not self.pattern:
            raise ValueError("unless needs a pattern")
        return self


class Closer(Trigger):
    """A later message or successful call that ends an entry's facts."""

    key: DataPaths = Field(default=[], description="Close only the fact whose key is the values at these paths.")
    makes: Name | None = Field(
        default=None, description="Only a call that yields a fact of this kind, such as `write`."
    )
    related: Literal["action", "words"] | None = Field(
        default=None,
        description="Close only facts that hold the tool's verb, or most of the words of its arguments or of the "
        "match. Default: all of the entry's facts, or the one that `key` or the pattern's `key` group names.",
    )


class Extract(Trigger, Entry):
    """Finds facts in messages or tool calls."""

    kind: Name = Field(description="The kind of its facts: a built-in one, or a new one that `tiers` names.")
    quote: Literal["match", "sentence", "message", "call"] | None = Field(
        default=None,
        description="How much to show. Default: the match; with no `pattern` or `paths`, the message or the call.",
    )
    record: DataPath | None = Field(
        default=None, description="The path of a call's external record id. Default: found by its name and shape."
    )
    keep: DataPaths = Field(default=[], description="Paths to show with a call. Default: its short arguments.")
    label: Line = Field(default="", description="Shown before each fact.")
    worth: Annotated[float, Field(gt=0, le=1)] = Field(
        default=0.6, description="How it competes for room within its tier, up to 1."
    )
    first: Annotated[int, Field(gt=0, le=200)] | None = Field(
        default=None, description="Stop looking while this many facts stand."
    )
    latest: Annotated[int, Field(gt=0, le=200)] | None = Field(
        default=None, description="Later facts replace earlier ones, so that only this many stand."
    )
    closed_by: Annotated[list[Closer], Field(max_length=10)] = Field(default=[], description="What ends its facts.")

    @property
    def unit(self) -> str:
        if self.quote:
            return self.quote
        if self.pattern or self.paths:
            return "sentence" if self.kind in USER_KINDS else "match"
        return "call" if self.source == "tool" else "message"

    @model_validator(mode="after")
    def _check_unit(self) -> Self:
        if self.kind in USER_KINDS and self.source != "user":
            raise ValueError(f'a {self.kind} is the user\'s own words, so it needs from = "user"')
        if self.kind in USER_KINDS and self.unit == "match":
            raise ValueError(f'part of a sentence can reverse it, so a {self.kind} needs quote = "sentence"')
        if self.unit == "call" and self.source != "tool":
            raise ValueError('quote = "call" needs from = "tool"')
        if self.unit != "call" and (self.record or self.keep):
            raise ValueError('record and keep need quote = "call"')
        if self.unit in ("match", "sentence") and not (self.pattern or self.paths):
            raise ValueError(f'quote = "{self.unit}" needs a pattern')
        return self
