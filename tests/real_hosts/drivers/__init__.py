"""How each real CLI is pointed at the scripted model, prompted, and made to compact."""

from tests.real_hosts.drivers.claude_code import ClaudeCode
from tests.real_hosts.drivers.codex import Codex
from tests.real_hosts.drivers.copilot_cli import CopilotCli
from tests.real_hosts.drivers.gemini_cli import GeminiCli
from tests.real_hosts.drivers.opencode import OpenCode
from tests.real_hosts.drivers.pi import Pi
from tests.real_hosts.drivers.qwen_code import QwenCode

DRIVERS = [ClaudeCode, Codex, GeminiCli, OpenCode, Pi, CopilotCli, QwenCode]
