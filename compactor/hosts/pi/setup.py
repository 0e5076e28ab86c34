"""Where pi keeps its extensions and sessions."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from compactor.hosts.pi import NAME
from compactor.install.host_data import read_settings, setting, write_records
from compactor.install.own_files import Shim
from compactor.install.protocol import HookLocation, OneShot, Program, RunHook, SavedSession
from compactor.install.switches import Setting, first_blocking
from compactor.text.paths import is_same
from compactor.transcript.edges import first_record
from compactor.transcript.fields import string, texts_of

# No tools, extensions, skills, prompt templates or context files.
_ONE_SHOT = OneShot(["--print", "--no-session", "-nt", "-ne", "-ns", "-np", "-nc"])

PROGRAM = Program("pi", next_step="restart pi, or type /reload", one_shot=_ONE_SHOT)


def config_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser()


def hook_locations(root: Path) -> dict[str, HookLocation]:
    return {
        scope: Shim(folder / "extensions" / "compactor.js", NAME, Path(__file__).with_name("shim.js"))
        for scope, folder in (("user", config_folder()), ("project", root / ".pi"))
    }


def why_blocked(scope: str, root: Path) -> str | None:
    folder = config_folder() if scope == "user" else root / ".pi"
    if reason := first_blocking([Setting("extensions", [folder / "settings.json"], _excludes_ours)]):
        return reason
    decisions = read_settings(config_folder() / "trust.json")
    usual = read_settings(config_folder() / "settings.json").get("defaultProjectTrust") == "always"
    nearest = (decisions[str(folder)] for folder in (root, *root.parents) if decisions.get(str(folder)) is not None)
    return "" if scope == "user" or next(nearest, usual) else f"{root} is not trusted; start pi there and type /trust"


def simulate_compaction(run_hook: RunHook, folder: Path, prompt: str) -> str:
    records = [
        {"type": "session", "id": "doctor", "cwd": str(folder)},
        {"type": "message", "id": "1", "parentId": None, "message": {"role": "user", "content": prompt}},
        {"type": "compaction", "id": "2", "parentId": "1", "summary": ""},
    ]
    path = write_records(folder / "session.jsonl", records)
    return run_hook("compaction", {"session_id": "doctor", "cwd": str(folder), "transcript_path": path})


def sessions(folder: Path) -> Iterable[SavedSession]:
    usual, _ = setting("sessionDir", [config_folder() / "settings.json", folder / ".pi" / "settings.json"])
    if moved := os.environ.get("PI_CODING_AGENT_SESSION_DIR") or string(usual):  # all projects share that folder
        paths = (folder / os.path.expanduser(moved)).glob("*.jsonl")
        return SavedSession.in_files(
            path for path in paths if is_same(string(first_record(path).get("cwd")), str(folder))
        )
    name = re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", str(folder)))
    return SavedSession.in_files((config_folder() / "sessions" / f"--{name}--").glob("*.jsonl"))


def _excludes_ours(patterns: object) -> bool:
    """As `pi config` writes it."""
    return any(pattern.startswith(("-", "!")) and pattern.endswith("compactor.js") for pattern in texts_of(patterns))
