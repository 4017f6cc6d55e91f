"""A constructed cat and dog, each found exactly, in the forms that small tests vary."""

import pytest

import detecteval

BOXES = [[10, 20, 30, 40], [50, 10, 20, 30]]
TRUTH = {
    "images": [{"id": i, "file_name": f"{n}.jpg", "width": 100, "height": 100} for i, n in ((1, "a"), (2, "b"))],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [{"image_id": i, "category_id": i, "bbox": box} for i, box in enumerate(BOXES, 1)],
}
FOUND = [record | {"score": score} for record, score in zip(TRUTH["annotations"], (0.9, 0.1), strict=True)]
ROWS = {"image": ["a.jpg", "b.jpg"], "class": ["cat", "dog"], "bbox": BOXES}
SCORED = ROWS | {"score": [0.9, 0.1]}
CSV = "image,class,x,y,w,h\na.jpg,cat,10,20,30,40\nb.jpg,dog,50,10,20,30\n"
CORNERS = [["a", "cat", 10, 20, 40, 60, 0.9], ["b", "dog", 50, 10, 70, 40, 0.1]]
COLUMNS = "image,class,xmin,ymin,xmax,ymax,score"


def perfect(truth, predictions, **options):
    result = detecteval.evaluate(truth, predictions, **options)
    assert result.summary["AP"] == pytest.approx(1)
    return result


def counts(truth, **options):
    summary = detecteval.check(truth, **options).summary
    return summary["images"], summary["objects"]


def negatives(result):
    return result.to_dict()["classes"]["cat"]["one_vs_rest"]["negatives"]
