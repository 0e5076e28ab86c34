"""Record what real tools print when they fail and when they pass, for tests/gather/test_recorded.py.

    python tests/benchmarks/record_checks.py [NAME...]

The tools must be on PATH; one that is not is skipped. Run it with a throwaway HOME, since they keep caches there.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

OUTPUTS = Path(__file__).resolve().parents[1] / "gather" / "outputs"


def run(command, folder):
    done = subprocess.run(
        command, shell=True, cwd=folder, text=True, timeout=300,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    output = done.stdout.replace(str(folder), "/srv/shop")
    output = re.sub(r"(?<![\w.])(?:(?:\.\./)+|/)(?:tmp|root|home|opt|work)/[^\s:)'\"]*/", "/opt/tools/", output)
    output = re.sub(r"https?://[^\s)]+", "https://example.com/", output)
    return f"$$ {command}\n$$ exit {done.returncode}\n{output}" + "\n" * (output[-1:] not in "\n")


def record(project, command):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve() / "shop"

        def write(old, new):
            for path, text in project["files"].items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text.replace(old, new))

        write("", "")
        run(project.get("setup", "true"), folder)
        broken = run(command, folder)
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        write(*project["fix"])
        return broken + run(command, folder)


if __name__ == "__main__":
    for project in tomllib.loads((OUTPUTS / "projects.toml").read_text())["project"]:
        for name, command in project["commands"].items():
            if name in (sys.argv[1:] or [name]):
                if shutil.which(command.split()[0]):
                    (OUTPUTS / f"{name}.txt").write_text(record(project, command))
                else:
                    print(f"{name}: not installed")
