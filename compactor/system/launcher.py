"""How programs are found, and how this installation of compactor is started from a shell."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

# -P and -E keep the project's own modules, and the host's PYTHONPATH, from shadowing ours.
PYTHON_COMMAND = (sys.executable, "-P", "-E", "-m", "compactor")


def find_program(name: str) -> str | None:
    """On the PATH, and never the project's own. On Windows `shutil.which` looks in the working directory first."""
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if sys.platform == "win32" else [""]
    folders = filter(os.path.isabs, os.get_exec_path())
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def as_typed() -> str:
    """The shortest command that runs compactor with the current PATH."""
    if find_program("compactor"):
        return "compactor"
    script = Path(sys.executable).with_name("compactor")
    words = [str(script)] if script.exists() else PYTHON_COMMAND
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
