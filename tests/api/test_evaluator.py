import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from batches import as_batches, feed
from conftest import ROOT
from ranks import printed_by_two_ranks
from scenes import codes, random_scene, reference, summary_as_stats, with_masks

import detecteval
from detecteval import Evaluator

OPTIONS = [
    {},
    {"unit": "object", "errors": True},
    {"max_dets": [1, 2], "at": "f1"},
    {"protocol": "voc07", "bootstrap": 20},
]


def scene(seed):
    """Images without names, as batches have none."""
    truth, predictions = random_scene(2 * seed, images=20)
    return truth | {"images": [{"id": image["id"]} for image in truth["images"]]}, predictions


def names_of(truth):
    return {category["id"]: category["name"] for category in truth["categories"]}


@pytest.mark.parametrize("seed", range(16))
def test_any_split_merged_in_any_order_equals_one_evaluate(seed):
    rng, (truth, predictions), options = np.random.default_rng(seed), scene(seed), OPTIONS[seed % 4]
    pairs = as_batches(truth, predictions, [np.array, list][seed % 2])
    drawn = rng.permutation([*range(20), *rng.integers(0, 20, 3)])  # a sampler pads with repeats
    ranks = [
        pickle.loads(
            pickle.dumps(
                feed(Evaluator(names=names_of(truth), **options), [pairs[i] for i in part], rng.integers(1, 6))
            )
        )
        for part in np.split(drawn, np.sort(rng.integers(0, 23, 2)))
    ]
    first, *others = (ranks[index] for index in rng.permutation(3))
    assert first.merge(*others).compute().to_dict() == detecteval.evaluate(truth, predictions, **options).to_dict()


@pytest.mark.parametrize("seed", range(12))
def test_equals_torchmetrics(seed):
    recorded = json.loads((ROOT / "fixtures/torchmetrics.json").read_text())["summaries"][seed]
    pairs = as_batches(*random_scene(seed, images=20), lambda values: np.array(values, np.float32), with_ids=False)
    assert summary_as_stats(feed(Evaluator(), pairs).compute().summary) == pytest.approx(recorded, abs=1e-6)


def test_masks():
    truth, predictions = with_masks(*random_scene(2))
    summary = feed(Evaluator(iou_type="segm"), as_batches(truth, predictions)).compute().summary
    assert summary_as_stats(summary) == pytest.approx(reference(truth, predictions, "segm").stats, abs=1e-12)


def test_tensors_of_any_kind():
    torch = pytest.importorskip("torch")
    boxes = torch.tensor([[0, 0, 8, 8]], dtype=torch.bfloat16, requires_grad=True)
    item = {
        "boxes": boxes,
        "labels": torch.tensor([3]),
        "scores": torch.tensor([0.5]).half(),
        "image_id": torch.tensor(7),
    }
    assert feed(Evaluator(), [(item, item)]).compute().summary["AP"] == pytest.approx(1)


def test_pytorch_is_not_imported():
    program = "import sys, detecteval; detecteval.Evaluator().gather(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


ITEM = {"boxes": [[0, 0, 8, 8]], "labels": [0], "scores": [0.9]}


@pytest.mark.parametrize(
    ("found", "target", "words"),
    [
        ({"scores": None}, {}, "no 'scores'"),
        ({"scores": [float("nan")]}, {}, r"predictions\[0\], box 0"),
        ({"boxes": [[0, 0, 8, 8, 1]]}, {}, "four numbers"),
        ({"labels": [0.5]}, {}, "whole numbers"),
        ({}, {"boxes": [[9, 9, 8, 8]]}, "negative"),
        ({}, {"labels": [5]}, "no name"),
        ({}, {"image_id": 3}, "image_id"),
    ],
)
def test_a_bad_batch_is_refused_and_changes_nothing(found, target, words):
    evaluator = feed(Evaluator(names=["a"]), [(ITEM, ITEM)])
    with pytest.raises(detecteval.InputError, match=words):
        evaluator.update([ITEM | found], [ITEM | target])
    assert evaluator.compute().to_dict()["data"]["images"] == 1


def test_repeats_that_differ():
    target = ITEM | {"image_id": 1}
    pairs = [(ITEM, target), (ITEM | {"boxes": [[50, 50, 60, 60]]}, target)]
    one_way, other_way = (feed(Evaluator(), order).compute() for order in (pairs, pairs[::-1]))
    assert (one_way.to_dict(), "images-repeated" in codes(one_way)) == (other_way.to_dict(), True)
    with pytest.raises(detecteval.InputError, match="different targets"):
        feed(Evaluator(), [(ITEM, target), (ITEM, target | {"labels": [1]})]).compute()


@pytest.mark.parametrize("option", [{"iou": 0.3}, {"threshold": 0.1}, {"names": ["a"]}, {"ci_level": 0.9}])
def test_merge_refuses_differing_settings(option):
    with pytest.raises(detecteval.InputError, match=next(iter(option))):
        Evaluator().merge(Evaluator(**option))


def test_flat_view_and_reset():
    evaluator = feed(Evaluator(names=["a(1)", "unseen"]), [(ITEM, ITEM)])
    flat = evaluator.compute().to_flat("val/")
    assert (flat["val/recall/a_1_"], "val/AP/unseen" in flat, {type(value) for value in flat.values()}) == (
        1,
        False,
        {float},
    )
    evaluator.reset()
    with pytest.raises(detecteval.InputError, match="update"):
        evaluator.compute()


RANK = """
import json, sys, torch, torch.distributed as distributed
from batches import as_batches, feed
from detecteval import Evaluator
from scenes import random_scene

rank = int(sys.argv[1])
distributed.init_process_group("gloo", init_method=sys.argv[2], rank=rank, world_size=2)
pairs = as_batches(*random_scene(0, images=11), lambda values: torch.tensor(values, dtype=torch.float64))
mine = [pairs[index] for index in torch.utils.data.DistributedSampler(pairs)]
print(json.dumps(feed(Evaluator(), mine).gather().compute().to_dict()))
distributed.destroy_process_group()
"""


def test_two_gloo_processes_give_the_one_process_result(tmp_path):
    pytest.importorskip("torch")
    found = printed_by_two_ranks(RANK, tmp_path)
    assert found == [feed(Evaluator(), as_batches(*random_scene(0, images=11))).compute().to_dict()] * 2


def test_labels_that_are_off_by_one():
    result = feed(Evaluator(names=["a"]), [(ITEM | {"labels": [1]}, ITEM)]).compute()
    assert (list(result.to_dict()["classes"]), {"unknown-classes", "class-offset"} <= set(codes(result))) == (
        ["a"],
        True,
    )


def test_a_report_spares_the_thresholds_that_the_evaluator_read(tmp_path):
    pairs = as_batches(*scene(0))
    feed(Evaluator(at="f1", errors=True), pairs).compute().report(tmp_path)
    thresholds = tmp_path / "thresholds.json"
    before = thresholds.read_bytes()
    result = feed(Evaluator(thresholds_from=thresholds), pairs[:5]).compute()
    with pytest.raises(detecteval.InputError, match=r"thresholds\.json"):
        result.report(tmp_path)
    assert thresholds.read_bytes() == before
