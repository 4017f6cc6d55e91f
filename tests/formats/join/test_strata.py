"""Attributes of objects, from every format that has them."""

import json

import numpy as np
import pytest
from scenes import codes

import detecteval

FOUND = {"image": ["a"], "class": ["nodule"], "bbox": [[0, 0, 10, 10]], "score": [0.9]}
OBJECTS = [(0, "4.5", "true"), (20, "8", "false"), (40, "", "false")]  # left edge, diameter, solid


def table(separator, decimal):
    rows = [["image", "class", "x", "y", "w", "h", "Diameter", "solid"]]
    rows += [["a", "nodule", x, 0, 10, 10, size.replace(".", decimal), solid.upper()] for x, size, solid in OBJECTS]
    return "\n".join(separator.join(map(str, row)) for row in rows)


def record(size, solid):
    return {"solid": solid == "true"} | ({"diameter": float(size)} if size else {})


def coco(nest):
    rows = [{"image_id": 1, "category_id": 1, "bbox": [x, 0, 10, 10]} | nest(record(*rest)) for x, *rest in OBJECTS]
    lists = {"images": [{"id": 1, "file_name": "a"}], "categories": [{"id": 1, "name": "nodule"}]}
    return json.dumps(lists | {"annotations": rows})


VOC = "".join(
    f"<object><name>nodule</name><diameter>{size}</diameter><attributes><attribute><name>solid</name><value>{solid}"
    f"</value></attribute></attributes><bndbox><xmin>{x}</xmin><ymin>0</ymin><xmax>{x + 10}</xmax><ymax>10</ymax>"
    "</bndbox></object>"
    for x, size, solid in OBJECTS
)
CVAT = "".join(
    f'<box label="nodule" xtl="{x}" ytl="0" xbr="{x + 10}" ybr="10"><attribute name="diameter">{size}</attribute>'
    f'<attribute name="solid">{solid}</attribute></box>'
    for x, size, solid in OBJECTS
)
SHAPES = [
    {"label": "nodule", "shape_type": "rectangle", "points": [[x, 0], [x + 10, 10]], "flags": record(*rest)}
    for x, *rest in OBJECTS
]
OTHER = [{"image": "a", "label": "nodule", "bbox": [x, 0, 10, 10], **record(*rest)} for x, *rest in OBJECTS]
FILES = [
    ("truth.csv", table(",", ".")),
    ("truth.csv", table(";", ",")),
    ("truth.json", coco(dict)),
    ("truth.json", coco(lambda own: {"attributes": own})),
    ("truth.json", coco(lambda own: {"attributes": [{"name": key, "value": own[key]} for key in own]})),
    ("truth.json", json.dumps(OTHER)),
    ("a.xml", f"<annotation>{VOC}</annotation>"),
    ("truth.xml", f'<annotations><image name="a">{CVAT}</image></annotations>'),
    ("a.json", json.dumps({"shapes": SHAPES})),
]


@pytest.mark.parametrize(("name", "text"), FILES, ids=range(len(FILES)))
def test_every_format_gives_the_same_strata(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    rows = detecteval.evaluate(tmp_path / name, FOUND, strata=["diameter:6,8", "solid"]).per_stratum
    assert rows.loc[rows["class"] == "(all)", ["value", "objects", "found"]].to_numpy().tolist() == [
        ["<6", 1, 1],
        ["6-8", 0, 0],
        [">=8", 1, 0],
        ["(not given)", 1, 0],
        ["false", 2, 0],
        ["true", 1, 1],
    ]


def with_values(values):
    return {
        "image": ["a"] * len(values),
        "class": ["nodule"] * len(values),
        "bbox": [[0, 0, 10, 10]] * len(values),
        "kind": values,
    }


def test_values_that_do_not_fit_are_named():
    with pytest.raises(detecteval.InputError, match=r"row 1: kind is 'big'.* need a number"):
        detecteval.evaluate(with_values(["3", "big"]), FOUND, strata="kind:5")
    with pytest.raises(detecteval.InputError, match=r"101 values.*give edges"):
        detecteval.evaluate(with_values(list(range(101))), FOUND, strata="kind")
    assert "slice-names-alike" in codes(detecteval.evaluate(with_values(["Solid", "solid"]), FOUND, strata="kind"))


def test_areas_need_pixels(tmp_path):
    for folder, score in (("truth", ""), ("found", " 0.9")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(f"0 0.5 0.5 0.2 0.2{score}\n")
    for strata, words in (("area", "images=DIR"), ("occluded", "have only 'area'")):
        with pytest.raises(detecteval.InputError, match=words):
            detecteval.evaluate(tmp_path / "truth", tmp_path / "found", strata=strata)


def test_a_requirement_passes_over_empty_strata():
    result = detecteval.evaluate(with_values(["a"]), FOUND, strata="area")
    assert result.require("strata/area/*/recall>=1").passed


def strata_of_batch(values):
    evaluator = detecteval.Evaluator(strata="size:0.7,0.9")
    boxes = {"boxes": [[0, 0, 9, 9], [20, 20, 30, 30]], "labels": [0, 0]}
    evaluator.update([boxes | {"scores": [0.9, 0.8]}], [boxes | {"size": values}])
    return {name: own["objects"] for name, own in evaluator.compute().to_dict()["strata"]["size"].items()}


def test_a_32_bit_value_on_an_edge_lies_in_the_upper_range():
    assert strata_of_batch(np.array([0.7, 0.9], np.float32)) == strata_of_batch([0.8, 1.0])


def test_a_ragged_attribute_is_refused():
    with pytest.raises(detecteval.InputError, match="a value for each"):
        strata_of_batch([[1], [2, 3]])
