from compactor.testing import Conversation
from tests.shown import shown

CRASH = "Traceback (most recent call last):\n  File \"load.py\", line 3, in <module>\nKeyError: 'price'\n"


def begun():
    return Conversation().user("Load the prices.")


def crashed():
    return begun().shell("python load.py", CRASH, 1)


def failures(chat):
    return shown(chat.snapshot(), "failure")


def test_a_crash_is_a_failure_until_the_program_runs_well():
    assert failures(crashed()) == ["`python load.py`: KeyError: 'price'"]
    assert failures(crashed().shell("python load.py", "loaded")) == []


def test_a_crash_is_forgotten_once_the_user_has_spoken_again():
    assert failures(crashed().user("Now the docs.")) == []


def test_a_traceback_that_is_only_printed_is_no_crash():
    assert failures(begun().shell("cat old.log && false", CRASH, 1)) == []


def test_an_unlisted_linter_fails_behind_a_pipe_and_is_cleared():
    chat = begun().shell("npx proselint-x guide.md | tail", "guide.md:12:5 error PL101 sentence is too long")
    assert "guide.md:12:5 error PL101" in failures(chat)[0]
    assert failures(chat.shell("npx proselint-x guide.md")) == []
