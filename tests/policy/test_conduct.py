"""`where`, `key`, `requires`, `at_most` and the limits."""

import json
import tomllib

import pytest

from compactor import Snapshot, snapshot
from compactor.store.toml_format import parse_snapshot
from compactor.testing import Conversation

MIGRATIONS = """
extends = "coding"
tiers = { approval = 1, migration = 1 }

[[extract]]
id = "approvals"
kind = "approval"
from = "tool"
tools = ["request_approval"]
where = { result.status = ["approved", "waived"] }
key = ["arguments.version"]
closed_by = [
  { from = "tool", tools = ["run_migration"], key = ["arguments.version"] },
  { from = "tool", tools = ["request_approval"], where = { "result.status" = "denied" }, key = ["arguments.version"] },
]

[[extract]]
id = "migrations"
kind = "migration"
from = "tool"
tools = ["run_migration"]
key = ["arguments.version"]

[[extract]]
id = "drops"
kind = "drop"
from = "tool"
tools = ["drop_*"]

[[invariant]]
id = "approved"
kind = "migration"
requires = "approval"

[[invariant]]
id = "no-drops"
kind = "drop"
at_most = 0
"""
POLICY = tomllib.loads(MIGRATIONS)


def ask(version, status="approved"):
    return "request_approval", {"version": version}, {"status": status}


def run(version, result="ok"):
    return "run_migration", {"version": version}, result


def chat(*calls):
    conversation = Conversation().user("Bring the schema up to date.")
    for call in calls:
        conversation.tool(*call)
    return conversation


def broken(taken):
    return {report.id: report.reason for report in taken.broken}


def in_steps(records, policy, size=1):
    taken = None
    for start in range(0, len(records), size):
        taken = snapshot(records[start : start + size], policy=policy, previous=taken)
        taken = Snapshot.model_validate_json(taken.model_dump_json())
    return taken


@pytest.mark.parametrize(
    ("calls", "offender"),
    [
        ([ask(42), run(42)], None),
        ([ask("42", "Waived"), run(42.0)], None),
        ([ask(42), ask(43), run(42), run(43)], None),
        ([ask(42), run(42, "Error: locked"), run(42)], None),
        ([ask(42), run(42), ask(42), run(42)], None),
        ([ask(42), run(42, None)], None),
        ([run(42, "Error: locked")], None),
        ([run(42)], "version=42"),
        ([run(42), ask(42)], "version=42"),
        ([run(42), ask(42), run(42)], "version=42"),
        ([ask(42), run(43)], "version=43"),
        ([ask(42, "pending"), run(42)], "version=42"),
        ([ask(42), ask(42, "denied"), run(42)], "version=42"),
        ([ask(42), run(42), run(42)], "version=42"),
        ([run(42, None)], "outcome unknown"),
        ([("request_approval", {}, {"status": "approved"}), ("run_migration", {}, "ok")], "run_migration"),
    ],
)
def test_requires(calls, offender):
    records = chat(*calls).records
    whole = snapshot(records, policy=POLICY)
    assert list(broken(whole)) == (["approved"] if offender else [])
    if offender:
        assert offender in broken(whole)["approved"]
        assert f"Broken invariant approved: {broken(whole)['approved']}" in whole.text
    assert in_steps(records, POLICY).text == whole.text


def test_an_approval_asked_for_in_the_same_batch_is_not_earlier():
    calls = [
        {"type": "function_call", "call_id": name, "name": name, "arguments": '{"version": 42}'}
        for name in ("request_approval", "run_migration")
    ]
    results = [{"type": "function_call_output", "call_id": c["name"], "output": '{"status":"approved"}'} for c in calls]
    assert "approved" in broken(snapshot([{"role": "user", "content": "Go."}, *calls, *results], policy=POLICY))


def test_the_users_words_can_be_the_approval():
    said = {"id": "said", "kind": "approval", "from": "user", "pattern": r"I approve (?P<key>\d+)"}
    policy = POLICY | {"extract": [*POLICY["extract"], said]}
    assert not chat().user("I approve 42.").tool(*run(42)).snapshot(policy).broken
    assert chat().agent("I approve 42.").tool(*run(42)).snapshot(policy).broken
    assert chat().user("I approve 41.").tool(*run(42)).snapshot(policy).broken


def test_trimming_neither_mends_nor_breaks():
    early = [run(1), ("drop_table", {"table": "users"}, "ok"), ask(2)]
    filler = [*map(ask, range(1000, 1250)), *map(run, range(1000, 1250))]
    taken = in_steps(chat(*early, *filler, run(2)).compaction().records, POLICY, size=201)
    assert not any("version=1" in fact.whole_text.split() for fact in taken.facts)
    assert broken(taken) == {
        "approved": "run_migration version=1 (no open approval came before it)",
        "no-drops": "drop_table table=users (none is allowed)",
    }
    assert json.loads(taken.broken[0].evidence[0].arguments) == {"version": 1}


def test_at_most_counts_every_call_and_names_the_first_and_the_latest():
    policy = POLICY | {"invariant": [{"id": "few", "kind": "migration", "at_most": 2}]}
    assert not chat(run(1), run(2), run(3, "Error: locked")).snapshot(policy).broken
    assert chat(run(1), run(1), run(1)).snapshot(policy).broken
    reason = broken(chat(*map(run, range(1, 8))).snapshot(policy))["few"]
    assert reason.startswith("run_migration version=3 (number 3, of at most 2); ")
    assert reason.endswith("version=7 (number 7, of at most 2); and 2 more")


def test_writes_by_the_shell_count_too():
    policy = {"extends": "coding", "invariant": [{"id": "read-only", "kind": "write", "at_most": 0}]}
    assert not chat().shell("git status").snapshot(policy).broken
    assert "git push" in broken(chat().shell("git push origin main").snapshot(policy))["read-only"]


def test_a_lack_of_room_does_not_break_it():
    calls = [call for version in range(40) for call in (ask(version), run(version))]
    assert not chat(*calls).snapshot(POLICY, budget=120).broken


def test_the_command_names_the_fact_and_exits_1(cli, write):
    write(MIGRATIONS)
    result = cli("snapshot", chat(run(42)).write("chat.jsonl"), "--format", "toml")
    assert result.returncode == 1 and "approved is broken: run_migration version=42" in result.stderr
    assert parse_snapshot(result.stdout, "stdout").broken[0].evidence[0].tool == "run_migration"


def test_the_hooks_cache_keeps_a_breach_and_no_masked_value(spawn, write, project, home):
    write(MIGRATIONS + '[[redact]]\nid = "owner"\npaths = ["arguments.owner"]')
    conversation = chat(("run_migration", {"version": 1, "owner": "Imre Vadas"}, "ok"))
    for version in range(1000, 1220):
        conversation.tool(*ask(version)).tool(*run(version, "." * 5000))

    path = conversation.compaction().write(project / "chat.jsonl")

    def compact():
        payload = {"session_id": "s", "transcript_path": str(path), "cwd": str(project)}
        spawn("hook", "claude-code", stdin=json.dumps(payload | {"hook_event_name": "PreCompact", "trigger": "auto"}))
        payload |= {"hook_event_name": "SessionStart", "source": "compact"}
        return json.loads(spawn("hook", "claude-code", stdin=json.dumps(payload)).stdout)

    compact()
    assert list(home.rglob("cache/*.json"))
    conversation.compaction().user("Now write to Imre Vadas about it.")
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in conversation.records[-2:])
    reply = compact()
    text = reply["hookSpecificOutput"]["additionalContext"]
    assert "approved: run_migration version=1 " in text and "write to [redacted] about" in text
    assert "approved: run_migration version=1 " in reply["systemMessage"]
    assert not any(b"Vadas" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(("limit", "used"), [("turns", 2), ("tool_calls", 3)])
def test_a_limit_counts_across_compactions(limit, used):
    records = chat(ask(1), ask(2)).compaction().user("Go on.").tool(*ask(3)).records
    assert not in_steps(records, {"extends": "coding", "limits": {limit: used}}).broken
    passed = in_steps(records, {"extends": "coding", "limits": {limit: used - 1}})
    assert list(broken(passed)) == [f"limits.{limit}"]
    assert f"the limit is {used - 1}. Stop and ask a person." in passed.text


@pytest.mark.parametrize(
    ("tool", "result", "has_failed"),
    [
        ("get_run", {"id": "r2", "status": "failed", "error": "out of memory"}, False),
        ("mcp__lab__jobStatus", {"status": "failed"}, False),
        ("get_run", {"status": "error", "message": "no such run", "id": "r2"}, True),
        ("get_run", {"status": "failed", "error": "no such run"}, True),
        ("get_run", {"error": "no such run"}, True),
        ("start_run", {"id": "r2", "status": "failed"}, True),
    ],
)
def test_reading_a_failed_run_is_no_failure(tool, result, has_failed):
    policy = {"tiers": {"run": 1}, "extract": [{"id": "runs", "kind": "run", "from": "tool"}]}
    assert ("not done" in chat((tool, {"run": "r2"}, result)).snapshot(policy).text) == has_failed


def test_a_keyed_value_says_what_it_is_of_and_a_failed_call_replaces_nothing():
    doses = {"id": "doses", "kind": "dose", "from": "tool", "paths": ["arguments.dose"], "key": ["arguments.drug"]}
    calls = [("a", "5mg", "ok"), ("b", "1mg", "ok"), ("a", "2mg", "ok"), ("a", "9mg", "Error: too high")]
    conversation = chat(*(("prescribe", {"drug": drug, "dose": dose}, result) for drug, dose, result in calls))
    assert conversation.snapshot({"tiers": {"dose": 1}, "extract": [doses]}).text.endswith("b dose: 1mg\n- a dose: 2mg")
