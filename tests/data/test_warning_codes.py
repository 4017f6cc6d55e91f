import re

from conftest import ROOT

from detecteval.data.warning_codes import CODES


def test_the_manual_has_the_row_of_every_code_and_no_other():
    page = (ROOT / "docs/warnings.md").read_text("utf-8")
    rows = [row.split(" | ") for row in re.findall(r"(?m)^\| (`[a-z-]+` .*) \|$", page)]
    assert rows == [[f"`{code.name}`", code.seen, *filter(None, [code.remedy])] for code in CODES.values()]


def test_every_code_is_used():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "detecteval").rglob("*.py"))
    used = set(re.findall(r"warning_codes\.([A-Z_]+)\b", source)) - {"CODES"}
    assert used == {name.upper().replace("-", "_") for name in CODES}
