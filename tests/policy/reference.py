"""Writes docs/policy-reference.md from the models: python -m tests.policy.reference"""

import json
from pathlib import Path

from compactor.core.facts import KINDS
from compactor.policy.authoring import TomlSchema
from compactor.policy.cases import PolicyFile
from compactor.policy.files import built_in
from compactor.policy.load import load_policy
from compactor.policy.sandbox import FILTERS, LOOP_FIELDS
from compactor.policy.timer import OWN_SECONDS, PROJECT_SECONDS, SECONDS_A_TEXT

PAGE = Path(__file__).parents[2] / "docs" / "policy-reference.md"
TYPES = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}


def names(words):
    return ", ".join(f"`{word}`" for word in words)


def type_of(field):
    if "enum" in field:
        return " or ".join(f"`{choice}`" for choice in field["enum"])
    if "anyOf" in field:
        return " or ".join(map(type_of, field["anyOf"]))
    if field.get("type") == "array":
        return f"list of {type_of(field['items'])}"
    if field.get("type") == "object":
        values = field["additionalProperties"]
        return "table" if values in (True, {}) else f"table of {type_of(values)}s".replace("texts", "text")
    return TYPES.get(field.get("type"), "any")


def tables(title, table, definitions, path=""):
    """The table's own keys, and then each table within it."""
    rows, inner = [], []
    for key, field in table["properties"].items():
        if reference := field.get("$ref") or field.get("items", {}).get("$ref"):
            heading = f"`[[{path}{key}]]`" if "items" in field else f"`[{path}{key}]`"
            inner += tables(heading, definitions[reference.rpartition("/")[2]], definitions, f"{path}{key}.")
        else:
            default = "" if field.get("default") in (None, "", [], {}) else f"`{json.dumps(field['default'])}`"
            default = "required" if key in table.get("required", ()) else default
            rows.append(f"| `{key}` | {type_of(field)} | {default} | {field['description']} |")
    head = ["| Key | Value | Default | Meaning |", "| --- | --- | --- | --- |"]
    return ["\n".join([f"### {title}", "", table["description"], "", *head, *rows]), *inner]


def reference():
    schema = PolicyFile.model_json_schema(schema_generator=TomlSchema)
    policies = "\n".join(f"| `{name}` | {load_policy(name).description} |" for name in built_in())
    keys = "\n\n".join(tables("Top level", schema, schema["$defs"]))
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

Tables merge by key. Entries of `extract`, `invariant` and `redact` merge by `id`, and new ones come last.
`protected` adds to the inherited list, and any other list replaces it. A policy with no `extends` starts empty.
Where several entries claim one call for the same kind, the last has it.

With a list in `extends`, each file is laid over all those before it, so a later one may switch off an earlier one's
entry. A file that two of them extend is used once, first. An empty policy is an error, and one with no tiers a warning.

## Keys and conditions

`where` and `key` compare whole values in any letter case, and `42` equals `"42"`. A call that lacks one of its key's
paths has no key: it replaces nothing, and neither has nor gives an approval. A call that failed replaces and closes
nothing, unless a `where` on `result` selects it.

Without `key` or `record`, calls with the same arguments are separate facts if what is shown of their results differs.
A tool that only reads, such as `get_run`, has succeeded even if the record that it returns has the status `failed`.

## `requires` and `at_most`

| Question | Answer |
| --- | --- |
| Which kinds? | any that a policy adds, with or without a tier. `kind` may also be `write`, shell commands included |
| Which calls count? | those that succeeded and, if the whole call is quoted, those whose outcome is unknown. \
Not one that failed or awaits approval |
| What is counted? | every such call, though its fact is later replaced or closed. \
Words that are said again count once |
| What is "earlier"? | its result had arrived when the call was made, and nothing has closed or replaced it since |
| What is "the same key"? | the same values in the same order, from `key` or from a pattern's `key` group. \
A required kind with no key allows any fact |
| For how long is it broken? | for the rest of the session. \
The first two offending facts and the latest are named, and the others counted |
| Must the facts survive too? | only if the entry also sets `form`, `top` or `at_least` |

Besides the facts that it lists, compactor remembers 1,000 more open ones of a required kind.

## Masking by path

A value at one of a `[[redact]]` entry's `paths` is masked there, and wherever else the session has it, earlier or
later: in messages, other calls, results, `recall` and the handoff. Case, accents, spaces and punctuation are ignored.
`key` and `where` still see the value.

- Only the whole value is found, so "Ana Díaz" does not mask a lone "Ana".
  One or two characters are masked only at the path.
- A value is known from the first call that has it. Snapshots that were stored before that are not rewritten.
- Carried state and the cache hold digests of the latest 20,000 values, not the values. Someone who can read them can
  confirm a guess, so a short number or a date can be found by trying each.
- A `result` path needs a result that is JSON, of up to 500,000 characters.

## Patterns

The syntax is that of the Python package `regex`, less recursion, and less comments in a pattern of several lines.
A pattern sees the first 20,000 characters of a message or value, after redaction. In a user's message it sees only
what was typed, and no pastes. Matches in a call count only if the call succeeded. An entry takes at most 50 matches
from one message. At most 200 facts of a kind are held, and the snapshot says how many it let go.

Facts with the same text, in any case, are one fact. With a group `key`, a later match replaces the earlier one that
has the same key. Where another fact quotes the earlier words, they are shown as `[since replaced]`; a rule or a
decision stays whole, with the later words beside it. A kind with a title of its own is always shown under that title,
even if another section quotes the same words.

## Paths

| Path | Is |
| --- | --- |
| `result` | the whole result |
| `result.refund.id` | a key within a result that is JSON |
| `arguments.*_id` | each argument whose name fits the glob, in any case; `orderId` fits as `order_id` too |
| `result.items.sku` | `sku` of each of the first 50 items of a list |
| `result.items.0.sku` | the same, of the first item |
| `arguments.command` | a shell tool's script, whatever the host calls it |

## Templates

| Variable | Holds |
| --- | --- |
| `sections` | each with `kind`, `title`, `inline` and `facts` |
| `facts` | every fact that was given room |
| a fact | `id`, `kind`, `owner`, `line`, `text`, `label`, `aside`, `quoted`, and `shown`, which is its usual wording |
| `compaction` | the number of this compaction |
| `loop` | {names(LOOP_FIELDS)} |

A template may use `for`, `if`, `set`, expressions without calls or `**`, and these filters:
{names(FILTERS)}.

A fact counts as shown only if its `text` appears unchanged. A template that leaves out a fact under an invariant
breaks that invariant. The first line, alerts and the closing lines are outside the template.

## A policy from a cloned repository

A policy under `.compactor/` is the project's, however it is chosen, and the snapshot's first line names it.

| It cannot | Because |
| --- | --- |
| run code | no key names a command, and a template can call nothing |
| read outside the project | `extends`, `template_file` and `transcript` are checked after links are followed |
| show the project's other files | `template_file` must be a `.j2` file, and a template can include nothing |
| show secrets | the built-in redaction runs before any pattern, and no key switches it off |
| stall the hook | its extracts, its redaction and its template each get {PROJECT_SECONDS:g} s of processor time for a \
pass over the transcript, and one search gets 1 s. The first two regain {SECONDS_A_TEXT * 1000:g} ms for each text |
| exhaust memory | oversized repeats are refused, and a template pays for each value by its size |
| forge lines with a title, label or id | each is one line with no control characters |

Any other policy's patterns get {OWN_SECONDS:g} s. Past a limit, a command exits 2, and the hook tells the user and uses
`coding`. A template's own words do reach the agent, so review one as you would the project's agent instructions.
"""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
