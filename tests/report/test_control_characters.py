import json
import re
from pathlib import Path

import pytest
from writers import write

import detecteval

ODD = "\x1b[2J\r\x07\x9b\u202e\u2066"
OBEYED = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def test_no_output_holds_a_control_character(cli):
    name = f"can\0{ODD}x"
    row = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 0.9}
    images = [{"id": 1, "file_name": f"{name}.jpg"}, {"id": 2}]
    truth = {"images": images, "categories": [{"id": 1, "name": name}], "annotations": [row]}
    write(Path("truth.json"), json.dumps(truth))
    found = write(Path("found\u202e.json"), json.dumps([row]))
    runs = [
        cli("evaluate", "truth.json", found, "--markdown", "out.md", "--report", "r"),
        cli("evaluate", "truth.json", found, "--json", "-"),
        cli("check", "truth.json", f"absent{ODD}.json"),
        cli("check", "truth.json", f"--no{ODD}"),
    ]
    assert [run.status for run in runs] == [0, 0, 2, 2]
    assert name in runs[1].json["classes"]
    result = detecteval.evaluate(truth, found, only_classes=[name])
    written = ["out.md", "r/index.html", "r/tables/statistics.md", "r/tables/statistics.tex"]
    texts = [run.out + run.err for run in runs] + [Path(file).read_bytes().decode() for file in written]
    texts += [str(result), repr(result), result._repr_html_(), *(warning["message"] for warning in result.warnings)]
    assert [text for text in texts if OBEYED.search(text)] == []
    assert r"can\x00\x1b[2J" in runs[0].out


def test_an_error_shows_them_in_python_too():
    with pytest.raises(detecteval.InputError, match=r"^a\\x1b\\n\\u202e\.json: "):
        detecteval.check("a\x1b\n\u202e.json")
