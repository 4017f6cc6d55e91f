"""`compat.install()`, each time in a process of its own."""

import subprocess
import sys

import pytest
from facade_runs import scene, written
from scenes import reference

SPELLINGS = """
import importlib
import pycocotools.cocoeval
import pycocotools.mask as mask_util
from pycocotools import coco, mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import *
from detecteval.compat.mask import area, decode, encode, frPyObjects, iou, merge, toBbox

assert COCO is coco.COCO is importlib.import_module("pycocotools.coco").COCO is compat.COCO
assert COCOeval is pycocotools.cocoeval.COCOeval is compat.COCOeval
assert Params is compat.Params and mask is mask_util is compat.mask
"""
MASKS = """
import detecteval
truth = COCO("truth.json")
evaluation = COCOeval(truth, truth.loadRes("results.json"))
evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
print(evaluation.stats[0], detecteval.evaluate("truth.json", "results.json", iou_type="segm").summary["AP"])
"""
WORKERS = """
import copy, pickle
from pycocotools.coco import COCO as Earlier
from torch.utils.data import DataLoader
from detecteval import compat

class Counts:
    def __init__(self, *datasets):
        self.datasets = datasets
    def __len__(self):
        return len(self.datasets)
    def __getitem__(self, index):
        return len(self.datasets[index].anns)

if __name__ == "__main__":
    earlier = Earlier("truth.json")
    compat.install()
    from pycocotools.coco import COCO
    counts = Counts(earlier, copy.deepcopy(earlier), COCO("truth.json"))
    for context in ("fork", "spawn"):
        print(*map(int, DataLoader(counts, num_workers=1, multiprocessing_context=context)))
"""


def output_of(program, folder):
    (folder / "program.py").write_text(program)
    done = subprocess.run([sys.executable, "program.py"], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("before", ["", "import pycocotools.cocoeval\nfrom pycocotools import coco\n"])
def test_every_import_gets_ours(before, tmp_path):
    truth, predictions = scene(1, "segm")
    written(tmp_path, truth, predictions)
    program = before + "from detecteval import compat\ncompat.install()\ncompat.install()\n" + SPELLINGS + MASKS
    printed = output_of(program, tmp_path)[-1].split()
    assert list(map(float, printed)) == pytest.approx([reference(truth, predictions, "segm").stats[0]] * 2)


def test_workers_get_objects_from_before_and_after(tmp_path):
    pytest.importorskip("torch")
    truth, predictions = scene(1)
    written(tmp_path, truth, predictions)
    assert output_of(WORKERS, tmp_path)[-2:] == [" ".join([str(len(truth["annotations"]))] * 3)] * 2


def test_faster_coco_eval_is_served_on_request(tmp_path):
    program = """
import sys
from detecteval import compat
compat.install()
print("faster_coco_eval" in sys.modules)
compat.install(faster_coco_eval=True)
from faster_coco_eval import COCO, COCOeval_faster
print(COCO is compat.COCO and COCOeval_faster is compat.COCOeval)
"""
    assert output_of(program, tmp_path) == ["False", "True"]
