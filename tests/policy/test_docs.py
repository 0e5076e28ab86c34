"""The pages on policies and inspecting are run as a reader would run them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from compactor.testing import Conversation
from tests.policy.reference import PAGE, reference


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", PAGE.with_name(page).read_text(encoding="utf-8"))


@pytest.fixture
def run_console(cli):
    def run(block):
        """`…` in the expected output stands for any text."""
        for line, expected in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
            command, _, target = line.partition(" > ")
            program, *arguments = shlex.split(command)
            result = cli(*arguments) if program == "compactor" else git(*arguments)
            is_finding = bool(re.search(r"(?m)^FAILED|^\+ |^  lost", expected))
            assert result.returncode == is_finding, result.stdout + result.stderr
            if target:
                Path(target).write_text(result.stdout, encoding="utf-8")
            else:
                assert re.fullmatch(re.escape(expected).replace("…", "(?s:.*)"), result.stdout), result.stdout

    return run


def git(*arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python -m tests.policy.reference"


def add_to(policy, block):
    """A table's keys go under its heading, if the file has that already. Anything else goes at the end."""
    text = policy.read_text(encoding="utf-8")
    for part in block.split("\n\n"):
        heading = part.partition("\n")[0]
        is_known_table = re.fullmatch(r"\[\w+\]", heading) and f"\n{heading}\n" in text
        text = text.replace(f"\n{heading}\n", f"\n{part}\n") if is_known_table else f"{text}\n{part}\n"
    policy.write_text(text, encoding="utf-8")


def test_the_tutorial(project, run_console):
    git("init", "-q")
    for language, block in blocks("policies.md"):
        if language == "console":
            run_console(block)
        elif language == "toml":
            add_to(project / ".compactor/policy.toml", block)
    assert (project / ".compactor/policy.schema.json").stat().st_size


def test_the_template_that_the_tutorial_starts_from_gives_the_usual_wording(write):
    link = re.search(r"\]\((\S+\.j2)\)", PAGE.with_name("policies.md").read_text(encoding="utf-8"))[1]
    write((PAGE.parent / link).read_text(encoding="utf-8"), "snapshot.j2")
    policy = write('extends = "coding"\ntemplate_file = "snapshot.j2"', "p.toml")
    chat = Conversation().user("Never use tabs.").user("Rename the cart module.")
    for number in range(20):
        chat.edit(f"cart_{number}.py")
    assert chat.snapshot(policy).text == chat.snapshot().text
    assert re.search(r"and \d+ more", chat.snapshot(policy).text)


def test_inspecting(project, run_console):
    (_, setup), *consoles, (_, own_test) = blocks("inspecting.md")
    exec(setup, {})
    for _, block in consoles:
        run_console(block)

    def run_pytest(test, *options):
        (project / "test_policy.py").write_text(test, encoding="utf-8")
        return subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True).returncode

    assert run_pytest(own_test, "--snapshot-update") == 0
    assert "re_71" in (project / "snapshots/test_policy/test_refund.txt").read_text(encoding="utf-8")
    assert run_pytest(own_test.replace("re_71", "re_72")) == 1
