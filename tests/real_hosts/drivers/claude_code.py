from tests.real_hosts.dialects import AnthropicMessages
from tests.real_hosts.drivers.base import Driver
from tests.real_hosts.model import Reply


class ClaudeCode(Driver):
    name, program, dialect, full_context = "claude-code", "claude", AnthropicMessages, 190_000
    asks_for_trust = False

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
