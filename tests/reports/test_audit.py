import json

import pytest

from compactor.core.events import Compaction, Restart, UserText
from compactor.policy.load import load_policy
from compactor.reports.audit import audit
from compactor.testing import Conversation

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
    assert result.returncode == 1 and f"  lost       constraint  line 1      {RULE}" in result.stdout


def test_no_compaction_is_said_and_is_no_finding(cli):
    result = cli("audit", Conversation().user(RULE).write("chat.jsonl"))
    assert (result.returncode, result.stdout) == (0, "") and "no compaction yet" in result.stderr


class Events(list):
    def events(self):
        return iter(self)


def test_an_encrypted_summary_is_not_measurable_and_an_undone_one_is_not_counted():
    events = Events([UserText(1, RULE), Compaction(2, "Undone."), Restart(3), UserText(1, RULE), Compaction(4, None)])
    (compaction,) = audit(events, load_policy("coding"))
    assert (compaction.line, compaction.measurable) == (4, False)
    assert {fact.status for fact in compaction.facts} == {"not measurable"}
