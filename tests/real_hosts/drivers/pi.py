from tests.real_hosts.dialects import OpenAIChat
from tests.real_hosts.drivers.base import Driver


class Pi(Driver):
    name, program, dialect, full_context = "pi", "pi", OpenAIChat, 99_000

    def configure(self):
        self.flags = []
        self.sandbox.environment |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
        provider = {"baseUrl": f"{self.model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        provider["models"] = [{"id": "mock", "contextWindow": 100_000, "maxTokens": 4000}]
        self.sandbox.write(".pi/agent/models.json", {"providers": {"mock": provider}})
        settings = {"defaultProvider": "mock", "defaultModel": "mock", "compaction": {"keepRecentTokens": 30}}
        self.sandbox.write(".pi/agent/settings.json", settings)

    def trust(self):
        self.sandbox.write(".pi/agent/trust.json", {str(self.sandbox.project): True})

    def prompt(self, text):
        if not self.process:
            resume = ["--continue"] * bool(self.model.turns)
            self.process = self.sandbox.start(self.program, "--mode", "rpc", *resume, *self.flags)
        self.process.send({"type": "prompt", "message": text})
        self.process.wait_for(lambda message: message["type"] == "agent_settled")

    def compact(self):
        self.process.send({"type": "compact"})
        assert self.process.wait_for(lambda message: message.get("command") == "compact")["success"]
