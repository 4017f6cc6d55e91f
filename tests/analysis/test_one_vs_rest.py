import numpy as np
import pytest
from scenes import random_scene, reference
from sklearn import metrics

import detecteval


@pytest.mark.parametrize("seed", range(12))
def test_image_units_equal_scikit_learn_on_top_scores(seed):
    truth, predictions = random_scene(seed, images=25)
    classes = detecteval.evaluate(truth, predictions).to_dict()["classes"]
    for category in truth["categories"]:
        labels, scores = [], []
        for image in truth["images"]:
            here = (image["id"], category["id"])
            crowds = [r["iscrowd"] for r in truth["annotations"] if (r["image_id"], r["category_id"]) == here]
            if not crowds or not all(crowds):
                labels.append(bool(crowds))
                scores.append(
                    max((r["score"] for r in predictions if (r["image_id"], r["category_id"]) == here), default=-1)
                )
        record = classes[category["name"]]["one_vs_rest"]
        cells = metrics.confusion_matrix(labels, np.array(scores) >= 0.5, labels=[False, True]).ravel().tolist()
        assert [record[cell] for cell in ("tn", "fp", "fn", "tp")] == cells
        assert record["auc"] == (pytest.approx(metrics.roc_auc_score(labels, scores)) if any(labels) else None)


@pytest.mark.parametrize("seed", range(6))
def test_box_counts_equal_pycocotools_matches(seed):
    truth, predictions = random_scene(seed)
    classes = detecteval.evaluate(truth, predictions, threshold=0.3).to_dict()["classes"]
    images = [e for e in reference(truth, predictions).evalImgs if e and e["aRng"] == [0, 1e10]]
    for category in truth["categories"]:
        hits = [
            bool(partner)
            for e in images
            if e["category_id"] == category["id"]
            for partner, ignored, score in zip(e["dtMatches"][0], e["dtIgnore"][0], e["dtScores"], strict=True)
            if score >= 0.3 and not ignored
        ]
        record = classes[category["name"]]["at_threshold"]
        assert (record["tp"], record["fp"]) == (hits.count(True), hits.count(False))
