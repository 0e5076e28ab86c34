from tests.real_hosts.dialects import OpenAIChat
from tests.real_hosts.drivers.base import Driver
from tests.real_hosts.model import Reply


class CopilotCli(Driver):
    name, program, dialect, full_context = "copilot-cli", "copilot", OpenAIChat, 85_000
    repeats_prompts = True
    summary_time = 2

    def configure(self):
        self.sandbox.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "mock",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
            "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS": "4000",
        }

    def trust(self):
        self.sandbox.write(".copilot/config.json", {"trustedFolders": [str(self.sandbox.project)]})

    def prompt(self, text):
        self.sandbox.run(self.program, "--allow-all-tools", *["--continue"] * bool(self.model.turns), "-p", text)

    def compact(self):
        """`-p /compact` works too, but now and then waits a minute before it ends."""
        (session,) = (self.sandbox.home / ".copilot" / "session-state").glob("*/events.jsonl")
        self.process = self.sandbox.start(self.program, "--acp")
        self.call("initialize", protocolVersion=1, clientCapabilities={})
        self.call("session/load", sessionId=session.parent.name, cwd=str(self.sandbox.project), mcpServers=[])
        self.call("session/prompt", sessionId=session.parent.name, prompt=[{"type": "text", "text": "/compact"}])
        self.quit()

    def leave_open(self, task):
        query = f"INSERT INTO todos (id, title) VALUES ('docs', '{task}')"
        return [Reply(tool="sql", arguments={"query": query, "description": "Plan"}), Reply("Noted.")]
