"""What the facade's tests share."""

import copy
import json

import numpy as np
from scenes import random_scene, with_keypoints, with_masks

KINDS = ["bbox", "segm", "keypoints"]


def scene(seed, kind="bbox"):
    plain = random_scene(seed)
    if kind == "segm":
        return with_masks(*plain, seed)
    if kind == "keypoints":
        return with_keypoints(*plain, seed)
    return plain


def written(folder, *documents):
    paths = [folder / "truth.json", folder / "results.json"]
    for path, document in zip(paths, documents, strict=True):
        path.write_text(json.dumps(document))
    return list(map(str, paths))


def finished(evaluation, **params):
    vars(evaluation.params).update(copy.deepcopy(params))
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


def assert_same(actual, wanted):
    assert actual.eval.keys() == wanted.eval.keys()
    assert actual.eval["counts"] == wanted.eval["counts"]
    for key in ("precision", "recall", "scores"):
        np.testing.assert_array_equal(actual.eval[key], wanted.eval[key], key, strict=True)
    np.testing.assert_array_equal(actual.stats, wanted.stats)


def random_params(seed, truth, kind):
    rng = np.random.default_rng(seed)
    options = {
        "imgIds": [*rng.choice([image["id"] for image in truth["images"]], 6).tolist(), 5000],
        "catIds": [*rng.permutation([category["id"] for category in truth["categories"]])[:3].tolist(), 99],
        "iouThrs": rng.choice([0, 0.1, 0.5, 0.75, 1], 4),
        "recThrs": np.sort(rng.choice([0, 0.2, 1 / 3, 0.5, 0.9, 1], 5)),
        "maxDets": [20, 1, 2],
        "areaRng": [[100, 5000], [0, 1024], [1024, 1024], [0, 1e10], [9216, 1e10]],
    }
    options |= {"kpt_oks_sigmas": rng.uniform(0.02, 0.2, 17)} if kind == "keypoints" else {"useCats": 0}
    options |= {"useSegm": 0} if kind == "segm" else {}
    return {name: value for name, value in options.items() if rng.random() < 0.5}
