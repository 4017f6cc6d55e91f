import copy
import io
import json
import math
import pickle
import warnings

import numpy as np
import pytest
from batches import as_batches, feed
from conftest import ROOT
from ranks import printed_by_two_ranks
from scenes import random_scene, reference

from detecteval import InputError, InputWarning

torch = pytest.importorskip("torch")
torchmetrics = pytest.importorskip("torchmetrics")

from mean_ap_cases import CASES, COCO_GRIDS, described, pairs_for  # noqa: E402

from detecteval.integrations.torchmetrics import DetectionMetric  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:The ``compute`` method")
RECORDED = json.loads((ROOT / "fixtures/torchmetrics_cases.json").read_text())["cases"]
SCENE = random_scene(1, images=12)
PAIRS = as_batches(*SCENE, lambda values: torch.tensor(values, dtype=torch.float64))


def coco_ap(pairs=PAIRS, **params):
    ids = [int(target["image_id"]) for _, target in pairs]
    return pytest.approx(reference(*SCENE, imgIds=ids, **params).stats[0], abs=1e-6)


def sides(pairs):
    return zip(*pairs, strict=True)


def assert_as_recorded(values, name):
    wanted = {key: entry | {"value": pytest.approx(entry["value"], abs=1e-6)} for key, entry in RECORDED[name].items()}
    assert described(values) == wanted


@pytest.mark.parametrize("name", CASES)
def test_it_replaces_mean_average_precision(name):
    metric = DetectionMetric(**COCO_GRIDS | CASES[name], key_names="torchmetrics")
    assert_as_recorded(feed(metric, pairs_for(CASES[name])).compute(), name)


def test_a_frameworks_objects_are_sized_by_their_masks_too():
    supervision = pytest.importorskip("supervision")

    def detections(found):
        boxes, masks, scores, labels = (found[key].numpy() for key in ("boxes", "masks", "scores", "labels"))
        return supervision.Detections(boxes.reshape(-1, 4), masks, scores, labels.astype(int))

    pairs = [(detections(found), target) for found, target in pairs_for(CASES["masks"])]
    assert_as_recorded(feed(DetectionMetric(**CASES["masks"], key_names="torchmetrics"), pairs).compute(), "masks")


def test_text_labels_are_counted_in_the_order_of_the_result():
    target = {"boxes": [[0, 0, 9, 9], [20, 20, 29, 29]], "labels": ["glass", "can"]}
    metric = DetectionMetric(class_metrics=True, key_names="torchmetrics", keep_boxes=True)
    metric.update([{"boxes": [[0, 0, 9, 9]], "labels": ["glass"], "scores": [0.9]}], [target])
    values = metric.compute()
    assert values["classes"].tolist() == [0, 1]
    assert dict(zip(metric.result.per_class.index, values["map_per_class"].tolist(), strict=True)) == {
        "can": 0,
        "glass": 1,
    }


def test_without_images_all_is_undefined():
    ours, theirs = DetectionMetric(), DetectionMetric(key_names="torchmetrics")
    assert (math.isnan(ours.compute()["AP"]), ours.result) == (True, None)
    values = theirs.compute()
    assert_as_recorded({key: values[key] for key in RECORDED["no images"]}, "no images")


def test_our_names_are_single_numbers_and_the_result_outlasts_reset():
    names = {category["id"]: category["name"] for category in SCENE[0]["categories"]}
    metric = feed(DetectionMetric(names=names, class_metrics=True), PAIRS)
    values = metric.compute()
    metric.reset()
    label = SCENE[0]["categories"][0]["id"]
    assert (values["AP"], metric.result.summary["AP"]) == (coco_ap(), coco_ap())
    assert values[f"AP/class{label}"] == coco_ap(catIds=[label])
    assert {value.shape for value in values.values()} == {()}
    assert feed(metric, PAIRS[:5]).compute()["AP"] == coco_ap(PAIRS[:5])


def test_classes_are_labels_also_where_they_have_names():
    names = {category["id"]: "N/A" for category in SCENE[0]["categories"]}
    values = feed(DetectionMetric(names=names, class_metrics=True, key_names="torchmetrics"), PAIRS).compute()
    assert values["classes"].tolist() == sorted(names)
    assert values["map_per_class"].tolist() == [coco_ap(catIds=[label]) for label in sorted(names)]


def test_forward_gives_the_batch_and_keeps_all():
    metric = DetectionMetric()
    with warnings.catch_warnings(action="error", category=InputWarning):
        for batch in (PAIRS[:4], PAIRS[4:]):
            assert metric(*sides(batch))["AP"] == coco_ap(batch)
    assert (metric.result, metric.compute()["AP"]) == (None, coco_ap())


def test_a_collection_shares_no_state_between_other_options():
    members = {"all": DetectionMetric(), "loose": DetectionMetric(iou=[0.3])}
    training = torchmetrics.MetricCollection(members, prefix="train/")
    validation = training.clone(prefix="val/")
    feed(training, PAIRS[:3])
    for _ in range(2):
        validation.reset()
        feed(validation, PAIRS[:8], 2)
        predictions, targets = sides(PAIRS[8:])
        assert validation(preds=predictions, target=targets)["val/all_AP"] == coco_ap(PAIRS[8:])
        values = validation.compute()
        assert (values["val/all_AP"], values["val/loose_AP"]) == (coco_ap(), coco_ap(iouThrs=np.array([0.3])))
    assert training.compute()["train/all_AP"] == coco_ap(PAIRS[:3])


def test_a_compute_group_that_was_asked_for_is_refused():
    members = {"a": DetectionMetric(), "b": DetectionMetric(iou=[0.3])}
    collection = feed(torchmetrics.MetricCollection(members, compute_groups=[["a", "b"]]), PAIRS)
    with pytest.raises(InputError, match="compute_groups"):
        collection.compute()


def saved_by_torch(metric):
    torch.save(metric, stored := io.BytesIO())
    return torch.load(io.BytesIO(stored.getvalue()), weights_only=False)


@pytest.mark.parametrize(
    "twin_of", [copy.deepcopy, DetectionMetric.clone, saved_by_torch, lambda metric: pickle.loads(pickle.dumps(metric))]
)
def test_a_copy_goes_on_by_itself(twin_of):
    metric = feed(DetectionMetric(compute_with_cache=False), PAIRS[:6])
    metric.compute()
    twin = twin_of(metric).to("cpu", torch.float64).half()
    assert twin.result.summary["AP"] == coco_ap(PAIRS[:6])
    assert (feed(twin, PAIRS[6:]).compute()["AP"], metric.compute()["AP"]) == (coco_ap(), coco_ap(PAIRS[:6]))


def test_the_numbers_lie_on_the_metrics_device():
    assert feed(DetectionMetric(), PAIRS).to("meta").compute()["AP"].device.type == "meta"


def test_a_batch_that_one_type_refuses_adds_nothing():
    arguments = CASES["boxes and masks"]
    metric = feed(DetectionMetric(**arguments, key_names="torchmetrics"), pairs_for(arguments))
    with pytest.raises(InputError, match="masks"):
        metric.update(*sides(pairs_for({})))
    assert_as_recorded(metric.compute(), "boxes and masks")
    assert list(metric.results) == ["bbox", "segm"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rec_thresholds": [0, 0.5, 1]}, "voc07"),
        ({"extended_summary": True}, "`result`"),
        ({"dist_sync_fn": print}, "process_group"),
        ({"iou": [0.5], "iou_thresholds": [0.5]}, "another name"),
        ({"average": "weighted"}, "macro"),
        ({"backend": "other"}, "pycocotools"),
        ({"key_names": "coco"}, "torchmetrics"),
        ({"iou_type": ()}, "iou_type"),
        ({"class_metrics": "no"}, "class_metrics"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        DetectionMetric(**arguments)


def test_asking_for_a_state_dict_warns():
    with pytest.warns(UserWarning, match="Pickle"):
        DetectionMetric().persistent(True)


RANK = """
import json, sys, torch
from torch import distributed
from batches import as_batches, feed
from detecteval.integrations.torchmetrics import DetectionMetric
from scenes import random_scene

rank = int(sys.argv[1])
distributed.init_process_group("gloo", init_method=sys.argv[2], rank=rank, world_size=2)
pairs = as_batches(*random_scene(1, images=12), lambda values: torch.tensor(values, dtype=torch.float64))
metric = feed(DetectionMetric(), [pairs[:5], []][rank])
found = [metric.compute()["AP"], metric.result.to_dict()["data"]["images"]]
found.append(metric(*zip(*[pairs[5:8], pairs[7:]][rank]))["AP"])
found.append(metric.compute()["AP"])
found.append(feed(DetectionMetric(sync_on_compute=False), pairs[rank::2]).compute()["AP"])
found.append(DetectionMetric(dist_sync_on_step=True)(*zip(*pairs[rank::2]))["AP"])
print(json.dumps(list(map(float, found))))
distributed.destroy_process_group()
"""


def test_two_gloo_ranks_of_which_one_starts_without_a_batch(tmp_path):
    found = printed_by_two_ranks(RANK, tmp_path)
    assert found == [
        [coco_ap(PAIRS[:5]), 5, coco_ap(batch), coco_ap(), coco_ap(PAIRS[rank::2]), coco_ap()]
        for rank, batch in enumerate((PAIRS[5:8], PAIRS[7:]))
    ]
