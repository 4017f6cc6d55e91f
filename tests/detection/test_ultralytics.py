"""Against the values that scripts/record_ultralytics.py recorded."""

import json

import pytest
from conftest import ROOT
from scenes import random_scene

import detecteval

RECORDED = json.loads((ROOT / "fixtures/ultralytics.json").read_text())
pytestmark = [
    pytest.mark.usefixtures("either_kernel"),
    pytest.mark.parametrize("protocol", ["ultralytics-8.3", "ultralytics-8.4"]),
]


def actual_and_recorded(*inputs, protocol):
    result = detecteval.evaluate(*inputs, protocol=protocol)
    return list(result.summary.values()), RECORDED[result.to_dict()["settings"]["release"]]


@pytest.mark.parametrize("seed", range(16))
def test_constructed_scenes(protocol, seed):
    actual, recorded = actual_and_recorded(*random_scene(seed, images=15, ties=False), protocol=protocol)
    assert actual == pytest.approx(recorded["constructed"][seed], abs=1e-6)


def test_public_data(protocol, public_data):
    actual, recorded = actual_and_recorded(
        public_data / "voc100/truth-coco.json", public_data / "voc100/pred-coco.json", protocol=protocol
    )
    assert actual == pytest.approx(recorded["voc100"], abs=1e-6)
