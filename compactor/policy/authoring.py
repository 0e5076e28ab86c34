"""The policy author's tools: a starter, the merged result, a check, and the JSON Schema."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from compactor.core.errors import CompactorError, nearest
from compactor.policy.cases import PolicyFile, cases_of
from compactor.policy.consistency import check_consistency
from compactor.policy.files import built_in, project_of
from compactor.policy.load import DEFAULT
from compactor.policy.models import Policy
from compactor.policy.unmatchable import unmatchable
from compactor.system.checked_files import file_error
from compactor.system.files import write_atomically
from compactor.system.folders import inside


def write_starter(path: Path, extends: str) -> None:
    if extends not in built_in():
        raise CompactorError(f"policy {extends!r}: no such built-in policy; {nearest(extends, list(built_in()))}")
    if os.path.lexists(path):
        raise CompactorError(f"{path}: already exists; edit it, or delete it first")
    if project := project_of(path):
        inside(project, path.absolute())
    starter = Path(__file__).with_name("starter.toml").read_text(encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, starter.replace(f'"{DEFAULT}"', f'"{extends}"').encode(), 0o666)


def merged(policy: Policy) -> dict[str, Any]:
    """What is in force, as a policy that extends nothing."""
    data = policy.model_dump(by_alias=True, exclude_defaults=True, exclude={"extends"})
    data["invariant"] = [
        entry.model_dump(exclude={"enabled"} if entry.promises_survival else {"enabled", "form"}, exclude_none=True)
        for entry in policy.invariant
    ]
    data["extract"] = [{"id": entry["id"], "kind": entry["kind"]} | entry for entry in data.get("extract", [])]
    return data | {"retention": policy.retention.model_dump()}


@dataclass
class Checked:
    policy: str
    invariants: int
    extracts: int
    tests: int
    warnings: list[str]


def check_policy(policy: Policy) -> Checked:
    """Everything that can be known without a transcript. A problem raises."""
    if policy.origin.path in built_in().values():  # any other was checked as it was loaded
        check_consistency(policy, policy.origin.path)
    if problem := next(unmatchable(policy), None):
        raise file_error(policy.origin.path, *problem)
    if policy.template:
        from compactor.policy.template import SAMPLE, PolicyTemplate

        # A sample finds what names alone cannot: a section's field asked of a fact, say.
        PolicyTemplate(policy.template, str(policy.origin.path)).render(SAMPLE)
    judged = policy.judged_kinds
    warnings = [
        f"{key}[{entry.id}] does nothing, since the kind {entry.kind!r} has no tier"
        for key in ("extract", "invariant")
        for entry in getattr(policy, key)
        if entry.kind not in policy.tiers and entry.kind not in judged
    ]
    invariants = sum(policy.gathers(invariant.kind) or invariant.is_about_conduct for invariant in policy.invariant)
    return Checked(policy.name, invariants, len(policy.active_extracts), len(cases_of(policy)), warnings)


class TomlSchema(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        """TOML has no null."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if (key, value) != ("default", None)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = PolicyFile.model_json_schema(schema_generator=TomlSchema)
    for table in schema["$defs"].values():
        if "id" in table["properties"]:
            table["required"] = ["id"]  # the rest may be inherited
    return {"$schema": TomlSchema.schema_dialect} | schema | {"title": "compactor policy"}
