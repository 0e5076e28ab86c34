"""A scripted model's three lists, and a judge that gives them."""

import re
import shlex
import time

from compactor.core.marker import OPENING
from compactor.gather.lists import LISTS_REQUEST
from compactor.policy.load import load_policy

RULE = "my eyes glaze over at tables, honestly"  # no classifier takes it for a rule
GOAL = "Add a CSV export to the reports page."


def lists(rule="", lifted=""):
    rules, gone = (f'- "{quote}"' if quote else "none" for quote in (rule, lifted))
    return f"Standing instructions:\n{rules}\nSettled by the user:\nnone\nNo longer applies:\n{gone}"


class Judge:
    """Nominates RULE when it is among the messages."""

    def __init__(self):
        self.prompts = []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return lists(RULE if f"<message>\n{RULE}" in prompt else "")


def nominating_once():
    """For a scripted model. It writes lists only when it is asked to, and names RULE the first time that it sees it."""
    unnamed = [RULE]

    def answer(prompt):
        if LISTS_REQUEST not in prompt:
            return ""
        return "\n\n" + lists(unnamed.pop() if unnamed and RULE in prompt else "")

    return answer


def is_an_instruction(text):
    """Whether the snapshot in this text has RULE under the title of the user's rules."""
    title = load_policy("coding").titles["constraint"]
    return bool(re.search(rf"{re.escape(title)}.*\n(?:- .*\n)*- .*{RULE}", text[text.index(OPENING) :]))


def command(log, answer=lists(RULE)):  # noqa: B008
    """It adds each prompt to the log."""
    return f"/bin/cat >> {shlex.quote(str(log))}; printf %s {shlex.quote(answer)}"


def wait_until(has_happened):
    give_up = time.monotonic() + 90
    while not has_happened():
        assert time.monotonic() < give_up, "the hook's child has not finished"
        time.sleep(0.05)
