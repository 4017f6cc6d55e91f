import numpy as np
import pytest
from scenes import codes, federated, random_scene, tiny_scene
from scipy.stats import binomtest
from simulated_worlds import World, data_set, detect

import detecteval
from detecteval.analysis.bootstrap import BIAS_ALLOWANCE, Resampled, Spread, resampling_classes
from detecteval.analysis.detection_intervals import _bias_warnings
from detecteval.analysis.froc_intervals import FrocCases
from detecteval.binary.basis import Basis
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
    options = {"protocol": protocol} | ({"within": 20} if protocol == "luna16" else {})
    result = detecteval.evaluate(truth, predictions, groups=groups, **options)
    matches = result._curves.matches
    cluster, clusters = matches.images.clusters()
    draws = Draws(clusters, 4, seed)
    with resampling_classes(matches, list(matches.protocol.measures()), draws) as wait:
        resampled = wait()
    for resample, weights in enumerate(draws.weights.T):
        expected = detecteval.evaluate(*repeated(truth, predictions, weights[cluster]), **options).per_class
        for key, values in resampled.items():
            np.testing.assert_allclose(values[:, resample], expected[key], atol=1e-12, err_msg=key)


def test_draws_keep_their_multiplicity():
    weights = Draws(200, 50, 0).weights
    assert (weights.sum(axis=0) == 200).all()
    assert (weights == 0).mean() == pytest.approx(np.exp(-1), abs=0.02)


def test_an_interval_stretches_against_the_bias():
    # The resamples have mean 0.52; the missing one is left out.
    plain = Resampled(np.array([0.5]), np.array([[0.49, 0.55, np.nan]]), [Basis.independent(200)], is_biased=False)
    low, high = Spread(plain).interval([0], 0.95)
    assert Spread(plain._replace(is_biased=True)).interval([0], 0.95) == pytest.approx([low - 5 * 0.02, high])


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("interpolation", ["step", "linear"])
@pytest.mark.parametrize("seed", [1, 3])
def test_resampled_froc_equals_repeating_the_images(seed, interpolation):
    truth, predictions = random_scene(seed, images=20, classes=3)
    options = {"froc_rates": [0, 0.15, 0.35, 2], "froc_interpolation": interpolation}
    curves = detecteval.evaluate(truth, predictions, bootstrap=20, **options)._curves
    cases = FrocCases(curves.matches, curves.units, curves.plan)
    for resample, weights in enumerate(Draws(20, 20, 0).weights.T[:4]):
        document = detecteval.evaluate(*repeated(truth, predictions, weights), **options).to_dict()
        for label, record in [(None, document), *enumerate(document["classes"].values())]:
            expected = np.array(list(record["froc"]["sensitivity_at"].values()), float)
            np.testing.assert_allclose(cases.resampled(label)[:, resample], expected, atol=1e-9)


def test_evaluate_gives_intervals_on_request(waste):
    assert "ci" not in detecteval.evaluate(*waste).to_dict()
    result = detecteval.evaluate(*waste, bootstrap=100)
    table = result.per_class
    for name in ("AP", "AP50", "AP75", "precision", "recall", "box_f1", "froc_mean"):
        assert ((table[f"{name}_low"] < table[name]) & (table[name] <= table[f"{name}_high"])).all()
    assert result.to_dict() == detecteval.evaluate(*waste, bootstrap=100, threads=1).to_dict()
    assert result.to_dict()["ci"] != detecteval.evaluate(*waste, bootstrap=100, seed=1).to_dict()["ci"]


@pytest.mark.parametrize("images", [2, 30])
def test_a_perfect_detector_gets_wilsons_interval(images):
    box = (0, 0, 9, 9)
    objects = [(image, "a", box) for image in range(images)]
    document = detecteval.evaluate(*tiny_scene(objects, [(*row, 0.9) for row in objects]), bootstrap=50).to_dict()
    expected = list(binomtest(images, images).proportion_ci(method="wilson"))
    assert [document["ci"]["AP"], document["froc"]["ci"]["mean"]] == [pytest.approx(expected)] * 2


def test_the_bias_of_rare_classes_is_named():
    rng = np.random.default_rng(0)
    data = data_set(rng, World("", 150, 80, skill=-0.5, objects=3))
    assert "ap-biased" in codes(detecteval.evaluate(data.truth(), detect(rng, data), bootstrap=100, iou=0.5))
    data = data_set(rng, World("", 150, 3))
    assert "ap-biased" not in codes(detecteval.evaluate(data.truth(), detect(rng, data), bootstrap=100, iou=0.5))


@pytest.mark.parametrize(("weaker", "warns"), [(3, True), (0, False)])
def test_the_bias_of_a_difference_in_rare_classes_is_named_for_unequal_models(weaker, warns):
    rng = np.random.default_rng(0)
    data = data_set(rng, World("", 500, 260, objects=3))
    models = {"baseline": detect(rng, data), "other": detect(rng, data, weaker)}
    document = detecteval.compare(data.truth(), models, bootstrap=200).to_dict()
    messages = [own["message"] for own in document["warnings"] if own["code"] == "difference-biased"]
    assert [message.startswith("For 'other',") for message in messages] == [True] * warns


@pytest.mark.parametrize(("allowance", "warns"), [(0.01, False), (0.05, True)])
def test_a_slight_bias_is_no_warning_however_short_the_interval(allowance, warns):
    resamples = np.random.default_rng(0).normal(0.5 + allowance / BIAS_ALLOWANCE, 0.001, (1, 1000))
    spread = Spread(Resampled(np.array([0.5]), resamples, [Basis.independent(1_000_000)], is_biased=True))
    assert bool(_bias_warnings(spread, 0.95)) == warns
