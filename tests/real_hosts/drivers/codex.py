import json

from tests.real_hosts.dialects import OpenAIResponses
from tests.real_hosts.drivers.base import Driver
from tests.real_hosts.model import Reply


class Codex(Driver):
    name, program, dialect, full_context = "codex", "codex", OpenAIResponses, 120_000
    repeats_prompts = True

    def configure(self):
        self.thread = None
        self.sandbox.environment["MOCK_API_KEY"] = "dummy"
        self.config = f"""
            model_provider = "mock"
            model_auto_compact_token_limit = 100000
            approval_policy = "never"
            sandbox_mode = "danger-full-access"
            analytics.enabled = false
            [model_providers.mock]
            name = "mock"
            base_url = "{self.model.url}/v1"
            env_key = "MOCK_API_KEY"
            [projects."{self.sandbox.project}"]
            trust_level = "trusted"
        """
        self.sandbox.write(".codex/config.toml", self.config)

    def trust(self):
        self._serve()
        hooks = self.call("hooks/list", cwds=[str(self.sandbox.project)])["data"][0]["hooks"]
        self.quit()
        approvals = [f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"' for hook in hooks]
        self.sandbox.write(".codex/config.toml", "\n".join([self.config, *approvals]))

    def prompt(self, text):
        if not self.process:
            self._serve()
            opened = self.call("thread/resume", threadId=self.thread) if self.thread else self.call("thread/start")
            self.thread = opened["thread"]["id"]
        self._turn("turn/start", input=[{"type": "text", "text": text}])

    def compact(self):
        self._turn("thread/compact/start")

    def shell(self, command, **options):
        return Reply(
            tool="exec", arguments=f"text(await tools.exec_command({json.dumps({'cmd': command})}))", **options
        )

    def _serve(self):
        self.process = self.sandbox.start(self.program, "app-server")
        self.call("initialize", clientInfo={"name": "test", "version": "1"})
        self.process.send({"method": "initialized"})

    def _turn(self, method, **params):
        self.call(method, threadId=self.thread, **params)
        self.process.wait_for(lambda message: message.get("method") == "turn/completed")
