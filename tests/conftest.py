import json
from pathlib import Path
from typing import NamedTuple

import pytest
from benchmarks.chromium import installed_chromium, launch_chromium
from browser import Page

from detecteval import kernels
from detecteval.cli import main

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(params=["native", "numpy"])
def either_kernel(request, monkeypatch):
    if request.param == "native" and kernels.native() is None:
        pytest.skip("the kernels were not built")
    monkeypatch.setenv("DETECTEVAL_KERNELS", request.param)


@pytest.fixture
def native():
    if kernels.native() is None:
        pytest.skip("the kernels were not built")


@pytest.fixture
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder


@pytest.fixture
def examples():
    return ROOT / "detecteval" / "examples"


@pytest.fixture
def waste(examples):
    return examples / "waste" / "truth.json", examples / "waste" / "checkpoints" / "epoch10.json"


@pytest.fixture
def answers():
    return json.loads((ROOT / "fixtures" / "answers.json").read_text())


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        capsys.readouterr()
        return Run(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, its thread can start no other event loop."""
    if installed_chromium() is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_page(browser):
    """Opens a report. The test then fails on any message in the console, and on any request but for a file."""
    pages = []

    def opened(path, address="overview", width=1280):
        pages.append(Page(browser, path, address, width))
        return pages[-1]

    yield opened
    for page in pages:
        page.tab.close()
        assert page.trouble == []
        assert [url for url in page.requests if not url.startswith(("data:", "file:///"))] == []
