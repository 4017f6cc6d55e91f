"""Valid and mutated input, and the checks that the scanners never disagree with the general readers."""

import csv
import json
import random
import re

import numpy as np
from pycocotools import mask

from detecteval.formats.readers.coco_records import read_records, scan_records
from detecteval.kernels.loops import mask_iou, measure_masks
from detecteval.kernels.scan import scan_table

SPLINTERS = [
    *b'{ } [ ] , : " \\ - + . e E 0 1 9 true null NaN Infinity 1e999 1e-999 \\u0041 \\ud800 },{'.split(),
    *(b'"score":1,', b'"annotations":[],'),
    *(b" ", b"\n", b"\x00", b"\x0c", b"\xff", b"\xc3\xa9", b"\xed\xa0\x80", b"\xc0\x80", b"\xef\xbb\xbf"),
]


def random_number(rng: random.Random) -> float:
    value = rng.uniform(-1, 1) * 10 ** rng.choice([-9, -3, 0, 0, 2, 3, 3, 19])
    return rng.choice([value, round(value, 2), int(value), float(np.float32(value))])


def random_shape(rng: random.Random) -> object:
    def numbers() -> list[float]:
        return [random_number(rng) for _ in range(rng.choice([0, 4, 5, 6, 6, 9, 12, 900]))]

    code = "".join(rng.choices("0123ao\\\\", k=rng.choice([0, 9, 500]))) + rng.choice(["", "", "", "é", "\n", "z"])
    runs = [
        ("size", rng.choice([[3, 40], [3, 40], [3.0, 4.5], [0, 1], [10**12, 1]])),
        ("counts", rng.choice([code, code, [5, 115]])),
    ]
    return rng.choice([numbers(), [numbers() for _ in range(rng.randrange(3))], dict(rng.sample(runs, 2)), None])


def random_record(rng: random.Random, scored: bool, shaped: bool) -> dict:
    record = {
        "image_id": rng.choice([rng.randrange(5), 7.0, "7", "007", 'é"\\', 10**30]),
        "category_id": rng.randrange(3),
        "bbox": [random_number(rng) for _ in range(4)],
    }
    decoy = record | {"score": 1}
    optional = {
        "id": rng.choice([rng.randrange(99), 10**18 - 1, 2**63, -2, 7.0, 7.5, "7", 'é",', None, True, [1, 2]]),
        "area": random_number(rng),
        "iscrowd": rng.choice([0, 1, True, False]),
        "difficult": rng.randrange(2),
        "ignore": rng.randrange(2),
        "file_name": rng.choice(["a.jpg", "고양이.png"]),
        "category_name": "cat",
        "segmentation": random_shape(rng),
        "parts": [decoy, decoy, {"text": '},{"image_id":1}', "none": None}],
    }
    record |= {key: value for key, value in optional.items() if rng.random() < 0.2}
    record |= {"score": random_number(rng)} if scored else {}
    record |= {"segmentation": random_shape(rng), "keypoints": random_shape(rng)} if shaped else {}
    if shaped:
        record["obb"] = random_shape(rng) if rng.random() < 0.1 else [random_number(rng) for _ in range(5)]
        if rng.random() < 0.02:
            record["obb"] = [record["bbox"][:2]] * 4
    return dict(rng.sample(list(record.items()), len(record)))


def valid_text(rng: random.Random, scored: bool) -> bytes:
    shaped = rng.random() < 0.4
    document = [random_record(rng, scored, shaped) for _ in range(rng.choice([0, 1, 3, 20]))]
    if not scored or rng.random() < 0.3:
        sections = [("annotations", document), ("images", [{"id": 1}, {"id": 2}]), ("info", {"annotations": []})]
        document = dict(rng.sample(sections, 3))
    style = rng.choice(
        [{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}, {"separators": (" ,\r\n", " : ")}]
    )
    return json.dumps(document, ensure_ascii=rng.random() < 0.5, **style).encode()


def mutated(rng: random.Random, text: bytes) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        inserted = rng.choice([b"", rng.choice(SPLINTERS), rng.choice(SPLINTERS), text[other : other + 30]])
        text = text[:at] + inserted + text[at + rng.choice([0, 0, 1, 1, 4, len(text)]) :]
    return text


def scanner_accepts(text: bytes, scored: bool, block_size: int) -> bool:
    """Raises where the scanner accepts text that the general reader refuses or reads differently."""
    shape = (
        ["segmentation", "keypoints", "segmentation", "obb", "obb", ""][len(text) % 6] if b"keypoints" in text else ""
    )
    scanned = scan_records(text, scored=scored, shape=shape, block_size=block_size)
    if scanned is None:
        return False
    document = json.loads(text.decode("utf-8-sig"))
    found = scanned[1]
    wanted = read_records(
        document if isinstance(document, list) else document["annotations"], scored=scored, shape=shape
    )
    assert not shape or as_floats(list(found.shapes)) == as_floats(list(wanted.shapes))
    assert found.shape_rows is None or found.shape_rows.tolist() == as_floats(list(found.shapes))
    assert not wanted.faults, wanted.faults
    assert [found.images[code] for code in found.image] == [wanted.images[code] for code in wanted.image]
    assert [found.classes[code] for code in found.label] == [wanted.classes[code] for code in wanted.label]
    for column in ("box", "score", "area", "crowd", "difficult"):
        assert np.array_equal(getattr(found, column), getattr(wanted, column), equal_nan=True), column
    assert found.ids.tolist() == wanted.ids.tolist()
    return True


def as_floats(value: object) -> object:
    return json.loads(json.dumps(value), parse_int=float)


def mask_kernel_accepts(rng: random.Random) -> bool:
    """The same check for run-length codes, against the NumPy twin."""
    pixels = np.random.default_rng(rng.getrandbits(32)).random((9, 40)) < rng.random() ** 4
    code = mask.encode(np.asfortranarray(pixels, np.uint8))["counts"]
    code = mutated(rng, code) if rng.random() < 0.8 else code
    coded, size = (np.frombuffer(code, np.uint8), np.array([[0, len(code)]])), np.array([pixels.shape])
    found = measure_masks(*coded, size)
    assert all(map(np.array_equal, found, measure_masks.twin(*coded, size)))
    if found[0][0] < 0:
        return False
    assert mask_iou(*coded, *coded, size, np.array([False])) == min(found[0][0], 1)
    return True


def table_scanner_accepts(rng: random.Random) -> bool:
    """The same check for rows of text, against the csv module and `str.split`."""
    separator, kinds = rng.choice(",;\t "), "".join(rng.choices("nt", k=rng.randint(1, 5)))
    words = ["a", "007", "고양이"] + ([] if separator == " " else ['"a, b"', "", " c "])
    lines = [
        separator.join(repr(random_number(rng)) if kind == "n" else rng.choice(words) for kind in kinds)
        for _ in range(rng.randrange(8))
    ]
    text = rng.choice(["\n", "\r\n", "\r", "\n\n"]).join(lines).encode()
    text = (mutated(rng, text) if rng.random() < 0.7 else text).decode(errors="replace")
    found = scan_table(text.encode(), separator, kinds, block_size=rng.choice([1, 30, 2**18]))
    if found is None:
        return False
    lines = [line for line in re.split(r"[\r\n]", text) if line.strip(" \t" if separator == " " else " ")]
    if separator == " ":
        rows = [re.split(r"[ \t]+", line.strip(" \t")) for line in lines]
    else:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    assert [len(row) for row in rows] == [len(kinds)] * found[0].size
    for index, (kind, column) in enumerate(zip(kinds, found[1], strict=True)):
        if kind == "n":
            assert np.array_equal(column, [float(row[index] or "nan") for row in rows], equal_nan=True)
        else:
            assert [column[0][code] for code in column[1]] == [row[index] for row in rows]
    return True
