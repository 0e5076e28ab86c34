"""The real entry point in a forked process, so that a fault meets its work and not its imports."""

import os
import signal
import sys
import tempfile
import traceback
import warnings

from compactor.__main__ import main

CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.utime", "os.chmod", "fcntl.flock")


class Process:
    """`compactor ARGUMENTS`. `prepare` runs first, in the child."""

    def __init__(self, arguments, stdin="", prepare=lambda: None):
        self._output, child_output = os.pipe()
        with tempfile.TemporaryFile() as source, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside a test runner's threads
            source.write(stdin.encode())
            source.seek(0)
            self._id = os.fork()
            if self._id == 0:
                _run(arguments, source.fileno(), child_output, prepare)
        os.close(child_output)

    def kill(self):
        os.kill(self._id, signal.SIGKILL)

    def wait(self):
        """The exit status, negative for a signal, and all that it printed."""
        with open(self._output, encoding="utf-8") as pipe:
            output = pipe.read()
        return os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1]), output


def _run(arguments, source, output, prepare):
    status = 70
    try:
        sys.argv = ["compactor", *map(str, arguments)]
        sys.stdin = os.fdopen(source)
        sys.stdout = sys.stderr = os.fdopen(output, "w")
        os.umask(0)  # so that only compactor's own choice keeps a file private
        prepare()
        main()
    except SystemExit as exit:
        status = exit.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(status)


def die_at_change(number):
    """For `prepare`: SIGKILL just before the process's change to the disk of that number, counted from 0."""
    changes = iter(range(number))

    def watch(event, arguments):
        opens_to_write = event == "open" and arguments[2] & os.O_WRONLY
        if (opens_to_write or event in CHANGES) and next(changes, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: sys.addaudithook(watch)


def with_room_for(size):
    """For `prepare`: the system refuses to let any file grow past that many bytes."""
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
