import pytest

from compactor.core.events import HookReport
from compactor.testing import Conversation
from tests.gather.session import Session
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


def test_a_crash_outlasts_a_nod_and_a_look_around_but_not_a_conversation():
    chat = crashed().user("ok, go on").shell("ls data && git status", "prices.csv")
    assert "KeyError" in failures(chat)[0]
    assert failures(chat.user("Now the docs.").user("And the site.")) == []


def test_a_traceback_that_is_only_printed_is_no_crash():
    assert failures(begun().shell("cat old.log && false", CRASH, 1)) == []


def test_an_unlisted_linter_fails_behind_a_pipe_and_is_cleared():
    chat = begun().shell("npx proselint-x guide.md | tail", "guide.md:12:5 error PL101 sentence is too long")
    assert "guide.md:12:5 error PL101" in failures(chat)[0]
    assert failures(chat.shell("npx proselint-x guide.md")) == []


@pytest.mark.parametrize(
    ("command", "output", "shown"),
    [
        ("npm i", "npm error code E404\nnpm error 404 Not Found - GET x", "`npm i`: 404 Not Found - GET x"),
        (
            "pip install nope",
            "Looking\nERROR: No matching distribution",
            "`pip install nope`: ERROR: No matching distribution",
        ),
        ("pnpm lint", "2 files are untidy\n\u2009ELIFECYCLE\u2009 Command failed", "`pnpm lint`: 2 files are untidy"),
        ("bin/ci", "3 offences", "`bin/ci`: 3 offences"),
        ("pytest", "sh: pytest: command not found", "`pytest`: sh: pytest: command not found"),
        ("git add . && git commit", "error: gpg failed to sign", "`git commit`: error: gpg failed to sign"),
        ("bundle && rake seed", "Could not reach host", "`bundle && rake seed`: Could not reach host"),
    ],
)
def test_the_last_command_is_shown_if_it_failed(command, output, shown):
    session = Session().run(command, output, 1)
    assert session.compact().shown("failure") == [shown]
    assert session.run(command).shown("failure") == []


@pytest.mark.parametrize(
    "command",
    ["rg total", "ls nope", "git diff --no-index a b", "which tree", "python -c 'boom()'", "serve; grep x log"],
)
def test_a_look_or_a_probe_that_fails_is_no_failure(command):
    assert Session().run(command, "error: no such thing", 1).shown("failure") == []


def test_a_failed_write_is_told_once():
    session = Session().run("npm publish", "npm error 403 Forbidden", 1)
    assert (len(session.shown("write")), session.shown("failure")) == (1, [])


def test_a_stop_hooks_failure_lasts_until_the_hook_or_its_tool_passes():
    def blocked():
        return Session().add(HookReport(2, "cart.py:3: error: Bad type\nFound 1 error in 1 file (checked 2 files)"))

    assert blocked().shown("failure") == ["Stop hook: cart.py:3: Bad type"]
    assert blocked().add(HookReport(3, "")).shown("failure") == []
    assert blocked().run("mypy .", "Success: no issues found").shown("failure") == []


@pytest.mark.parametrize("text", ["You cannot stop yet. Keep going.", "sh: notify: command not found"])
def test_a_hook_that_nudges_or_is_missing_is_no_failure(text):
    assert Session().add(HookReport(2, text)).shown("failure") == []
