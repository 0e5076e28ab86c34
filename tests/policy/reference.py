"""Writes docs/policy-reference.md from the models: python -m tests.policy.reference"""

import json
from pathlib import Path

from compactor.core.facts import KINDS
from compactor.policy.authoring import TomlSchema
from compactor.policy.cases import PolicyFile
from compactor.policy.files import built_in
from compactor.policy.load import load_policy
from compactor.policy.sandbox import FILTERS, LOOP_FIELDS
from compactor.policy.template import SAMPLE
from compactor.policy.timer import OWN_SECONDS, PROJECT_SECONDS

PAGE = Path(__file__).parents[2] / "docs" / "policy-reference.md"
TYPES = {"string": "text", "array": "list", "object": "table"}


def names(words):
    return ", ".join(f"`{word}`" for word in words)


def type_of(field):
    if "enum" in field:
        return "/".join(f"`{choice}`" for choice in field["enum"])
    if "anyOf" in field:
        return " or ".join(map(type_of, field["anyOf"]))
    name = field.get("type", "any")
    return TYPES.get(name, name)


def tables(title, table, definitions, path=""):
    """The table's title, description and rows, and then those of each table within it."""
    rows, inner = [], []
    for key, field in table["properties"].items():
        if reference := field.get("$ref") or field.get("items", {}).get("$ref"):
            heading = f"`[[{path}{key}]]`" if "items" in field else f"`[{path}{key}]`"
            inner += tables(heading, definitions[reference.rpartition("/")[2]], definitions, f"{path}{key}.")
        else:
            rows.append(f"- `{key}` ({value_of(field, key in table.get('required', ()))}): {field['description']}")
    return [(title, table["description"], rows), *inner]


def value_of(field, is_required):
    if is_required:
        return f"{type_of(field)}, required"
    if field.get("default") in (None, "", [], {}):
        return type_of(field)
    return f"{type_of(field)}, default `{json.dumps(field['default'])}`"


def sections(all_tables):
    """A key that several tables share is described under the first."""
    first_under = {}
    for title, description, rows in all_tables:
        repeated = [row for row in rows if row in first_under]
        if repeated:
            keys = names(row.split("`")[1] for row in repeated)
            description += f" It shares {keys} with {first_under[repeated[0]]}."
        own = [row for row in rows if row not in first_under]
        first_under |= dict.fromkeys(own, title)
        yield "\n".join([f"### {title}", "", description, "", *own])


def reference():
    schema = PolicyFile.model_json_schema(schema_generator=TomlSchema)
    policies = "\n".join(f"| `{name}` | {load_policy(name).description} |" for name in built_in())
    keys = "\n\n".join(sections(tables("Top level", schema, schema["$defs"])))
    return f"""# Policy reference

<!-- Generated from the models by `python -m tests.policy.reference`. -->

Every key of a policy file. [Writing a policy](policies.md) is the tutorial.

| Built-in policy | For |
| --- | --- |
{policies}

The built-in kinds are {names(KINDS)}.
An `[[extract]]` adds any other.

## Keys

{keys}

## Extending

Tables merge by key, and entries by `id`. Lists replace inherited ones, except `protected`. A policy with no `extends`
starts empty. Where several entries claim one call for the same kind, the last has it.

Each file in `extends` is laid over those before it, so it may switch off their entries. A file that two of them extend
is used once, first.

## Patterns

The syntax is that of the Python package `regex`, without recursion. A pattern sees the first 20,000 characters of a
message or value, after redaction, and never what the user pasted. An entry takes at most 50 matches from one message,
and none from a call that failed. At most 200 facts of a kind are held, and the snapshot counts the rest.

Facts with the same text are one fact. Where another fact quotes replaced words, they are shown as `[since replaced]`,
except in a rule or a decision.

## Paths

| Path | Is |
| --- | --- |
| `result.refund.id` | a key within a JSON result of up to 500,000 characters |
| `arguments.*_id` | each argument whose name fits the glob; `orderId` fits too |
| `result.items.sku` | `sku` of a list's first 50 items; `items.0.sku` is the first's |
| `arguments.command` | a shell tool's script, whatever the host calls it |

`where` and `key` compare whole values in any letter case, and `42` equals `"42"`. A call that lacks one of its key's
paths has no key. A failed call replaces and closes nothing, unless a `where` on `result` selects it.
Without `key` or `record`, calls with the same arguments are separate facts if their results are shown differently.

## Writes

A write is shown as done, failed, awaiting approval, or of unknown outcome. A retry that succeeds retires a failure, but
not an unknown outcome, since both calls may have had their effect. In JSON each write has `evidence`: its tool,
arguments, status, ids, time and a digest of the result.

`the user approved this one` follows a write that the user's last message asked for or agreed to. A question, a
condition or a paste is no approval, and a denial by a tool or the user ends one. Assent and failure
are told from English wording, so in other languages a failure needs an error flag or field.

## `requires` and `at_most`

They apply to `write` and to any kind that a policy adds. A call counts if it succeeded or its outcome is unknown, even
if its fact is later closed; an unknown outcome counts only where the whole call is quoted. A required fact must have
arrived before the call was made, and one of a kind with no key allows any call.
Up to 1,000 open ones are remembered beyond those listed.

Once broken, such an invariant stays broken for the session. It promises that its facts survive only if it also sets
`form`, `top` or `at_least`.

## Masking by path

A value at a `[[redact]]` path is masked throughout the session, whatever its case, accents or punctuation. `key` and
`where` still see it.

- Only the whole value is found, so "Ana Díaz" does not mask "Ana". One or two characters are masked only at the path.
- Snapshots that were stored before the value first appeared in a call are not rewritten.
- Digests of the latest 20,000 values are stored. Whoever reads them can confirm a guess, such as a date.

## Templates

| Variable | Holds |
| --- | --- |
| `sections` | each with {names(SAMPLE["sections"][0])}; `more` counts the facts left out of it |
| `facts` | each with {names(SAMPLE["facts"][0])}; `shown` is its usual wording |
| `compaction` | this compaction's number |
| `loop` | {names(LOOP_FIELDS)} |

A template may use `for`, `if`, `set`, expressions without calls, and these filters:
{names(FILTERS)}.

A fact counts as shown only if its `text` appears unchanged, so a template can break an invariant.

## A policy from a cloned repository

A policy under `.compactor/` cannot run code, read outside the project, or switch off the built-in redaction. The
snapshot's first line names it. Its patterns and template get about {PROJECT_SECONDS:g} s of processor time each, and \
other policies' patterns {OWN_SECONDS:g} s.
Past that a command exits 2, and the hook warns and uses `coding`. A template's own words do reach the agent, so review
them as you would the project's agent instructions.
"""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
