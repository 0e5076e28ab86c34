import socket

import pytest


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """A framework's tracing or telemetry that looks up a host is stopped, and fails the test."""
    asked = []
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            asked.append(host)
            raise socket.gaierror("tests use no network")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    yield
    assert not asked
