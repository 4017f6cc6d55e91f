"""Starting the installed Chromium for Playwright. The tests and the README's picture use it too."""

import shutil
from typing import Any

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def installed_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


def launch_chromium(playwright: Any) -> Any:
    return playwright.chromium.launch(executable_path=installed_chromium(), args=_OFFLINE)
