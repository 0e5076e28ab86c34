import json
import shlex

from tests.real_hosts.dialects import GeminiContent
from tests.real_hosts.drivers.base import Driver
from tests.real_hosts.model import Reply


class GeminiCli(Driver):
    name, program, dialect, full_context = "gemini-cli", "gemini", GeminiContent, 600_000

    def configure(self):
        self.sandbox.environment |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.sandbox.write(".gemini/settings.json", f"// The user's own comment.\n{json.dumps(settings, indent=2)}")

    def trust(self):
        self.sandbox.write(".gemini/trustedFolders.json", {str(self.sandbox.project): "TRUST_FOLDER"})

    def prompt(self, text):
        resume = ["--resume", "latest"] * bool(self.model.turns)
        self.sandbox.run(self.program, "--approval-mode", "yolo", *resume, "-p", text)

    def compact(self):
        """Only the terminal UI has /compress, so `script` gives it a terminal."""
        command = shlex.join([str(self.sandbox.programs / self.program), "--resume", "latest"])
        terminal = self.sandbox.start("/usr/bin/script", "-qfc", f"stty cols 120 rows 40; exec {command}", "/dev/null")
        terminal.wait_for_text("Type your message")
        with terminal.pressing("\x15/compress"):  # Ctrl+U clears the line first
            terminal.wait_for_text("Compresses the context")
        with terminal.pressing("\r"):
            terminal.wait_for_text("history compressed")
        terminal.end()

    def shell(self, command, **options):
        return Reply(tool="run_shell_command", arguments={"command": command}, **options)

    def leave_open(self, task):
        return [
            Reply(tool="write_todos", arguments={"todos": [{"description": task, "status": "pending"}]}),
            Reply("Noted."),
        ]
