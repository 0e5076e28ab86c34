import json
from itertools import count

from tests.real_hosts.model import Reply


class Driver:
    name: str  # as compactor knows it
    program: str
    dialect: type
    full_context: int  # a prompt size at which it compacts
    asks_for_trust = True  # before it runs a project's hooks, even headless
    repeats_prompts = False  # the host itself carries the user's messages over
    summary_time = 0  # how long the model must dawdle for a summary in the background to arrive

    def __init__(self, sandbox, model):
        self.sandbox, self.model = sandbox, model
        self.process = None
        self._ids = count(1)
        self.configure()

    def install(self, *flags):
        self.sandbox.compactor("install", self.name, *flags)

    def doctor(self, status=0):
        return json.loads(self.sandbox.compactor("doctor", self.name, "--format", "json", status=status))["hosts"][0]

    def trust(self):
        """Write what the host's own dialogs would, once the hook is installed."""

    def say(self, prompt, *replies):
        """One whole turn, in which the model gives these replies."""
        self.model.play(*replies)
        self.prompt(prompt)
        assert not self.model.script, "the turn ended before the script did"

    def shell(self, command, **options):
        return Reply(tool="bash", arguments={"command": command, "description": "Run it"}, **options)

    def leave_open(self, task):
        """The replies that end a turn with a task still to do."""
        return [Reply(f"The rounding is wrong.\n\n- [ ] {task}")]

    def request_with_snapshot(self, compaction):
        """The text of the request that the host's route should reach."""
        return self.model.first_request_after(compaction).text

    def call(self, method, **params):
        """For the hosts that speak JSON-RPC."""
        id = next(self._ids)
        self.process.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        answer = self.process.wait_for(lambda message: message.get("id") == id and "method" not in message)
        assert "error" not in answer, answer
        return answer["result"]

    def quit(self):
        """The next prompt resumes the session."""
        if self.process:
            self.process.finish()
            self.process = None
