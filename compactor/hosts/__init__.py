"""The registry of hosts. Each is a package with a `reader`, a `hook` and a `setup`, imported on demand."""

HOSTS = {
    "claude-code": "compactor.hosts.claude_code",
    "codex": "compactor.hosts.codex",
    "gemini-cli": "compactor.hosts.gemini_cli",
    "opencode": "compactor.hosts.opencode",
    "pi": "compactor.hosts.pi",
    "copilot-cli": "compactor.hosts.copilot_cli",
}
