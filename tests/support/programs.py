import os
import shutil

import pytest

# The shell is the same engine without the windows, and so a little quicker.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def do_without(reason):
    """CI must run every test."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
    return found or do_without(f"{names[0]} is not installed.")


def launch_options(*arguments):
    path = os.environ.get("STA_CHROMIUM") or program(*BROWSERS)
    return {"executable_path": path, "args": [*QUIET, "--enable-unsafe-swiftshader", *arguments]}


def launch_chromium(playwright, *arguments):
    return playwright.chromium.launch(**launch_options(*arguments))
