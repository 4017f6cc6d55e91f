import re

import numpy as np
from conftest import ROOT
from scenes import tiny_scene
from two_boxes import BOXES, ROWS, SCORED, perfect
from writers import write

import detecteval
from detecteval.data.warning_codes import CODES


def test_the_manual_has_the_row_of_every_code_and_no_other():
    page = (ROOT / "docs/warnings.md").read_text("utf-8")
    rows = [row.split(" | ") for row in re.findall(r"(?m)^\| (`[a-z-]+` .*) \|$", page)]
    assert rows == [[f"`{code.name}`", code.seen, *filter(None, [code.remedy])] for code in CODES.values()]


def test_every_code_is_used():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "detecteval").rglob("*.py"))
    used = set(re.findall(r"warning_codes\.([A-Z_]+)\b", source)) - {"CODES"}
    assert used == {name.upper().replace("-", "_") for name in CODES}


def said(result):
    """The warnings and notes, by code."""
    document = result.to_dict()
    return {entry["code"]: entry for entry in (*document["warnings"], *document.get("notes", ()))}


def test_a_rename_of_no_class_is_named():
    assert "'kitten'" in said(perfect(ROWS, SCORED, rename={"kitten": "cat"}))["rename-unused"]["message"]
    assert "rename-unused" not in said(perfect(ROWS, SCORED | {"class": ["kitten", "dog"]}, rename={"kitten": "cat"}))


def test_the_default_threshold_is_doubted_for_scores_that_are_no_shares():
    labels, logits = [0, 0, 1, 1], [-3, 0.4, 0.2, 5]
    assert "default-threshold" in said(detecteval.classify(labels, logits))
    assert "default-threshold" not in said(detecteval.classify(labels, logits, threshold=0))
    assert "default-threshold" not in said(detecteval.classify(labels, [0.1, 0.4, 0.2, 0.9]))


def test_a_class_in_few_images_is_named_beside_intervals_and_verdicts():
    objects = [(0, "rare", BOXES[0]), *((image, "usual", BOXES[1]) for image in range(30))]
    truth, found = tiny_scene(objects, [(*own, 0.9) for own in objects])
    of_intervals = said(detecteval.evaluate(truth, found, bootstrap=20))["rare-classes"]
    of_verdicts = said(detecteval.compare(truth, {"old": found, "new": found[1:]}, bootstrap=20))["classes-untested"]
    for note in (of_intervals, of_verdicts):
        assert ("'rare'" in note["message"], "'usual'" in note["message"]) == (True, False)


def test_a_score_in_the_second_column_is_found_and_mended(tmp_path):
    rng = np.random.default_rng(0)
    for image in range(30):
        box = " ".join(map(str, [*rng.uniform(0.3, 0.7, 2), *rng.uniform(0.1, 0.3, 2)]))
        write(tmp_path / "truth" / f"{image}.txt", f"0 {box}\n")
        write(tmp_path / "found" / f"{image}.txt", f"0 {rng.random()} {box}\n")
    sides = tmp_path / "truth", tmp_path / "found"
    flag, columns = said(detecteval.evaluate(*sides))["score-column"]["fix"]
    assert flag == "--pred-columns"
    perfect(*sides, pred_columns=columns)
