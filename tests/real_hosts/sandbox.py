"""Where a real agent CLI runs: a network namespace that has only loopback, and an empty environment."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.machine import SYSTEM_SETTINGS

PATIENCE = 120  # seconds for any one process

# Keeps the namespace alive, and hands out a socket that listens in it. So the model runs in the test's process.
_KEEPER = """
import socket, subprocess, sys
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
assert [name for _, name in socket.if_nameindex()] == ["lo"]
test, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(test, [b"."], [listener.fileno()])
test.recv(1)
"""


class NoNamespace(Exception):
    pass


class Sandbox:
    compactor_script = Path(sys.executable).with_name("compactor")

    def __init__(self, programs, home, project):
        """`programs` is the folder that holds the CLIs. They are run by their full paths, never found by PATH."""
        self.programs, self.home, self.project = programs, home, project
        self._own_folder = Path(tempfile.mkdtemp(prefix="sandbox-", dir=home.parent))
        self.environment = {
            "PATH": f"{self._own_folder}:/usr/bin:/bin",
            "HOME": str(home),
            **{name: os.environ[name] for name in ("COMPACTOR_HOME", *SYSTEM_SETTINGS)},
        }
        self._is_root = os.geteuid() == 0
        self._started = []

    def __enter__(self):
        self._link, theirs = socket.socketpair()
        command = ["unshare", "--net", *([] if self._is_root else ["--map-root-user"]), sys.executable, "-c", _KEEPER]
        try:
            with theirs:
                self._keeper = subprocess.Popen(command, stdin=theirs, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
        except OSError as error:
            raise NoNamespace(error) from error
        _, handed, _, _ = socket.recv_fds(self._link, 1, 1)
        if not handed:
            raise NoNamespace(f"unshare or ip failed with status {self._keeper.wait()}")
        self.listener = socket.socket(fileno=handed[0])
        self.offer(Path(sys.executable).resolve(), "python3")
        self.offer(self.programs / "node")
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.end()
        self._link.close()
        self._keeper.wait()

    def offer(self, program, name=None):
        """Put it on the sandbox's PATH."""
        (self._own_folder / (name or program.name)).symlink_to(program)

    def write(self, path, content):
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def start(self, program, *arguments):
        user = [] if self._is_root else ["--user", "--preserve-credentials"]
        enter = ["nsenter", f"--target={self._keeper.pid}", *user, "--net"]
        errors = self._own_folder / f"stderr-{len(self._started)}.txt"
        process = Process([*enter, self.programs / program, *arguments], self.environment, self.project, errors)
        self._started.append(process)
        return process

    def run(self, program, *arguments, status=0):
        return self.start(program, *arguments).finish(status)

    def compactor(self, *arguments, status=0):
        return self.run(self.compactor_script, *arguments, status=status)


class Process:
    """Speaks JSON lines. It is ended, with its children, if it hangs."""

    def __init__(self, command, environment, folder, errors):
        self._errors = errors
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with errors.open("w") as file:
            self._child = subprocess.Popen(command, env=environment, cwd=folder, stderr=file, process_group=0, **pipes)
        self._timer = threading.Timer(PATIENCE, self._kill)
        self._timer.start()
        self.heard = []

    def send(self, message):
        print(json.dumps(message), file=self._child.stdin, flush=True)

    def type(self, keys):
        print(keys, end="", file=self._child.stdin, flush=True)

    @contextmanager
    def pressing(self, key):
        """Once a second, since a busy terminal UI drops a key now and then."""
        done = threading.Event()

        def press():
            while not done.wait(1):
                self.type(key)

        threading.Thread(target=press, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def wait_for(self, is_wanted):
        for line in self._child.stdout:
            if line.startswith("{"):
                self.heard.append(json.loads(line))
                if is_wanted(self.heard[-1]):
                    return self.heard[-1]
        raise AssertionError(f"the host ended early: {self.heard[-3:]}\n{self._errors.read_text()}")

    def wait_for_text(self, text):
        lines = []
        while not (lines and text in lines[-1]):
            lines.append(self._child.stdout.readline())
            assert lines[-1], f"the host ended early: {''.join(lines[-40:])}"

    def finish(self, status=0):
        output, _ = self._child.communicate()
        self._timer.cancel()
        assert self._child.returncode == status, f"{output}\n{self._errors.read_text()}"
        return output

    def end(self):
        self._timer.cancel()
        self._kill()
        with suppress(BrokenPipeError), self._child:
            pass

    def _kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
