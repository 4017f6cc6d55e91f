"""Arrow's and Polars' tables wherever a DataFrame is taken, on constructed rows."""

import pytest

from detecteval import Evaluator, InputError, classify, evaluate, ranked

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

LONG_ID = 2**60 + 1
CORNERS = ("xmin", "ymin", "xmax", "ymax")
BOXES = [[0, 0, 20, 20], [50, 50, 90, 90]]


@pytest.fixture(params=["pyarrow.table", "pyarrow.record_batch", "polars.DataFrame", "polars.LazyFrame"])
def table(request):
    library, name = request.param.split(".")
    return getattr(pytest.importorskip(library), name)


@pytest.mark.parametrize(
    "boxes",
    [
        dict(zip(CORNERS, map(list, zip(*BOXES, strict=True)), strict=True)),
        {"xyxy": BOXES},
        {"box": [dict(zip(CORNERS, box, strict=True)) for box in BOXES]},
    ],
    ids=["columns", "lists", "structs"],
)
def test_boxes_and_the_tables_beside_them(table, boxes):
    rows = {"image_id": [LONG_ID, LONG_ID + 1], "class": ["can", "tin"], **boxes}
    found = {name: column[:1] for name, column in rows.items()} | {"score": [0.9]}
    result = evaluate(
        table(rows),
        table(found),
        protocol="voc12",
        groups=table({"image_id": rows["image_id"], "group": ["a", "b"]}),
        slices=table({"image_id": rows["image_id"], "site": ["a", None]}),
        merge_classes=table({"class": ["can", "tin"], "merged": ["metal", "metal"]}),
    )
    assert result.per_class["AP"].to_dict() == {"metal": 0.5}


def test_tables_as_batches(table):
    targets = table({"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "xyxy": BOXES})
    found = table({"image": ["c.jpg", "b.jpg"], "class": ["can", "can"], "xyxy": BOXES, "score": [0.9, 0.8]})
    evaluator = Evaluator(protocol="voc12")
    evaluator.update(found, targets)
    assert evaluator.compute().summary["AP"] == 0.25  # a false alarm, then one of two objects
    listed = [{"file_name": name, "boxes": BOXES[1:], "labels": ["can"], "scores": [1]} for name in ("b.jpg", "a.jpg")]
    evaluator.reset()
    evaluator.update(listed, targets)
    assert evaluator.compute().summary["AP"] == 0.5
    with pytest.raises(InputError, match=r"lacks the images 'c\.jpg'"):
        evaluator.update(found, listed)


def test_scores(table):
    labels, scores = [0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9]
    pandas = pytest.importorskip("pandas")
    rows = {"label": labels, "score": scores}
    assert classify(table(rows), score="score").to_flat() == classify(pandas.DataFrame(rows), score="score").to_flat()
    assert classify(labels, table({"m": scores})).to_flat() == classify(labels, {"m": scores}).to_flat()
    judged = table({"score": [0.9, 0.5], "result": ["TP", "FP"]})
    assert ranked(judged, objects=2).to_flat() == ranked([0.9, 0.5], [True, False], objects=2).to_flat()
