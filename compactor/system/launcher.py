"""How this installation of compactor is started from a shell."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# -P and -E keep the project's own modules, and the host's PYTHONPATH, from shadowing ours.
PYTHON_COMMAND = (sys.executable, "-P", "-E", "-m", "compactor")


def as_typed() -> str:
    """The shortest command that runs compactor with the current PATH."""
    if shutil.which("compactor"):
        return "compactor"
    script = Path(sys.executable).with_name("compactor")
    words = [str(script)] if script.exists() else PYTHON_COMMAND
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
