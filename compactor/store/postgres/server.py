"""Running one transaction on a server, within a time limit and without ever showing its password."""

import queue
import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from compactor.core.errors import CompactorError
from compactor.text.redact import MASK

Result = TypeVar("Result")
Connection = psycopg.Connection[tuple[Any, ...]]

_TIMEOUT = 2  # seconds; a hook has three left when it stops reading
_SHORTEST_CONNECT = 2  # seconds; the driver waits at least this long for each host
_HOST_LISTS = ("host", "hostaddr", "port")
_RETRY_AFTER = 10  # seconds for which a server that did not answer is not waited for again
_BAD_URL = "the PostgreSQL URL is not valid; percent-encode any @ / ? & % or space in its user name and password"


class Server:
    """Each transaction has a connection of its own, so threads, forks and restarts of the server need no care."""

    def __init__(self, url: str) -> None:
        self._settings = _parse(url)
        host, port, database = (self._settings.get(name, "") for name in ("host", "port", "dbname"))
        self.location = f"postgresql://{host}{port and ':'}{port}/{database}"
        self._timeout = int(self._settings["connect_timeout"])
        spare_hosts = max(self._settings.get(name, "").count(",") for name in _HOST_LISTS)
        self._total_timeout = self._timeout + spare_hosts * max(self._timeout, _SHORTEST_CONNECT)
        self._retry_at = 0.0

    def run(self, work: Callable[[Connection], Result]) -> Result:
        """The work runs in a thread, since no setting of the driver bounds a name look-up or a frozen server."""
        no_answer = CompactorError(f"{self.location}: no answer within {self._total_timeout} s")
        if time.monotonic() < self._retry_at:
            raise no_answer
        outcomes: queue.SimpleQueue[Result | Exception] = queue.SimpleQueue()
        deadline = time.monotonic() + self._total_timeout
        sockets: list[socket.socket] = []
        threading.Thread(target=lambda: outcomes.put(self._attempt(work, deadline, sockets)), daemon=True).start()
        with suppress(queue.Empty):
            outcome = outcomes.get(timeout=self._total_timeout)
            if not isinstance(outcome, Exception):
                return outcome
            if time.monotonic() < deadline:
                raise outcome
        self._retry_at = time.monotonic() + _RETRY_AFTER
        for duplicate in sockets:
            with suppress(OSError):  # this wakes the thread, and the server rolls back
                duplicate.shutdown(socket.SHUT_RDWR)
        raise no_answer

    def _attempt(
        self, work: Callable[[Connection], Result], deadline: float, sockets: list[socket.socket]
    ) -> Result | Exception:
        try:
            with (
                psycopg.connect(**self._settings) as connection,
                socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate,
            ):
                sockets.append(duplicate)
                self._settings = _starting_with(connection.info, self._settings)
                if time.monotonic() >= deadline:
                    return TimeoutError()
                connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
                # The server gives up too, so that a writer that freezes cannot keep its session locked.
                connection.execute(
                    "SELECT set_config('statement_timeout', %(limit)s, true),"
                    " set_config('idle_in_transaction_session_timeout', %(limit)s, true)",
                    {"limit": f"{self._timeout}s"},
                )
                result = work(connection)
                connection.commit()
                return result
        except CompactorError as error:
            return error
        except Exception as error:  # a new error, since the driver's holds the connection and its password
            return CompactorError(f"{self.location}: {self._cause(error)}")

    def _cause(self, error: Exception) -> str:
        cause = str(error)
        for name, value in self._settings.items():
            if value and "password" in name:
                cause = cause.replace(value, MASK)
        return " ".join(cause.partition("\n")[0].split()) or type(error).__name__


def _starting_with(answered: psycopg.ConnectionInfo, settings: dict[str, Any]) -> dict[str, Any]:
    """The host that answered goes first, so that a silent one is waited for only once."""
    lists = {name: settings[name].split(",") for name in _HOST_LISTS if "," in settings.get(name, "")}
    for index, values in enumerate(zip(*lists.values(), strict=True)):
        if all(value in ("", str(getattr(answered, name))) for name, value in zip(lists, values, strict=True)):
            return settings | {name: ",".join(old[index:] + old[:index]) for name, old in lists.items()}
    return settings


def _parse(url: str) -> dict[str, Any]:
    """A stray @ or / would put part of the password in the host's or the database's name, which are shown."""
    settings: dict[str, Any] | None = None
    if re.fullmatch(r"\w+://(?:[^@/?]*@)?[^@]*", url):
        with suppress(psycopg.Error, ValueError):  # the driver's message quotes the URL
            settings = conninfo_to_dict(url)
    if settings is None or not re.fullmatch(r"[\d,]*", settings.get("port", "")):
        raise CompactorError(_BAD_URL)
    settings = {"connect_timeout": str(_TIMEOUT), "fallback_application_name": "compactor"} | settings
    if not re.fullmatch(r"[1-9]\d{0,3}", settings["connect_timeout"]):
        raise CompactorError("the PostgreSQL URL's connect_timeout must be from 1 to 9999 seconds")
    return settings | {"client_encoding": "UTF8"}
