"""The judge's two stored formats, as the first version to have them wrote them."""

import os
import shutil
from pathlib import Path

import pytest

from compactor import CompactorError, SessionKey
from compactor.hook.answers import load_answers, save_answers
from compactor.judge.chosen import chosen_judge
from tests.judge.scripted import RULE

FORMATS = Path(__file__).parents[1] / "formats"


def test_answers_open_until_they_expire(home):
    key = SessionKey("/srv/shop", "codex", "s1")
    save_answers(key, [], "", days=1)
    (path,) = (home / "state" / "answers").iterdir()
    expiry = path.stat().st_mtime
    shutil.copy(FORMATS / "answers-1.json", path)
    os.utime(path, (expiry, expiry))
    assert load_answers(key).answers[0].rules == [RULE]
    os.utime(path, (0, 0))
    assert load_answers(key).answers == []


def test_a_choice_opens_and_a_newer_or_damaged_one_is_refused(home, project):
    path, saved = home / "state" / "judges" / "codex.json", (FORMATS / "judge-1.json").read_text()
    path.parent.mkdir(parents=True)
    path.write_text(saved)
    assert chosen_judge("codex", project).command == "llm"
    for text, cause in [(saved.replace('"format":1', '"format":2'), "upgrade"), (saved[:20], "cannot be read")]:
        path.write_text(text)
        with pytest.raises(CompactorError, match=cause):
            chosen_judge("codex", project)
