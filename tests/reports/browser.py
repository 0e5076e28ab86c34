"""Chromium, for local files only."""

import shutil
from contextlib import contextmanager

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium(home):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        environment = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS, env=environment)
        yield browser
        browser.close()
