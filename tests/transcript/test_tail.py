"""A read that runs out of time still has the newest messages."""

import time

import pytest

from compactor.hosts import READERS
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import load_policy
from compactor.transcript import tail
from compactor.transcript.transcript import Transcript
from tests.claude_session import ClaudeSession

CODING = load_policy("coding")


@pytest.fixture(autouse=True)
def short_tail(monkeypatch):
    monkeypatch.setattr(tail, "TAIL", 2000)


def long_session():
    session = ClaudeSession().user("Never edit the schema.").agent("Shall I drop the old orders table?")
    return session.user("Export the ledger first.").tool("Grep", {"pattern": "total"}, "x" * 5000)


def stopped_after(lines, path):
    """Out of time once that many lines are read."""

    class Late(Transcript):
        def events(self):
            for event in super().events():
                if event.line >= lines:
                    self.deadline = time.monotonic() - 1
                yield event

    return take_snapshot(Late(path, READERS), CODING, Destination())


def test_it_shows_the_start_and_the_end_with_their_own_lines(project):
    session = long_session().agent("Exported.").user("Now add a chart of the monthly totals.")
    snapshot, state = stopped_after(2, session.write(project / "session.jsonl"))
    assert "partial" in snapshot.text
    assert "Never edit the schema." in snapshot.text
    assert "ledger" not in snapshot.text
    assert [fact.line for fact in snapshot.facts if "chart" in fact.text] == [len(session.records)]
    assert state.session.turn == 1  # the next read goes on from before the gap


def test_a_yes_after_the_gap_answers_nothing_before_it(project):
    snapshot, _ = stopped_after(2, long_session().user("yes").write(project / "session.jsonl"))
    assert '"yes"' in snapshot.text
    assert "offered" not in snapshot.text
    assert not [fact for fact in snapshot.facts if fact.kind == "decision"]


def test_an_ending_that_is_slow_to_gather_still_gives_the_last_request(project, monkeypatch):
    session = ClaudeSession().user("Never edit the schema.").agent("Agreed.").user("Export the ledger first.")
    session.agent("Shall I drop the old orders table?").user("Now add a chart.")
    transcript = Transcript(session.write(project / "session.jsonl"), READERS, deadline=time.monotonic() - 1)
    list(transcript.events())
    ending = iter(tail.newest_events(transcript))
    assert next(ending).text == "Agreed."
    monkeypatch.setattr(tail.time, "monotonic", lambda: float("inf"))
    assert [event.text for event in ending] == ["", "Now add a chart."]


def test_a_subagents_file_that_comes_too_late_does_not_cost_the_last_request(project):
    session = ClaudeSession().user("Never edit the schema.").tool("Task", {}, "Done.", toolUseResult={"agentId": "a1"})
    folder = project / session.records[0]["sessionId"] / "subagents"
    folder.mkdir(parents=True)
    ClaudeSession().user("Edit it.").edit("report.py").write(folder / "agent-a1.jsonl")
    ending = Transcript(session.user("Now add a chart.").write(project / "session.jsonl"), READERS)
    ending._is_late = lambda by=0: True  # with no deadline of its own, this cuts short only what it includes
    assert ending.remaining_events()[-1].text == "Now add a chart."
    assert ending.partial


def test_a_turn_that_was_undone_in_the_ending_is_left_out(project):
    session = long_session().agent("Exported.")
    before = session.parent
    session.user("Delete the staging bucket.").parent = before
    snapshot, _ = stopped_after(2, session.user("Write the changelog.").write(project / "session.jsonl"))
    assert "Write the changelog." in snapshot.text
    assert "staging" not in snapshot.text
