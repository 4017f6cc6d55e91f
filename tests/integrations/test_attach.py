"""`attach` on real, tiny models and constructed images. The oracle is the validator that it sits in."""

import copy
import importlib.util
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from check_ultralytics import (
    NO_AUGMENTATION,
    QUIET,
    TRAINING,
    constructed_data,
    offline_environment,
    printed_maps,
    tiny_model,
)

import detecteval
from detecteval import InputError, InputWarning
from detecteval.integrations.ultralytics import Validations, attach

EXACTLY = {"abs": 1e-9}
FEW_IMAGES = {"train": 8, "val": 8}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if importlib.util.find_spec("ultralytics") is None:  # importing it must wait for its switches
        pytest.skip("Ultralytics is not installed")
    folder = tmp_path_factory.mktemp("ultralytics")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in offline_environment(folder).items():
            patch.setenv(name, value)
        yield folder


class Training(NamedTuple):
    data: Path
    weights: Path
    validations: Validations
    printed: list[float]

    def model(self) -> Any:
        return sys.modules["ultralytics"].YOLO(self.weights)

    def val(self, model, **arguments):
        return model.val(**{"data": str(self.data), "project": str(self.data.parent), **QUIET, **arguments})


def train(model, data, **arguments):
    model.train(**{"data": str(data), "project": str(data.parent), **QUIET, **TRAINING, **NO_AUGMENTATION, **arguments})


def training_of(folder, task):
    data = constructed_data(folder / task, task, {"train": 400, "val": 24})
    model = tiny_model(folder, task)
    validations, printed = attach(model), printed_maps(model)
    train(model, data)
    return Training(data, model.trainer.best, validations, printed)


@pytest.fixture(scope="module")
def plain(folder):
    return training_of(folder, "detect")


@pytest.fixture(scope="module")
def turned(folder):
    return training_of(folder, "obb")


@pytest.fixture(params=["plain", "turned"])
def trained(request):
    return request.getfixturevalue(request.param)


def test_what_is_no_model_is_refused():
    with pytest.raises(InputError, match="given a str"):
        attach("best.pt")


def test_every_validation_of_a_training_has_the_printed_map(trained):
    assert list(trained.validations) == ["epoch 1", "epoch 2", "best.pt"]
    assert trained.printed[-1] > 0.1
    assert [result.summary["AP"] for result in trained.validations.values()] == pytest.approx(
        trained.printed, **EXACTLY
    )
    assert trained.validations.history["AP"].tolist() == pytest.approx(trained.printed, **EXACTLY)
    assert trained.validations[1].summary["AP"] == pytest.approx(trained.printed[0], **EXACTLY)
    assert "boxes-clipped" not in str(trained.validations.latest.to_dict()["notes"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"rect": False},
        {"batch": 1, "imgsz": 96},
        {"max_det": 2},
        {"single_cls": True},
        {"classes": [1]},
        {"conf": 0.6},
        {"conf": 1.0},
        {"save_txt": True},
    ],
    ids=str,
)
def test_val_has_the_printed_map_of_each_class(trained, arguments):
    model = trained.model()
    validations = attach(model)
    box = trained.val(model, **arguments).box
    per_class = validations["val 1"].per_class["AP"].dropna()
    assert per_class.tolist() == pytest.approx(list(box.ap), **EXACTLY)
    assert validations.latest.summary["AP50"] == pytest.approx(box.map50, **EXACTLY)
    expected = ["item"] if "single_cls" in arguments else ["blue"] if "classes" in arguments else ["red", "blue"]
    assert list(per_class.index) == expected


def validator_with(model, change):
    """The model's own, with a change to each image's predictions."""

    class Changed(model.task_map[model.task]["validator"]):
        def postprocess(self, output):
            return [found | change(found) for found in super().postprocess(output)]

    return Changed


@pytest.mark.parametrize("conf", [0.001, 0.5])
def test_tied_scores_stand_in_the_validators_order(trained, conf):
    model = trained.model()
    validations = attach(model, bootstrap=100, errors=True)
    coarse = validator_with(model, lambda found: {"conf": (found["conf"] * 4).ceil() / 4})
    printed = trained.val(model, validator=coarse, conf=conf).box.map
    assert validations.latest.summary["AP"] == pytest.approx(printed, **EXACTLY)
    assert pickle.loads(pickle.dumps(validations.latest)).to_dict() == validations.latest.to_dict()


def test_half_precision(plain):
    """On a CPU, `half=True` does nothing, so the predictions are rounded here."""
    model = plain.model()
    validations = attach(model)
    halved = validator_with(model, lambda found: {key: column.half() for key, column in found.items()})
    printed = plain.val(model, validator=halved).box.map
    assert validations.latest.summary["AP"] == pytest.approx(printed, **EXACTLY)


def test_boxes_that_overflow_find_nothing(trained):
    model = trained.model()
    validations = attach(model)
    trained.val(model, validator=validator_with(model, lambda found: {"bboxes": found["bboxes"] * float("nan")}))
    assert validations.latest.summary["AP"] == 0


def test_a_validator_that_scores_otherwise_is_warned_of(plain):
    model = plain.model()
    model.add_callback("on_val_start", lambda validator: validator.iouv.sub_(0.2))
    attach(model)
    with pytest.warns(InputWarning, match="Ultralytics' mAP is"):
        plain.val(model)


def test_the_boxes_lie_on_the_image_files(trained, tmp_path):
    result = trained.validations.latest
    settings = {name: result.to_dict()["settings"][name] for name in ("protocol", "iou_type")}
    own, _ = result._curves.matched.scene
    of_files = detecteval.evaluate(trained.data, [], split="val", **settings)._curves.matched.scene[0]
    assert own.images.files == of_files.images.files
    for image, size in enumerate(own.images.sizes):
        # Ultralytics fits a turned label anew after resizing, which moves it by under a pixel of the input.
        slack = 1e-3 if settings["iou_type"] == "bbox" else size.max() / QUIET["imgsz"]
        one, two = (np.sort(truth.box[truth.image == image], axis=0) for truth in (own, of_files))
        assert one == pytest.approx(two, abs=slack)
    page = result.report(tmp_path, figures="none")
    assert page.read_text().count("/9j/") >= len(own.images)  # how a JPEG begins in base64


def test_a_saved_result_serves_as_predictions_on_the_label_files(plain, tmp_path):
    saved = plain.validations[2].save(tmp_path / "epoch.detecteval")
    protocol = detecteval.load(saved).to_dict()["settings"]["protocol"]
    again = detecteval.evaluate(plain.data, saved, split="val", protocol=protocol)
    assert again.summary["AP"] == pytest.approx(plain.printed[1], abs=1e-3)


def test_epochs_are_compared_with_their_printed_maps(trained, tmp_path):
    comparison = trained.validations.compare(baseline=2, bootstrap=100)
    expected = {"epoch 1": trained.printed[0], "epoch 2": trained.printed[1]}
    assert {name: comparison.summary[f"{name}/AP"] for name in expected} == pytest.approx(expected, **EXACTLY)
    assert comparison.to_dict()["baseline"] == "epoch 2"
    assert "/9j/" in comparison.report(tmp_path, figures="none").read_text()
    with pytest.raises(InputError, match="No validation is called 'epoch 3'"):
        trained.validations.compare(1, 3)
    with pytest.raises(TypeError, match="iou"):
        trained.validations.compare(iou=[0.3])


def test_only_validations_of_one_truth_are_compared(trained):
    model = trained.model()
    validations = attach(model)
    for arguments in ({}, {"imgsz": 96, "rect": False}, {"classes": [0]}):
        trained.val(model, **arguments)
    assert list(validations.compare("val 1", "val 2", bootstrap=100).per_model.index) == ["val 1", "val 2"]
    with pytest.raises(InputError, match="differ in their images, classes or labels"):
        validations.compare()


def test_checkpoints_do_not_name_detecteval(plain):
    for checkpoint in plain.weights.parent.glob("*.pt"):
        with zipfile.ZipFile(checkpoint) as archive:
            assert not any(b"detecteval." in archive.read(name) for name in archive.namelist())


def test_attaching_twice(plain):
    model = plain.model()
    first, other = attach(model), attach(model, protocol="coco")
    assert attach(model) is first
    printed = plain.val(model).box.map
    assert list(first) == list(other) == ["val 1"]
    assert first.latest.summary["AP"] == pytest.approx(printed, **EXACTLY)
    assert other.latest.summary["APl"] is None  # the rectangles are under 48 pixels a side in their files,
    assert other.latest.summary["APm"] > 0  # and would all be small in the network's input
    assert len(copy.deepcopy(model).callbacks["on_val_end"]) == len(model.callbacks["on_val_end"])


def test_a_failure_leaves_the_validation_alone(plain):
    model = plain.model()
    validations = attach(model, groups={"scene0.png": "a"})
    with pytest.warns(InputWarning, match="no result for val 1.*no group is given"):
        assert plain.val(model).box.map > 0.1
    with pytest.raises(InputError, match="No validation was recorded"):
        validations.compare()


def test_namesakes_in_several_folders_stay_apart(plain, tmp_path):
    for kind in ("images", "labels"):
        for camera in ("left", "right"):
            shutil.copytree(plain.data.parent / kind / "val", tmp_path / kind / camera)
    (tmp_path / "data.yaml").write_text(f"{{path: {tmp_path}, train: images, val: images, names: [red, blue]}}")
    model = plain.model()
    groups = {f"{camera}/scene{index}.png": camera for camera in ("left", "right") for index in range(24)}
    validations = attach(model, groups=groups)
    printed = plain.val(model, data=str(tmp_path / "data.yaml")).box.map
    assert validations.latest.summary["AP"] == pytest.approx(printed, **EXACTLY)
    assert validations.latest.to_dict()["data"]["groups"] == 2


def test_memory_is_bounded_and_a_second_training_has_its_own_names(folder):
    data = constructed_data(folder / "short", "detect", FEW_IMAGES)
    model = tiny_model(folder, "detect")
    validations = attach(model, keep_mb=1e-6)
    train(model, data, epochs=5)
    train(model, data, epochs=1)
    history = validations.history["AP"]
    assert list(history.index) == [
        *(f"epoch {n}" for n in range(1, 6)),
        "best.pt",
        "train 2, epoch 1",
        "train 2, best.pt",
    ]
    assert set(validations) == {"epoch 1", history.idxmax(), "train 2, epoch 1", "train 2, best.pt"}
    with pytest.raises(KeyError, match="let go"):
        validations[next(name for name in history.index if name not in validations)]


@pytest.mark.parametrize("task", ["segment", "pose"])
def test_of_other_models_the_boxes_are_scored(folder, task):
    data = constructed_data(folder / task, task, {"train": 320, "val": 12})
    model = tiny_model(folder, task)
    with pytest.warns(InputWarning, match=f"boxes of a {task} model"):
        validations = attach(model)
    printed = printed_maps(model)
    train(model, data)
    assert printed[-1] > 0.01
    assert validations.history["AP"].tolist() == pytest.approx(printed, **EXACTLY)


@pytest.mark.parametrize("options", [{"iou_type": "segm"}, {"protocol": "lvis"}, {"strata": "area:10"}, {"iou": 7}])
def test_unfit_options_are_refused_before_any_training(plain, options):
    with pytest.raises(InputError):
        attach(plain.model(), **options)


_RANK = """
import pickle, sys, torch.distributed, ultralytics
rank, meeting, weights, arguments, callbacks = pickle.load(sys.stdin.buffer)
torch.distributed.init_process_group("gloo", init_method=meeting, rank=rank, world_size=2)
model = ultralytics.YOLO(weights)
model.callbacks = callbacks
print("mAP above 0:", model.val(**arguments).box.map > 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the loopback interface is named as on Linux")
def test_several_processes_are_warned_of(plain, tmp_path, monkeypatch):
    """The callbacks travel by pickle, as in training on several GPUs."""
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    model = plain.model()
    attach(model)
    arguments = {"data": str(plain.data), "project": str(tmp_path), **QUIET}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    ranks = [subprocess.Popen([sys.executable, "-c", _RANK], **pipes) for _ in range(2)]
    for rank, process in enumerate(ranks):
        process.stdin.write(
            pickle.dumps((rank, (tmp_path / "meeting").as_uri(), plain.weights, arguments, model.callbacks))
        )
        process.stdin.flush()
    for process in ranks:
        out, err = process.communicate(timeout=300)
        assert b"mAP above 0: True" in out
        assert b"attach records nothing while several processes validate" in err
