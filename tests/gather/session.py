"""Builds a session as events, and gives its facts as they would be shown."""

from compactor.core.events import Compaction, FileTouch, Setting, ToolCall, ToolResult, UserText
from compactor.gather.carried import dump_state, load_state
from compactor.pipeline import facts_of, fold
from compactor.policy.load import load_policy

POLICY = load_policy("coding")


class Session:
    def __init__(self, cwd="/srv/shop"):
        self.events = [Setting(1, "cwd", cwd), UserText(1, "Add discounts to the cart.", id="m1")]

    @property
    def line(self):
        return len(self.events)

    def add(self, *events):
        self.events += events
        return self

    def say(self, text):
        return self.add(UserText(self.line, text, id="m2"))

    def start(self, name="Bash", **fields):
        self.call_id = f"c{self.line}"
        return self.add(ToolCall(self.line, self.call_id, name, {}, **fields))

    def end(self, text="", outcome="ok", code=None, **fields):
        return self.add(ToolResult(self.line, self.call_id, text, outcome, code, **fields))

    def run(self, command, output="", code=0, **fields):
        return self.start(command=command).end(output, "error" if code else "ok", code or None, **fields)

    def background(self, command, job, output=""):
        return self.start(command=command).end(output, "running", job=job)

    def touch(self, path, how="modified", time="", **fields):
        return self.start("Edit", effects=[FileTouch(self.line, path, how, **fields)]).end(time=time)

    def compact(self, times=1):
        for _ in range(times):
            self.add(UserText(self.line, "Go on."), Compaction(self.line, None))
        return self

    def saved(self):
        return dump_state(fold(self.events, POLICY), POLICY)

    def facts(self, kind, root=""):
        """Every call also checks that saving the state halfway changes nothing."""
        policy, half = POLICY, len(self.events) // 2
        carried = load_state(dump_state(fold(self.events[:half], policy), policy))
        whole, resumed = (
            [fact for fact in facts_of(state, policy, root) if fact.kind == kind]
            for state in (fold(self.events, policy), fold(self.events[half:], policy, carried))
        )
        assert whole == resumed
        return whole

    def shown(self, kind, root=""):
        live = [fact for fact in self.facts(kind, root) if not fact.retired and fact.worth >= 0.02]
        return [
            f"{fact.label}: " * bool(fact.label) + fact.text + f" ({fact.aside})" * bool(fact.aside)
            for fact in sorted(live, key=lambda fact: -fact.worth)
        ]
