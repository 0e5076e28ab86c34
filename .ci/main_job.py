"""What a newcomer does, with the compactor that is installed beside this Python. Run it in a throwaway home."""

import json
import subprocess
import sys
from pathlib import Path

import compactor
from compactor.hosts import HOSTS

checkout = Path(sys.argv[1])
sample = checkout / "docs" / "sample.jsonl"


def run(*arguments):
    command = [Path(sys.executable).with_name("compactor"), *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def files_in(package):
    return {path.relative_to(package) for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}


installed = Path(compactor.__file__).parent
assert not installed.is_relative_to(checkout), "this is the checkout's own copy"
missing = files_in(checkout / "compactor") - files_in(installed)
missing |= files_in(checkout / "policies") - files_in(installed / "policies")
assert not missing, f"not in the package: {missing}"

snapshot = json.loads(run("snapshot", sample, "--format", "json"))
rules = [fact["text"] for fact in snapshot["facts"] if fact["kind"] == "constraint" and fact["state"] == "kept"]
assert rules, snapshot["text"]
for policy in (checkout / "policies").glob("*.toml"):
    assert compactor.snapshot(sample, policy=policy.stem).policy == policy.stem

run("install", *HOSTS)
settings = json.loads(Path("~/.claude/settings.json").expanduser().read_text())
command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "ci", "transcript_path": str(sample)}
reply = subprocess.run(command, shell=True, input=json.dumps(payload), stdout=subprocess.PIPE, text=True).stdout
injected = json.loads(reply)["hookSpecificOutput"]["additionalContext"]
assert rules[0] in injected, injected
assert run("show").strip() == injected.strip()

doctor = subprocess.run([sys.executable, "-m", "compactor", "doctor", "--format", "json"], stdout=subprocess.PIPE)
assert all(checkup["ran"] for checkup in json.loads(doctor.stdout)["hosts"]), doctor.stdout
run("uninstall")
assert [path.name for path in Path.home().iterdir()] == ["state"]
