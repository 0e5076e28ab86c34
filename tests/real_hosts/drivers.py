"""How each real CLI is pointed at the scripted model, prompted, and made to compact."""

from tests.real_hosts.dialects import AnthropicMessages
from tests.real_hosts.model import Reply


class Driver:
    name: str  # as compactor knows it
    program: str
    dialect: type
    full_context: int  # a prompt size at which it compacts
    repeats_prompts = False  # the host itself carries the user's messages over
    summary_time = 0  # how long the model must dawdle for a summary in the background to arrive

    def __init__(self, sandbox, model):
        self.sandbox, self.model = sandbox, model
        self.process = None
        self.configure()

    def install(self, *flags):
        return self.sandbox.compactor("install", self.name, *flags)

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

    def quit(self):
        """The next prompt resumes the session."""
        if self.process:
            self.process.finish()
            self.process = None


class ClaudeCode(Driver):
    name, program, dialect, full_context = "claude-code", "claude", AnthropicMessages, 190_000

    def configure(self):
        self.flags = []
        self.sandbox.write(".claude/settings.json", {"permissions": {"defaultMode": "default", "allow": ["Bash"]}})
        self.sandbox.environment |= {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def prompt(self, text):
        if not self.process:
            streams = ["--input-format", "stream-json", "--output-format", "stream-json"]
            resume = ["--continue"] * bool(self.model.turns)
            self.process = self.sandbox.start(self.program, "-p", "--verbose", *streams, *resume, *self.flags)
        self.process.send({"type": "user", "message": {"role": "user", "content": text}})
        self.process.wait_for(lambda message: message["type"] == "result")

    def compact(self):
        self.prompt("/compact")

    def shell(self, command, **options):
        return Reply(tool="Bash", arguments={"command": command}, **options)

    def leave_open(self, task):
        return [Reply(tool="TaskCreate", arguments={"subject": task, "description": task}), Reply("Noted.")]
