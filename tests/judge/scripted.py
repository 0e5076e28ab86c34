"""A scripted model's three lists, and a judge that gives them."""

import shlex
import time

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


def command(log, answer=lists(RULE)):  # noqa: B008
    """It adds each prompt to the log."""
    return f"/bin/cat >> {shlex.quote(str(log))}; printf %s {shlex.quote(answer)}"


def wait_until(has_happened):
    give_up = time.monotonic() + 90
    while not has_happened():
        assert time.monotonic() < give_up, "the hook's child has not finished"
        time.sleep(0.05)
