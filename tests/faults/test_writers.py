"""Killed writers, full disks and crowds. tests/benchmarks/faults.py does the same at length."""

import os
import signal
from itertools import count

import pytest

from compactor.hook import cache as bookmark
from tests.faults.processes import die_at_change, with_room_for
from tests.faults.workplace import JOBS, Workplace

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture
def workplace(project, tmp_path, monkeypatch):
    monkeypatch.setattr(bookmark, "SMALLEST", 0)
    return Workplace(project, tmp_path / "transcripts")


@pytest.mark.parametrize("job", JOBS)
def test_killed_before_each_change_to_the_disk(workplace, job):
    workplace.run(job)
    left_drafts = False
    for change in count():
        status, _ = workplace.run(job, die_at_change(change))
        workplace.assert_sound()
        left_drafts |= bool(workplace.drafts())
        if status != -signal.SIGKILL:
            break
    assert (status, left_drafts) == (0, True)  # the last run also shows that no lock stayed held
    workplace.let_two_hours_pass()
    workplace.run(job)
    assert workplace.drafts() == []


@pytest.mark.parametrize("job", JOBS)
def test_no_room_to_write(workplace, job):
    workplace.run(job)
    status, output = workplace.run(job, with_room_for(40))
    assert status == (0 if job == "hook" else 2)
    assert "cannot write" in output
    assert "compactor recall" not in output
    assert len(workplace.acknowledged[job]) == 1
    assert workplace.drafts() == []
    workplace.assert_sound()


def test_a_crowd_loses_nothing_and_mixes_nothing(workplace):
    workplace.run_together(JOBS * 4)
    assert [len(numbers) for numbers in workplace.acknowledged.values()] == [4] * len(JOBS)
    workplace.assert_sound()
