import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compactor.core.events import ToolResult
from compactor.shell.scanner import segments_of
from compactor.shell.script import parse
from compactor.shell.steps import steps_of
from compactor.testing import Conversation
from tests.gather.session import Session
from tests.shown import shown


@pytest.mark.parametrize(
    "script",
    [
        "pytest -q", "A=1 B='x y' pytest -q", "env -u A timeout -k 5 60 pytest -q", ".venv/bin/python3.12 -m pytest -q",
        "uv run --with rich pytest -q", "bash -lc 'pytest -q'", "docker exec -it -e A=1 web sh -c 'pytest -q'",
        "mise exec python@3.12 -- pytest -q", "time ( pytest \\\n -q ) # all", "if pytest -q; then :; fi",
        "out=$(pytest -q 2>&1)", r".\venv\Scripts\pytest.exe -q", "docker compose -f ci.yml run --rm web pytest -q",
    ],
)  # fmt: skip
def test_wrappers_are_seen_through(script):
    chat = Conversation().user("Fix the cart.").shell("pytest", "1 failed in 0.1s", 1)
    assert shown(chat.snapshot(), "failure")
    assert not shown(chat.shell(script, "1 passed in 0.1s").snapshot(), "failure")


def test_folders_are_followed():
    script = "cd a; touch 1.py; (cd b && touch 2.py); touch 3.py; cd ../c; touch 4.py; cd -; touch 5.py"
    files = shown(Conversation().user("Add the modules.").shell(script).snapshot(), "file")
    assert sorted(files) == ["a/1.py", "a/3.py", "a/5.py", "a/b/2.py", "c/4.py"]


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=8), max_size=5))
def test_quoted_words_come_back(words):
    assert [segment.words for segment in segments_of(shlex.join(["x", *words]))] == [["x", *words]]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["&&", "||", ";", "|", "&&\n"])), min_size=1, max_size=5))
def test_no_status_is_claimed_that_a_real_shell_contradicts(parts):
    script = " ".join(f"job {n} {int(fails)} {operator}" for n, (fails, operator) in enumerate(parts))
    script = script.rstrip("&|;\n")
    done = subprocess.run(
        ["sh", "-c", f"job() {{ echo $1 >&2; return $2; }}; {script}"], capture_output=True, text=True
    )
    result = ToolResult(1, "c", "", "error" if done.returncode else "ok", done.returncode)
    for step in steps_of(parse(script), result):
        number, code = step.command.arguments
        truth = ("ok", "failed")[int(code)] if number in done.stderr.split() else "skipped"
        assert step.status not in ("ok", "failed") or step.status == truth


PIECES = [
    *"'\"`\\\n|&;(){}<>$# ",
    "$(",
    "<<E",
    "&&",
    "cd ",
    "git ",
    "push",
    "checkout ",
    "pytest ",
    "npm ",
    "test",
    "mv ",
]
PIECES += ["for x in ", "$x", "x=", "sh -c ", "grep ", "head ", "gh pr create", "-k", "a.py", "é", "1 failed in 1", "²"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(TEXT, TEXT, st.integers(0, 1))
def test_any_script_and_output_give_facts_on_one_line(script, output, code):
    session = Session().run(script, output, code)
    assert not any("\n" in line for kind in ("failure", "file", "write") for line in session.shown(kind))
