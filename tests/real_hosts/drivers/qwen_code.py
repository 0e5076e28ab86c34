import html

from tests.real_hosts.dialects import QwenChat
from tests.real_hosts.drivers.base import Driver
from tests.real_hosts.model import Reply, summary


class QwenCode(Driver):
    name, program, dialect, full_context = "qwen-code", "qwen", QwenChat, 170_000
    summary_time = 4  # here it is the hook that runs in the background

    def configure(self):
        self.manual_compactions = set()
        self.sandbox.environment |= {
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_MODEL": "mock",
        }
        settings = {
            "security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
            "tools": {"todoWrite": {"enabled": True}},
        }
        self.sandbox.write(".qwen/settings.json", settings)

    def trust(self):
        self.sandbox.write(".qwen/trustedFolders.json", {str(self.sandbox.project): "TRUST_FOLDER"})

    def prompt(self, text):
        if not self.process:
            streams = ["--input-format", "stream-json", "--output-format", "stream-json"]
            resume = ["--continue"] if self.model.turns else []
            self.process = self.sandbox.start(self.program, "--yolo", *streams, *resume)
        self.process.send({"type": "user", "message": {"role": "user", "content": text}})
        self.process.wait_for(lambda message: message["type"] == "result")

    def compact(self):
        self.prompt("/compress")
        self.manual_compactions.add(self.model.summaries)

    def request_with_snapshot(self, compaction):
        """After an automatic compaction it does not wait for the hook, so the text is one request late."""
        after = [request.text for request in self.model.turns if summary(compaction) in request.text]
        return html.unescape(after[0 if compaction in self.manual_compactions else 1])

    def shell(self, command, **options):
        return Reply(tool="run_shell_command", arguments={"command": command, "is_background": False}, **options)

    def leave_open(self, task):
        todo = {"id": "1", "content": task, "status": "pending"}
        return [Reply(tool="todo_write", arguments={"todos": [todo]}), Reply("Noted.")]
