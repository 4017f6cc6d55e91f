"""Write files of the present saved format to fixtures/saved, for tests/storage/test_saved_formats.py.

Run it once for each new format. The files of a format that was released are never written again.
"""

import contextlib
import pickle
import warnings

import record_release

import detecteval
from detecteval.storage.archive import FORMAT

FOLDER = record_release.ROOT / "fixtures" / "saved" / f"format-{FORMAT}"


def results() -> dict[str, detecteval.Result]:
    truth, older, newer = "waste/truth.json", *(f"waste/checkpoints/epoch{epoch}.json" for epoch in (10, 30))
    of_scans = {"protocol": "luna16", "images": "nodules/scans.txt", "ignore": "nodules/excluded.csv"}
    return {
        "boxes": detecteval.evaluate(truth, newer, groups="waste/batches.csv", strata="area", at="f1"),
        "comparison": detecteval.compare(truth, [older, newer], bootstrap=20),
        "points": detecteval.evaluate("nodules/truth.csv", "nodules/marks.csv", **of_scans),
        "screening": detecteval.classify("tuberculosis.csv", label="tb", score="score"),
    }


def main() -> None:
    warnings.simplefilter("ignore", detecteval.InputWarning)
    FOLDER.mkdir(parents=True)
    with contextlib.chdir(record_release.EXAMPLES):
        for name, result in results().items():
            result.save(FOLDER / f"{name}.detecteval")
    evaluator = record_release.fed(iou_type="segm", keep_boxes=True)
    (FOLDER / "evaluator.pickle").write_bytes(pickle.dumps(evaluator))
    evaluator.compute().save(FOLDER / "masks.detecteval")


if __name__ == "__main__":
    main()
