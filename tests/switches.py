"""What switches a host's hooks off: a variable, or a file in the home folder (~) or the project."""

import json

from compactor.install.host_data import read_settings

_MANAGED = "~/etc/claude-code/managed-settings"

SWITCHES = [
    ("claude-code", "~/.claude/settings.json", "// a comment"),
    ("claude-code", "CLAUDE_CODE_SAFE_MODE", "1"),
    ("claude-code", "CLAUDE_CODE_SIMPLE", "true"),
    ("claude-code", f"{_MANAGED}.json", {"allowManagedHooksOnly": True}),
    ("claude-code", f"{_MANAGED}.d/10-team.json", {"disableAllHooks": True}),
    ("claude-code", f"{_MANAGED}.json", {"strictPluginOnlyCustomization": ["hooks"]}),
    ("copilot-cli", ".github/copilot/settings.json", {"disableAllHooks": True}),
    ("copilot-cli", ".github/copilot/settings.local.json", {"disableAllHooks": True}),
    ("gemini-cli", "~/etc/gemini-cli/settings.json", {"hooksConfig": {"enabled": False}}),
    ("gemini-cli", "~/etc/gemini-cli/system-defaults.json", {"hooksConfig": {"disabled": ["compactor"]}}),
    ("opencode", "OPENCODE_PURE", "1"),
    ("pi", "~/.pi/agent/settings.json", {"extensions": ["-extensions/compactor.js"]}),
    ("qwen-code", "QWEN_CODE_SAFE_MODE", "1"),
    ("qwen-code", "~/etc/qwen-code/settings.json", {"disableAllHooks": True}),
]


def apply_switch(place, value, home, project):
    """Writes the file, or gives the variable to set. Text goes on a file's first line."""
    if place.isupper():
        return {place: value}
    path = home / place[2:] if place.startswith("~") else project / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"{value}\n{path.read_text()}" if isinstance(value, str) else json.dumps(read_settings(path) | value)
    )
    return {}
