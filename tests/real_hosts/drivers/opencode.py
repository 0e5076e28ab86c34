from tests.real_hosts.dialects import OpenAIChat
from tests.real_hosts.drivers.base import Driver
from tests.real_hosts.model import Reply


class OpenCode(Driver):
    name, program, dialect, full_context = "opencode", "opencode", OpenAIChat, 99_000
    asks_for_trust = False

    def configure(self):
        self.session = None
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.sandbox.environment |= {f"OPENCODE_DISABLE_{name}": "1" for name in switches}
        self.sandbox.environment["npm_config_offline"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"mock": {"limit": {"context": 100_000, "output": 4000}}},
        }
        settings = {"model": "mock/mock", "share": "disabled", "enabled_providers": ["mock"], "permission": "allow"}
        settings |= {"provider": {"mock": provider}, "compaction": {"tail_turns": 0}}
        self.sandbox.write(".config/opencode/opencode.json", settings)

    def prompt(self, text):
        if not self.process:
            self.process = self.sandbox.start(self.program, "acp")
            self.call("initialize", protocolVersion=1, clientCapabilities={})
            place = {"cwd": str(self.sandbox.project), "mcpServers": []}
            if self.session:
                self.call("session/load", sessionId=self.session, **place)
            else:
                self.session = self.call("session/new", **place)["sessionId"]
        self.call("session/prompt", sessionId=self.session, prompt=[{"type": "text", "text": text}])

    def compact(self):
        self.prompt("/compact")

    def leave_open(self, task):
        todo = {"content": task, "status": "pending", "priority": "high"}
        return [Reply(tool="todowrite", arguments={"todos": [todo]}), Reply("Noted.")]
