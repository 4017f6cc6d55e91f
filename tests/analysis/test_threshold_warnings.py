"""Thresholds that are shared, stored, out of reach or in vain, on scenes small enough to count by eye."""

import json

from scenes import codes, tiny_scene

import detecteval

BOX = (0, 0, 10, 10)
FAR = (50, 50, 10, 10)
VALIDATION = tiny_scene([(1, "cup", BOX)], [(1, "cup", BOX, 0.7), (1, "cup", FAR, 0.2)])
TEST = tiny_scene(
    [(1, "cup", BOX), (1, "jar", FAR)], [(1, "cup", BOX, 0.8), (1, "jar", FAR, 0.9), (1, "jar", BOX, 0.6)]
)


def test_a_stored_shared_threshold_serves_classes_that_it_was_not_chosen_on():
    chosen = detecteval.evaluate(*VALIDATION, at="f1", shared_threshold=True)
    applied = detecteval.evaluate(*TEST, thresholds_from=chosen)
    pooled = applied.to_dict()["at_threshold"]
    assert (pooled["threshold"], pooled["tp"], pooled["fp"]) == (0.7, 2, 0)
    assert "threshold-missing" not in codes(applied)

    models = {"old": TEST[1], "new": TEST[1]}
    assert "All boxes, at confidence 0.7" in str(detecteval.compare(TEST[0], models, thresholds_from=chosen))


def test_a_class_s_own_threshold_serves_no_other():
    applied = detecteval.evaluate(*TEST, thresholds_from=detecteval.evaluate(*VALIDATION, at="f1"))
    assert applied.thresholds == {"cup": 0.7, "jar": None}


def test_thresholds_json_is_shared_as_the_result_beside_it_says(tmp_path):
    chosen = detecteval.evaluate(*VALIDATION, at="f1", shared_threshold=True)
    (tmp_path / "result.json").write_text(json.dumps(chosen.to_dict()))
    (tmp_path / "thresholds.json").write_text('{"cup": 0.75}')
    applied = detecteval.evaluate(*TEST, thresholds_from=tmp_path / "thresholds.json")
    assert applied.thresholds == {"cup": 0.75, "jar": 0.75}


def test_a_shared_aim_out_of_reach_is_said_of_the_pool():
    scene = tiny_scene([(1, "cup", BOX), (1, "jar", FAR)], [(1, "cup", BOX, 0.8)])
    result = detecteval.evaluate(*scene, at="recall=0.9", shared_threshold=True)
    messages = {warning["code"]: warning["message"] for warning in result.warnings}
    assert "for the classes pooled (at best 0.500)" in messages["target-unreachable"]
    assert "threshold-chosen-here" not in messages


def test_a_threshold_that_finds_nothing_is_noted():
    scene = tiny_scene([(1, "cup", BOX), (1, "jar", FAR)], [(1, "cup", BOX, 0.8), (1, "jar", BOX, 0.6)])
    notes = {note["code"]: note["message"] for note in detecteval.evaluate(*scene, at="f1").to_dict()["notes"]}
    assert "1 class ('jar')" in notes["threshold-finds-nothing"]


def test_calls_beyond_the_cap_are_warned_of():
    alarms = [(1, "cup", (20 + 4 * step, 20, 3, 3), 0.8) for step in range(120)]
    scene = tiny_scene([(1, "cup", BOX)], [(1, "cup", BOX, 0.9), *alarms])
    assert "cap-discards-calls" in codes(detecteval.evaluate(*scene))
    assert "cap-discards-calls" not in codes(detecteval.evaluate(*scene, threshold=0.85))
    assert "cap-discards-calls" not in codes(detecteval.evaluate(*scene, max_dets=121))
