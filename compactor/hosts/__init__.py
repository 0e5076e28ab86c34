"""The registry of hosts. Each is a package with a `reader`, a `hook` and a `setup`, imported on demand."""

HOSTS = {
    "claude-code": "compactor.hosts.claude_code",
}
