from tests.gather.session import Session

CRASH = "Traceback (most recent call last):\n  File \"load.py\", line 3, in <module>\nKeyError: 'price'\n"


def crashed():
    return Session().run("python load.py", CRASH, 1)


def test_a_crash_is_a_failure_until_the_program_runs_well():
    assert crashed().shown("failure") == ["`python load.py`: KeyError: 'price'"]
    assert crashed().run("python load.py", "loaded").shown("failure") == []


def test_a_crash_is_forgotten_once_the_user_has_spoken_again():
    assert crashed().say("Now the docs.").shown("failure") == []


def test_a_traceback_that_is_only_printed_is_no_crash():
    assert Session().run("cat old.log && false", CRASH, 1).shown("failure") == []


def test_an_unlisted_linter_fails_behind_a_pipe_and_is_cleared():
    session = Session().run("npx proselint-x guide.md | tail", "guide.md:12:5 error PL101 sentence is too long")
    assert "guide.md:12:5 error PL101" in session.shown("failure")[0]
    assert session.run("npx proselint-x guide.md").shown("failure") == []
