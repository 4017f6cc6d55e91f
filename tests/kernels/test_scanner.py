import json
import random
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
from scanner_cases import mutated, scanner_accepts, valid_text

from detecteval.formats.readers.coco_records import scan_records
from detecteval.kernels import using_threads
from detecteval.kernels.scan import scan_coco, scanning_ahead

pytestmark = pytest.mark.usefixtures("native")
BLOCK_SIZES = [7, 64, 1000, 2**18]


@pytest.mark.parametrize("seed", range(8))
def test_regular_files_are_scanned_and_equal_the_general_reader(seed):
    rng = random.Random(seed)
    for _ in range(20):
        assert scanner_accepts(valid_text(rng, seed % 2 == 0), seed % 2 == 0, rng.choice(BLOCK_SIZES))


@pytest.mark.parametrize("seed", range(8))
def test_mutated_files_are_declined_or_equal_the_general_reader(seed):
    rng = random.Random(seed)
    scored = seed % 2 == 0
    accepted = [
        scanner_accepts(mutated(rng, valid_text(rng, scored)), scored, rng.choice(BLOCK_SIZES[1:])) for _ in range(250)
    ]
    assert 10 < sum(accepted) < 240


def test_numbers_round_as_python_rounds_them():
    rng = np.random.default_rng(0)
    values = (rng.random(20_000) * 10.0 ** rng.integers(-6, 6, 20_000)).tolist()
    # Halfway between two doubles, cut to 17 to 25 digits: where rounding twice would show.
    ties = [f"{(Decimal(v) + Decimal(np.nextafter(v, 2e9))) / 2:.{16 + i % 9}e}" for i, v in enumerate(values)]
    without_exponent = [f"{Decimal(tie):f}" for tie in ties]
    of_every_length = [f"{value * 1000:.{index % 24}f}" for index, value in enumerate(values)]
    exact_ties = [f"{2**power + 1}{'.0' * (power % 2)}" for power in range(50, 66)] + ["4503599627370496.5"]
    edges = ["18446744073709551616", "0.0", "-0", "1E+2", "4.9e-324", "0.99999999999999999", "0." + "0" * 30 + "7"]
    texts = [*map(repr, values), *ties, *without_exponent, *of_every_length, *exact_ties, *edges]
    records = ",".join(f'{{"image_id":1,"category_id":1,"bbox":[0,0,1,1],"score":{text}}}' for text in texts)
    assert scan_records(f"[{records}]".encode(), scored=True)[1].score.tolist() == [float(text) for text in texts]


RECORD = '{"image_id":1,"category_id":1,"bbox":[0,0,1,1],"score":1}'


@pytest.mark.parametrize(
    "text",
    [
        f"[{RECORD},]",
        f"[{RECORD}] x",
        f"[{RECORD}",
        f'{{"annotations":[{RECORD}],"annotations":[]}}',
        f'[{RECORD[:-1]},"score":2}}]',
        f'[{RECORD[:-1]},"\\u0073core":2}}]',
        f"[{RECORD.replace('[0,', '[01,')}]",
        f'[{RECORD[:-1]},"deep":{"[" * 5000}{"]" * 5000}}}]',
    ],
    ids=range(8),
)
def test_irregular_text_is_declined(text):
    assert scan_records(text.encode(), scored=True) is None


def test_a_file_scans_as_its_bytes_do(tmp_path):
    path = tmp_path / "결과.json"
    path.write_text(json.dumps([json.loads(RECORD) | {"score": score} for score in range(500)]))
    assert scan_records(path, scored=True, block_size=999)[1].score.tolist() == list(range(500))


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_scanning_ahead_changes_nothing(threads, tmp_path):
    scores = list(range(30_000))
    text = json.dumps([json.loads(RECORD) | {"score": score} for score in scores])
    whole, cut, unwanted = (tmp_path / name for name in "abc")
    for path, content in (whole, text), (cut, text[:-9]), (unwanted, text):
        path.write_text(content)
    with using_threads(threads), scanning_ahead([(path, True, "") for path in (cut, whole, unwanted)]):
        assert scan_records(whole, scored=True)[1].score.tolist() == scores
        assert scan_records(cut, scored=True) is None
        whole.write_text(f"[{RECORD}]")
        assert scan_records(whole, scored=True)[1].score.tolist() == [1]


def test_the_command_can_start_scanning_before_numpy_loads():
    code = "import sys, detecteval.cli; detecteval.kernels.native(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_a_file_that_is_replaced_during_the_scan_is_read_as_it_was(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for path, score in (old, 1), (new, 2):
        path.write_text(json.dumps([json.loads(RECORD) | {"score": score}] * 50_000))
    with using_threads(2), scanning_ahead([(old, True, "")]):
        new.replace(old)
        assert set(scan_records(old, scored=True)[1].score) == {1}


def test_a_record_of_many_blocks_does_not_make_the_scan_ask_for_a_terabyte():
    code = "1" * 8_000_000
    record = {"image_id": 1, "category_id": 1, "score": 1, "segmentation": {"size": [2000, 4000], "counts": code}}
    scan = scan_coco(json.dumps([record]).encode(), scored=True, shape="segmentation", block_size=64)
    assert scan.shapes.codes.tobytes() == code.encode()
