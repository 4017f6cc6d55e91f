import json
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scenes import federated, random_scene, with_masks
from writers import write

import detecteval


def write_shards(folder, predictions, seed=0, parts=4, suffix="json"):
    rng = np.random.default_rng(seed)
    part_of = {image: rng.integers(parts) for image in sorted({record["image_id"] for record in predictions})}
    write(folder / "_SUCCESS", "")
    for part in range(parts):
        records = [record for record in predictions if part_of[record["image_id"]] == part]
        if suffix == "json":
            write(folder / f"part-{part}.json", json.dumps(records))
        else:
            pd.DataFrame(records, columns=list(predictions[0])).to_parquet(folder / f"part-{part}.parquet")
    return folder


def numbers(result):
    """Warnings and inputs name the files, which differ."""
    return {key: value for key, value in result.to_dict().items() if key not in ("warnings", "inputs")}


@pytest.mark.parametrize("seed", range(12))
def test_any_split_into_shards_equals_one_evaluate(seed, tmp_path):
    truth, predictions = random_scene(seed, images=20)
    options = [
        {},
        {"errors": True, "unit": "object"},
        {"max_dets": 2, "bootstrap": 20},
        {"protocol": "lvis"},
        {"iou_type": "segm"},
        {"only_images": [image["id"] for image in truth["images"][::2]]},
    ][seed % 6]
    truth, predictions = with_masks(truth, predictions) if "iou_type" in options else (federated(truth), predictions)
    folder = write_shards(
        tmp_path, predictions, seed, suffix="parquet" if seed > 5 and "iou_type" not in options else "json"
    )
    given = [folder, str(folder / "part-*"), sorted(folder.glob("part-*"), reverse=True)][seed % 3]
    found, expected = (detecteval.evaluate(truth, one, **options) for one in (given, predictions))
    assert numbers(found) == numbers(expected)
    assert "images-without-predictions" not in str(found.warnings)


def test_classes_are_joined_once(tmp_path):
    # Alone, the second shard's class 1 would be the truth's class called "1"; beside a class 0 it is an index.
    truth = {"image": ["a", "b"], "class_name": ["1", "2"], "bbox": [[0, 0, 9, 9]] * 2}
    for index, image in enumerate("ab"):
        write(tmp_path / f"{image}.csv", f"image,class,x,y,w,h,score\n{image},{index},0,0,9,9,0.9\n")
    assert detecteval.evaluate(truth, tmp_path).summary["AP"] == pytest.approx(1)


def test_shards_that_share_an_image_are_refused(tmp_path):
    truth, predictions = random_scene(0)
    write(write_shards(tmp_path, predictions) / "again.json", json.dumps(predictions[:1]))
    with pytest.raises(detecteval.InputError, match=r"again\.json and .*part-.*1 image"):
        detecteval.evaluate(truth, tmp_path)


@pytest.fixture
def run(examples, tmp_path):
    """Evaluates shards, and compares them with a whole file."""
    truth, folder = examples / "waste/truth.json", examples / "waste/checkpoints"
    shards = write_shards(tmp_path / "shards", json.loads((folder / "epoch10.json").read_text()), parts=8)

    def run(**options):
        compared = detecteval.compare(truth, [folder / "epoch2.json", shards], bootstrap=50, **options)
        return detecteval.evaluate(truth, shards, errors=True, **options).to_dict(), compared.to_dict()

    return run


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_executors_give_the_local_result(run, kind):
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert run(executor=pool) == run()


def test_a_workers_refusal_reaches_the_caller(tmp_path):
    with ThreadPoolExecutor(1) as pool, pytest.raises(detecteval.InputError, match="truncated"):
        detecteval.evaluate(random_scene(0)[0], [write(tmp_path / "a.json", "[{")], executor=pool)


def die_at_a_second_shard(marker):
    """Runs on each worker. The first of them to reach its second shard exits in the middle of it."""
    from detecteval.api import sharded

    match_images, calls = sharded._match_images, []

    def fatal(*arguments):
        calls.append(None)
        if len(calls) == 2 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return match_images(*arguments)

    sharded._match_images = fatal


def test_a_dask_cluster_gives_the_local_result_even_when_a_worker_dies(run, tmp_path, cli, waste):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(**settings, local_directory=tmp_path) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert run(executor=client) == run()
        assert cli("evaluate", *waste, "--scheduler", cluster.scheduler_address) == cli("evaluate", *waste)
        client.run(die_at_a_second_shard, str(tmp_path / "died"))
        assert run(executor=client) == run()
    assert (tmp_path / "died").exists()


def test_sizes_may_come_from_the_shards(tmp_path):
    for image, score in (("a", 0.9), ("b", 0.1)):
        write(tmp_path / f"truth/{image}.txt", "0 0.5 0.5 0.1 0.1\n")
        write(
            tmp_path / f"parts/{image}.csv",
            f"image,image_width,image_height,class,x,y,w,h,score\n{image},100,100,0,45,45,10,10,{score}\n",
        )
    assert detecteval.evaluate(tmp_path / "truth", tmp_path / "parts").summary["APs"] == pytest.approx(1)
