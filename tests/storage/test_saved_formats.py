"""Files of every saved format still open. scripts/record_saved.py made them, from constructed data."""

import pickle

import pytest
import record_release
from conftest import ROOT
from scenes import summary_as_stats

import detecteval
from detecteval.storage.archive import FORMAT


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request):
    return ROOT / "fixtures" / "saved" / f"format-{request.param}"


def test_boxes_open_and_serve_as_predictions(folder, waste, answers):
    truth, _ = waste
    saved = folder / "boxes.detecteval"
    for result in (detecteval.load(saved), detecteval.evaluate(truth, saved)):
        assert summary_as_stats(result.summary) == pytest.approx(answers["waste"]["epoch30"])
        assert len(result.outcomes) == 470 + 280


def test_a_comparison_opens(folder, answers):
    comparison = detecteval.load(folder / "comparison.detecteval")
    difference = answers["waste"]["epoch30"][0] - answers["waste"]["epoch10"][0]
    assert comparison.per_model.loc["epoch30", "difference"] == pytest.approx(difference)
    assert set(comparison.changes["change"]) == {"gained", "lost"}


def test_a_classifier_opens(folder, answers):
    row = detecteval.load(folder / "screening.detecteval").threshold_table("score").query("threshold >= 0.226").iloc[-1]
    assert [row[cell] for cell in ("tp", "fp", "fn")] == [answers["tuberculosis"][cell] for cell in ("tp", "fp", "fn")]


@pytest.mark.parametrize("name", ["boxes", "comparison", "points", "masks", "screening"])
def test_each_makes_its_report(folder, name, tmp_path):
    page = detecteval.load(folder / f"{name}.detecteval").report(tmp_path, figures="none")
    assert page.stat().st_size > 10_000


def test_an_evaluator_goes_on(folder):
    evaluator = pickle.loads((folder / "evaluator.pickle").read_bytes())
    evaluator.update(*record_release.batch(4))
    record = evaluator.compute().to_dict()["at_threshold"]
    assert (record["tp"], record["fp"], record["fn"]) == (5, 5, 5)
