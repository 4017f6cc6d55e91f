import numpy as np
import pytest
from scenes import federated, random_scene, tiny_scene

import detecteval
from detecteval.analysis.bootstrap import Spread, resample_classes
from detecteval.binary.resampling import Draws
from detecteval.detection.protocols import PROTOCOLS


def repeated(truth, predictions, weights):
    """The data set with its images, in order of id, physically there as often as `weights` says."""
    images = sorted(truth["images"], key=lambda image: image["id"])
    copies = [image for image, weight in zip(images, weights, strict=True) for _ in range(weight)]

    def copied(records):
        return [
            r | {"image_id": new} for new, image in enumerate(copies) for r in records if r["image_id"] == image["id"]
        ]

    renamed = [image | {"id": new, "file_name": f"{new}.jpg"} for new, image in enumerate(copies)]
    return truth | {"images": renamed, "annotations": copied(truth["annotations"])}, copied(predictions)


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("seed", range(4))
def test_a_weighted_resample_equals_repeating_the_images(seed, protocol):
    truth, predictions = random_scene(seed, images=12, ties=False)
    truth = federated(truth) if protocol == "lvis" else truth
    groups = {image["file_name"]: n // 2 for n, image in enumerate(truth["images"])} if seed == 3 else None
    result = detecteval.evaluate(truth, predictions, protocol=protocol, groups=groups)
    matches = result._curves.matches
    cluster, clusters = matches.images.clusters()
    draws = Draws(clusters, 4, seed)
    resampled = resample_classes(matches, list(result.summary), draws)
    for resample, weights in enumerate(draws.weights.T):
        expected = detecteval.evaluate(*repeated(truth, predictions, weights[cluster]), protocol=protocol).per_class
        for key, values in resampled.items():
            np.testing.assert_allclose(values[:, resample], expected[key], atol=1e-12, err_msg=key)


def test_draws_keep_their_multiplicity():
    weights = Draws(200, 50, 0).weights
    assert (weights.sum(axis=0) == 200).all()
    assert (weights == 0).mean() == pytest.approx(np.exp(-1), abs=0.02)


def test_an_interval_stretches_against_the_bias():
    # The resamples have mean 0.52 and standard deviation 0.03; the missing one is left out.
    spread = Spread.of(np.array([0.5]), np.array([[0.49, 0.55, np.nan]]))
    assert spread.intervals(0.95)[0] == pytest.approx([0.5 - 1.959964 * 0.03 - 3 * 0.02, 0.5 + 1.959964 * 0.03])


def test_froc_intervals_equal_those_from_repeating_the_images():
    truth, predictions = random_scene(1, images=30, classes=1, ties=False, crowds=False)
    document = detecteval.evaluate(truth, predictions, bootstrap=20).to_dict()
    values = [
        detecteval.evaluate(*repeated(truth, predictions, w)).to_dict()["froc"]["mean"]
        for w in Draws(30, 20, 0).weights.T
    ]
    spread = Spread.of(np.array([document["froc"]["mean"]]), np.array([values]))
    expected = spread.corrected(len({record["image_id"] for record in truth["annotations"]})).intervals(0.95)[0]
    assert document["froc"]["ci"]["mean"] == pytest.approx(expected)
    assert next(iter(document["classes"].values()))["froc"]["ci"]["mean"] == pytest.approx(expected)


def test_evaluate_gives_intervals_on_request(waste):
    assert "ci" not in detecteval.evaluate(*waste).to_dict()
    result = detecteval.evaluate(*waste, bootstrap=100)
    table = result.per_class
    for name in ("AP", "AP50", "AP75", "precision", "recall", "box_f1", "froc_mean"):
        assert ((table[f"{name}_low"] < table[name]) & (table[name] <= table[f"{name}_high"])).all()
    assert result.to_dict() == detecteval.evaluate(*waste, bootstrap=100, threads=1).to_dict()
    assert result.to_dict()["ci"] != detecteval.evaluate(*waste, bootstrap=100, seed=1).to_dict()["ci"]


def test_a_class_in_few_images_gets_no_interval():
    box = (0, 0, 9, 9)
    scene = tiny_scene([(1, "a", box), (2, "a", box)], [(1, "a", box, 0.9)], images=range(1, 30))
    assert detecteval.evaluate(*scene, bootstrap=50).to_dict()["classes"]["a"]["ci"]["AP"] is None
