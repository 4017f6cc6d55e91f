"""What the command says to a new user's usual slips, and how it words its gates."""

import re
from pathlib import Path

import pytest

import detecteval


@pytest.fixture
def models(examples):
    return examples / "waste/truth.json", *(examples / f"waste/checkpoints/epoch{n}.json" for n in (10, 30, 2))


@pytest.mark.parametrize(
    ("command", "typed", "meant"),
    [
        ("evaluate", "mAP>=0.1", "AP>=0.1"),
        ("evaluate", "recall>0.1", "at_threshold/recall>0.1"),
        ("evaluate", "sensitivity>=0.1", "one_vs_rest/macro/sensitivity>=0.1"),
        ("compare", "AP50>=0.1", "models/*/summary/AP50>=0.1"),
    ],
)
def test_a_bare_name_leads_to_a_path_that_works(cli, models, command, typed, meant):
    run = [command, *models[: 3 if command == "compare" else 2], "--bootstrap", 20, "--require"]
    assert f"Did you mean {meant!r}?" in cli(*run, typed).err
    assert cli(*run, meant).status == 0


def test_gates_say_what_they_found(cli, models):
    passing = cli("compare", *models[:3], "--fail-on-regression", "--margin", 0.2).out
    assert "met: --fail-on-regression (none is shown to be worse)" in passing
    assert "met: --margin (all are shown to be within it)" in passing
    failing = cli("compare", *models, "--fail-on-regression", "--margin", 0.2).out
    assert "NOT MET: --fail-on-regression (shown to be worse: 'epoch2')" in failing
    assert "NOT MET: --margin (not shown to be within it: 'epoch2')" in failing


def test_a_number_for_a_rule_leads_to_the_threshold(cli, waste):
    assert "A fixed threshold is for --threshold." in cli("evaluate", *waste, "--at", 0.25).err


def test_a_reports_folder_leads_to_its_thresholds(cli, waste):
    Path("r").mkdir()
    Path("r/thresholds.json").write_text("{}")
    assert f"Give {Path('r/thresholds.json')}." in cli("evaluate", *waste, "--thresholds-from", "r").err


def test_compare_without_the_truth_says_that_it_comes_first(cli, models):
    assert "After the truth, give the baseline" in cli("compare", *models[1:3]).err


def test_exchanged_yolo_folders_say_which_comes_first(cli):
    for folder, row in (("labels", "0 0.5 0.5 0.2 0.2"), ("found", "0 0.5 0.5 0.2 0.2 0.9")):
        Path(folder).mkdir()
        Path(folder, "a.txt").write_text(row)
    assert "give them first" in cli("evaluate", "found", "labels").err


def test_no_predictions_in_memory_are_named_in_a_sentence(waste):
    assert detecteval.evaluate(waste[0], []).warnings[0]["message"].startswith("There are no rows in the predictions")


def test_messages_about_points_speak_of_no_box():
    truth = {"image": list(map(str, range(60))), "x": [0] * 60, "y": [0] * 60}
    models = {"old": truth | {"score": [0.9] * 60}, "new": truth | {"score": [0.1] * 60}}
    document = detecteval.compare(truth, models, iou_type="point", within=1, unit="object").to_dict()
    messages = {own["code"]: own["message"] for own in document["warnings"] + document["notes"]}
    assert {"threshold-moved", "object-unit"} <= messages.keys()
    assert not re.search(r"\bbox", " ".join(messages.values()))
