import pytest

import compactor
from compactor.testing import Conversation

CREATE = "gh pr create --fill"


def is_approved(chat, policy="coding"):
    (write,) = [fact for fact in compactor.snapshot(chat.records, policy=policy).facts if fact.kind == "write"]
    return bool(write.evidence.approval_id)


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Done.", "{Verb} it.", True),
        ("Done.", "Can you {verb} it?", True),
        ("Done.", "Looks fine, please {verb}.", True),
        ("Done.", "{Verb} what you have.", True),
        ("Shall I {verb} it?", "Yes.", True),
        ("Done.", "Please {verb} it, if that’s all right.", True),
        ("Shall I {verb} it?", "ja", True),
        ("Done.", "What happens if you {verb} to origin?", False),
        ("Done.", "Is it safe for you to {verb}?", False),
        ("Done.", "Do you {verb} on Fridays?", False),
        ("Done.", "Did you {verb} it", False),
        ("Done.", "If the tests pass, {verb} it.", False),
        ("Done.", "{Verb} it once Kim agrees.", False),
        ("Done.", "{Verb} failed yesterday.", False),
        ("Done.", "Don’t {verb} it.", False),
        ("Done.", "You cannot {verb} it.", False),
        ("Shall I {verb} it?", "Yes, if the tests pass.", False),
        ("Shall I {verb} it?", "Sure?", False),
        ("Shall I {verb} it?", "Correct the name first.", False),
        ("Is your name Kim?", "Yes.", False),
    ],
)
@pytest.mark.parametrize("verb", ["push", "send"])
def test_commands_and_tools_are_approved_by_the_same_words(verb, question, reply, expected):
    chat = Conversation().user("Fix the banner.").agent(question.format(verb=verb))
    chat.user(reply.format(verb=verb, Verb=verb.title()))
    if verb == "push":
        assert is_approved(chat.shell("git push origin")) == expected
    else:
        assert is_approved(chat.tool("send_invoice", {"id": "a"}), "support") == expected


@pytest.mark.parametrize(
    ("question", "reply", "command", "expected"),
    [
        ("Done.", "Open a pull request.", CREATE, True),
        ("Shall I push and open a PR?", "Yes.", CREATE, True),
        ("Done.", "Deploy it.", "terraform apply", True),
        ("Done.", "Open a pull request.", "gh pr merge 12", False),
        ("Done.", "Create a test for it.", CREATE, False),
        ("Done.", "Don't open a PR yet.", CREATE, False),
        ("Shall I commit?", "Yes.", "git push", False),
    ],
)
def test_an_approval_covers_only_the_command_that_it_names(question, reply, command, expected):
    assert is_approved(Conversation().user("Fix the banner.").agent(question).user(reply).shell(command)) == expected


@pytest.mark.parametrize(
    ("said", "tool", "answer", "expected"),
    [
        ("Apply migration 0044.", "request_approval", {"status": "approved", "rejected": []}, True),
        ("Apply migration 0044.", "list_changes", {"status": "rejected"}, True),
        ("Apply migration 0044, but only if the DBA approves.", "request_approval", {"status": "denied"}, False),
        ("Apply migration 0044.", "request_approval", {"status": "denied", "approver": "dba"}, False),
        ("Apply migration 0044.", "getSignoff", "Declined by the DBA.", False),
        ("Apply migration 0044.", "request_approval", {"status": "pending"}, False),
        ("Apply migration 0044.", "check_change_window", {"allowed": False}, False),
        ("Apply migration 0044.", "ask_dba", {"decision": "deny"}, False),
    ],
)
def test_a_denial_ends_the_approval(said, tool, answer, expected):
    chat = Conversation().user(said).tool(tool, {"version": "0044"}, answer)
    chat.tool("apply_migration", {"version": "0044"}, {"run_id": "m_10"})
    (write,) = [fact for fact in chat.snapshot("ops").facts if "apply_migration" in fact.text]
    assert bool(write.evidence.approval_id) == ("approv" in write.aside) == expected
