import json

import pytest

from compactor.core.events import Compaction, Restart, UserText
from compactor.hosts import READERS
from compactor.policy.load import load_policy
from compactor.reports.audit import audit
from compactor.testing import Conversation
from compactor.transcript.transcript import Transcript

RULE = "Never edit files under migrations/."


def rule_statuses(cli, chat):
    result = cli("audit", chat.write("chat.jsonl"), "--format", "json")
    compactions = json.loads(result.stdout)["compactions"]
    return [[fact["status"] for fact in c["facts"] if fact["kind"] == "constraint"] for c in compactions]


@pytest.mark.parametrize(
    ("summary", "status"),
    [
        ("Rules: **never** edit files under `migrations/`", "kept"),
        ("The user said that files in migrations must not be edited.", "kept"),
        ("The migrations folder is off limits.", "uncertain"),
        ("The agent edited files in migrations.", "uncertain"),
        ("The agent added discounts to the cart.", "lost"),
        (f"Work went on.\n\n{Conversation().user(RULE).snapshot()}", "lost"),
    ],
)
def test_matching(cli, summary, status):
    assert rule_statuses(cli, Conversation().user(RULE).compaction(summary)) == [[status]]


def test_each_summary_answers_only_for_what_came_before_it(cli):
    chat = (
        Conversation().user(RULE).compaction(RULE).user("Always write British English.").compaction("British English.")
    )
    assert rule_statuses(cli, chat.user("Never use tabs.")) == [["kept"], ["lost", "uncertain"]]
    result = cli("audit", "chat.jsonl")
    assert result.returncode == 1
    assert result.stdout.splitlines()[:5] == [
        "Your rules and choices in the host's summaries: 1 lost, 1 uncertain, 0 kept.",
        "",
        "Rules and choices that were lost:",
        "  lost at compaction 2: rule from line 1",
        f"    {RULE}",
    ]


def test_what_was_kept_is_a_count_unless_asked_for(cli):
    path = Conversation().user(RULE).compaction(RULE).write("chat.jsonl")
    assert "0 lost, 0 uncertain, 1 kept" in cli("audit", path).stdout and RULE not in cli("audit", path).stdout
    assert RULE in cli("audit", path, "--kept").stdout


def test_a_long_rule_is_wrapped_whole_and_listed_once(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rule = "Never edit the files under migrations/ by hand, because the release tooling checks each against its digest."
    chat = Conversation().user(rule).user("Add discounts to the cart.").compaction().compaction()
    text = cli("audit", chat.write("chat.jsonl")).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert f"lost at compactions 1, 2: rule from line 1 {rule}" in " ".join(text.split())


def test_no_compaction_is_said_and_is_no_finding(cli):
    result = cli("audit", Conversation().user(RULE).write("chat.jsonl"))
    assert (result.returncode, result.stdout) == (0, "") and "no compaction yet" in result.stderr


def test_an_encrypted_summary_is_not_measurable_and_an_undone_one_is_not_counted(monkeypatch):
    events = [UserText(1, RULE), Compaction(2, "Undone."), Restart(3), UserText(1, RULE), Compaction(4, None)]
    monkeypatch.setattr(Transcript, "events", lambda _: iter(events))
    (compaction,) = audit(Transcript([], READERS), load_policy("coding"))
    assert (compaction.line, compaction.measurable) == (4, False)
    assert {fact.status for fact in compaction.facts} == {"not measurable"}
