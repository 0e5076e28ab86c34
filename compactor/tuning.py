"""Settings for a process of our own. The library leaves its caller's alone."""

import atexit
import gc
import os


def tune_process() -> None:
    # Little here is cyclic, and the collector's passes over imported modules would take a tenth of the time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Looking for plugins opens every installed package's metadata, and one that logs would see private words.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
