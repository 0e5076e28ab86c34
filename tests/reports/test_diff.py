import json

import pytest

from compactor.reports.diff import compare
from compactor.testing import Conversation


def refunds():
    chat = Conversation().user("Refund both of my orders, please.").agent("I will escalate the delay.")
    return chat.tool("refund", {"order_id": "A1", "reason": "it arrived broken and three weeks late"}, {"id": "r1"})


def changes(old, new):
    return {(fact.kind, fact.change) for fact in compare(old, new).facts}


def test_what_the_conversation_changed():
    old = refunds().snapshot("support")
    new = refunds().user("Thanks.").tool("escalate", {}, {"id": "e1"}).snapshot("support")
    assert {("write", "added"), ("write", "changed"), ("promise", "retired")} <= changes(old, new)
    assert ("write", "removed") in changes(new, old)


def test_what_a_budget_changed():
    chat = Conversation().tool("refund", {"reason": "it arrived broken and three weeks late"}, {"id": "r1"})
    whole = chat.snapshot("support")
    short, none = (chat.snapshot("support", f"{whole.size.bytes - less}b") for less in (1, 60))
    assert (changes(whole, short), changes(short, whole)) == ({("write", "shortened")}, {("write", "lengthened")})
    assert (changes(whole, none), changes(none, whole)) == ({("write", "dropped")}, {("write", "restored")})
    assert [(change.id, change.new) for change in compare(whole, none).invariants] == [("writes-survive", "broken")]


def test_a_later_compaction_alone_is_no_difference():
    assert not compare(refunds().snapshot("support"), refunds().compaction().snapshot("support")).differs


def test_transcripts_and_snapshot_files(cli, project):
    refunds().write("a.jsonl")
    refunds().tool("send_mail").write("b.jsonl")
    for name, format in (("a", "json"), ("b", "toml")):
        saved = cli("snapshot", f"{name}.jsonl", "--policy", "support", "--format", format).stdout
        (project / f"{name}.{format}").write_text(saved, encoding="utf-8")
    assert cli("diff", "a.json", "a.jsonl", "--policy", "support").returncode == 0
    for pair in (["a.json", "b.toml"], ["a.jsonl", "b.jsonl", "--policy", "support"]):
        result = cli("diff", *pair)
        assert result.returncode == 1 and "+ added      write      done: send_mail" in result.stdout
    assert cli("diff", "a.json", "b.toml", "--exit-zero").returncode == 0
    for command in (["diff", "a.json", "b.toml"], ["explain", "a.json"]):
        assert "already packed" in cli(*command, "--budget", "100").stderr


def test_two_stored_snapshots(cli, spawn, project):
    for chat in (refunds(), refunds().compaction().tool("send_mail")):
        payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "s1", "cwd": str(project)}
        payload["transcript_path"] = str(chat.write(project / "chat.jsonl"))
        spawn("hook", "claude-code", stdin=json.dumps(payload))
    new, old = (row["id"][:6] for row in json.loads(cli("list", "--format", "json").stdout))
    assert "+ added      write      done: send_mail" in cli("diff", old, new).stdout


def test_two_policies_or_budgets_on_several_transcripts(cli):
    files = [refunds().write("a.jsonl"), refunds().write("b.jsonl")]
    for options in (["--policy", "coding", "--policy", "support"], ["--budget", "2kb", "--budget", "50"]):
        result = json.loads(cli("diff", *files, *options, "--format", "json").stdout)
        assert [(diff["name"], diff["differs"]) for diff in result["diffs"]] == [("a.jsonl", True), ("b.jsonl", True)]


def test_a_copy_of_the_projects_policy_differs_only_once_it_is_edited(cli, project):
    cli("policy", "init")
    policy = project / ".compactor/policy.toml"
    (project / "old.toml").write_bytes(policy.read_bytes())
    assert "no difference" in cli("diff", "--policy", "old.toml", "--policy", policy).stdout
    policy.write_text(policy.read_text().replace('"Tickets"', '"Jobs"'))
    assert cli("diff", "--policy", "old.toml", "--policy", policy).stdout.endswith("- ## Tickets\n+ ## Jobs\n")


def test_transcript_text_stays_text_in_markdown(cli):
    Conversation().user("Hello there.").write("a.jsonl")
    Conversation().tool("send", {"to": "```` @all \x1b[2J<img src=x>"}, None).write("`b`.jsonl")
    lines = cli("diff", "a.jsonl", "`b`.jsonl", "--format", "markdown").stdout.splitlines()
    assert lines[2].startswith("`` a.jsonl → `b`.jsonl ``") and (lines[4], lines[-1]) == ("`````diff", "`````")
    assert all(line[0] in "+-!" for line in lines[5:-1]) and "@all" in "".join(lines[5:-1])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "expected two"),
        (["--budget", "1"] * 3, "at most twice"),
        (["--policy", "bare.toml", "--policy", "bare.toml"], "has no [[test]]"),
    ],
)
def test_usage_errors(cli, project, arguments, expected):
    (project / "bare.toml").write_text('extends = "coding"')
    result = cli("diff", *arguments)
    assert result.returncode == 2 and expected in result.stderr
