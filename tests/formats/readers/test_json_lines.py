"""One record to a line, under any suffix."""

import gzip
import json

import pytest
from two_boxes import FOUND, TRUTH, perfect
from writers import write

import detecteval
from detecteval import InputError

LINES = [json.dumps(record) for record in FOUND]


@pytest.mark.parametrize("name", ["p.jsonl", "p.ndjson", "p.json", "p.txt", "P.JSONL"])
@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n\n", ""])
def test_lines_are_records(name, separator, tmp_path):
    perfect(TRUTH, write(tmp_path / name, separator.join(LINES) + separator))


def test_lines_may_be_gzipped(tmp_path):
    (tmp_path / "p.jsonl.gz").write_bytes(gzip.compress("\n".join(LINES).encode()))
    perfect(TRUTH, tmp_path / "p.jsonl.gz")


@pytest.mark.parametrize("count", [0, 1])
def test_one_line_or_none_is_enough(count, tmp_path):
    found = write(tmp_path / "p.jsonl", "\n".join(LINES[:count]))
    assert detecteval.evaluate(TRUTH, found).summary["AP"] == pytest.approx(count / 2)


def test_a_line_may_be_the_list_of_one_image(tmp_path):
    text = f"[{LINES[0]}]\n[]\n[{LINES[1]}]\n"
    perfect(TRUTH, write(tmp_path / "p.jsonl", text))
    with pytest.raises(InputError, match="more text follows"):
        detecteval.evaluate(TRUTH, write(tmp_path / "p.json", text))


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (LINES[1][:30], "truncated"),
        (LINES[1].replace("0.1", "NaN"), "score is nan"),
        (LINES[1].replace('"image_id": 2', '"image_id": 9'), "the image 9 is not in"),
    ],
)
def test_a_fault_is_placed_by_its_line(last, cause, tmp_path):
    with pytest.raises(InputError, match=f"line 3.*{cause}"):
        detecteval.evaluate(TRUTH, write(tmp_path / "p.jsonl", f"{LINES[0]}\n\n{last}"))
