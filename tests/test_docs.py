"""Every example in the README and the docs runs, in the demo's folder, and prints what is shown."""

import re
import shlex
import shutil
from pathlib import Path

import make_reference
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FILE = re.compile(r"<!-- file: ([\w.]+) -->\n```\w+\n(.*?)```", re.DOTALL)  # one that the reader is told to write
BLOCK = re.compile(r"(?:<!-- needs: ([\w, ]+) -->\n)?```(console|python)\n(.*?)```", re.DOTALL)


def check_console(cli, block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command)
        run = cli(*arguments)
        assert (program, run.status < 2 or "error:" in shown) == ("detecteval", True), run.err
        printed = " ".join((run.out + run.err).split())
        for stretch in re.split(r"^\.\.\.$", shown, flags=re.MULTILINE):
            assert " ".join(stretch.split()) in printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, cli, examples):
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    for name, content in FILE.findall(page.read_text("utf-8")):
        Path(name).write_text(content, "utf-8")
    names = {"__name__": "__main__"}
    for needs, language, block in BLOCK.findall(page.read_text("utf-8")):
        for module in re.findall(r"\w+", needs):
            pytest.importorskip(module)
        if language == "console":
            check_console(cli, block)
        else:
            exec(block, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8"))
    ):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_api_page_is_what_the_code_says():
    assert make_reference.PAGE.read_text("utf-8") == make_reference.page(), "Run scripts/make_reference.py."
