from tests.machine import programs  # noqa: F401
