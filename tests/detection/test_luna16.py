"""LUNA16's rules, on constructed scans and on its published files."""

import numpy as np
import pandas as pd
import pytest
from scenes import codes

import detecteval

RATES = [1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8]
AXES = ["coordX", "coordY", "coordZ"]


def study(seed, scans=12):
    """Nodules lie close and scores tie, so that marks find two nodules and the cap cuts through equal scores."""
    rng = np.random.default_rng(seed)

    def points(counts):
        scan = np.repeat([f"s{number}" for number in range(scans)], counts)
        return pd.DataFrame(rng.integers(-12, 12, (scan.size, 3)), columns=AXES).assign(seriesuid=scan)

    nodules = points(rng.integers(1, 5, scans)).assign(diameter_mm=lambda own: rng.integers(6, 22, len(own)))
    excluded = points(rng.integers(0, 3, scans)).assign(diameter_mm=lambda own: rng.choice([-1, 6], len(own)))
    marks = points(rng.choice([0, 3, 20, 100, 130], scans))
    return nodules, excluded, marks.assign(probability=rng.integers(1, 40, len(marks)) / 40)


def by_the_rules(nodules, excluded, marks):
    """The score of each nodule that is found, and of each false mark."""

    def hits(marks, finding):
        radius = 5 if finding.diameter_mm < 0 else finding.diameter_mm / 2
        return ((marks[AXES] - finding[AXES]) ** 2).sum(axis=1) < radius**2

    found, false = [], []
    for scan, own in marks.groupby("seriesuid"):
        kept = own if len(own) <= 100 else own[own.probability > sorted(own.probability)[-101]]
        is_spared = np.zeros(len(kept), bool)
        for _, nodule in nodules[nodules.seriesuid == scan].iterrows():
            is_spared |= hits(kept, nodule)
            found += sorted(kept.probability[hits(kept, nodule)])[-1:]
        for _, finding in excluded[excluded.seriesuid == scan].iterrows():
            is_spared |= hits(kept, finding)
        false += list(kept.probability[~is_spared])
    return np.array(found), np.array(false)


def official_cpm(nodules, excluded, marks):
    found, false = by_the_rules(nodules, excluded, marks)
    scores = [np.inf, *np.unique([*found, *false])[::-1]]
    rate = [(false >= score).sum() / nodules.seriesuid.nunique() for score in scores]
    return np.interp(RATES, rate, [(found >= score).sum() / len(nodules) for score in scores]).mean()


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("seed", range(6))
def test_the_rules(seed):
    nodules, excluded, marks = study(seed)
    result = detecteval.evaluate(nodules, marks, protocol="luna16", ignore=excluded, threshold=0).to_dict()
    found, false = by_the_rules(nodules, excluded, marks)
    assert (result["at_threshold"]["tp"], result["at_threshold"]["fp"]) == (found.size, false.size)
    assert result["summary"]["CPM"] == pytest.approx(official_cpm(nodules, excluded, marks))
    assert result["froc"]["mean"] == result["classes"]["object"]["CPM"] == result["summary"]["CPM"]
    assert result["data"]["predictions"] == len(marks)


def test_one_mark_finds_two_nodules_and_is_one_prediction():
    nodules = {"image": ["a", "a"], "x": [0, 4], "y": [0, 0], "diameter": [6, 6]}
    mark = {"image": ["a"], "x": [2], "y": [0], "score": [0.9]}
    document = detecteval.evaluate(nodules, mark, protocol="luna16").to_dict()
    assert (document["at_threshold"]["tp"], document["data"]["predictions"]) == (2, 1)
    assert detecteval.evaluate(nodules, mark, iou_type="point", within="radius").to_dict()["at_threshold"]["tp"] == 1


def test_a_note_asks_for_the_excluded_findings():
    nodules, excluded, marks = study(0)
    for regions in (None, excluded):
        result = detecteval.evaluate(nodules, marks, protocol="luna16", ignore=regions, threshold=0)
        assert ("nothing-excluded" in [note["code"] for note in result.to_dict()["notes"]]) == (regions is None)
        assert "cap-discards-calls" not in codes(result)


def test_a_mark_that_finds_two_nodules_scores_its_scan_once():
    nodules = {"image": ["a", "a", "c"], "x": [0, 4, 0], "y": [0, 0, 0], "diameter": [6, 6, 6]}
    marks = {"image": ["a", "b", "c"], "x": [2, 2, 2], "y": [0, 0, 0], "score": [0.9, 0.8, 0.7]}
    record = detecteval.evaluate(nodules, marks, protocol="luna16").to_dict()["classes"]["object"]["one_vs_rest"]
    assert [record[key] for key in ("tp", "fp", "fn", "auc")] == [2, 1, 0, 0.5]


def test_cpm_stays_the_official_one_under_other_rules_for_froc():
    nodules, excluded, marks = study(0)
    options = {"protocol": "luna16", "ignore": excluded, "bootstrap": 50}
    usual = detecteval.evaluate(nodules, marks, **options).to_dict()
    other = detecteval.evaluate(nodules, marks, froc_rates=[1, 3], froc_interpolation="step", **options).to_dict()
    assert other["summary"]["CPM"] == pytest.approx(official_cpm(nodules, excluded, marks))
    assert other["froc"]["mean"] != other["summary"]["CPM"]
    assert other["ci"]["CPM"] == usual["ci"]["CPM"] == usual["froc"]["ci"]["mean"]


def test_models_are_compared_on_cpm():
    nodules, excluded, marks = study(1, scans=30)
    models = {"whole": marks, "half": marks[::2]}
    comparison = detecteval.compare(nodules, models, protocol="luna16", ignore=excluded, metric="CPM", bootstrap=50)
    change = comparison.to_dict()["models"]["half"]["versus_baseline"]
    whole, half = (official_cpm(nodules, excluded, own) for own in models.values())
    assert change["difference"] == pytest.approx(half - whole)
    assert change["ci"][0] < half - whole < change["ci"][1]


def test_an_evaluator_follows_the_rules():
    nodules, excluded, marks = study(2)
    evaluator = detecteval.Evaluator(protocol="luna16", ignore=excluded)
    for scan, true in nodules.groupby("seriesuid"):
        own = marks[marks.seriesuid == scan]
        evaluator.update(
            [{"points": own[AXES].to_numpy(), "scores": own.probability.to_numpy(), "labels": [0] * len(own)}],
            [
                {
                    "points": true[AXES].to_numpy(),
                    "diameter": true.diameter_mm,
                    "labels": [0] * len(true),
                    "image_id": scan,
                }
            ],
        )
    document = evaluator.compute().to_dict()
    assert document["summary"]["CPM"] == pytest.approx(official_cpm(nodules, excluded, marks))
    assert document["data"]["predictions"] == len(marks)


def test_the_published_files(public_data):
    folder = public_data / "luna16"
    files = folder / "annotations.csv", folder / "marks.csv.gz"
    options = {"protocol": "luna16", "images": folder / "seriesuids.csv", "threshold": 0}
    document = detecteval.evaluate(*files, ignore=folder / "annotations_excluded.csv.gz", **options).to_dict()
    assert (document["at_threshold"]["tp"], document["at_threshold"]["fp"]) == (1136, 46078)
    assert document["summary"]["CPM"] == pytest.approx(0.841966, abs=1e-6)
    assert detecteval.evaluate(*files, **options).summary["CPM"] == pytest.approx(0.742231, abs=1e-6)


def test_outputs_speak_of_distance(cli):
    truth = {"image": ["a", "a"], "x": [0, 100], "y": [0, 0]}
    marks = {"image": ["a", "a"], "x": [3, 100], "y": [4, 12], "score": [0.9, 0.8]}
    result = detecteval.evaluate(truth, marks, iou_type="point", within=10, errors=True)
    assert result.outcomes["distance"][:2].tolist() == pytest.approx([5, 12])
    assert result.outcomes["error"][1] == "localization"
    assert "at a distance of 12.00" in result.label_suspects["reason"][0]
    assert "degenerate" not in set(result.label_suspects["kind"])
    pd.DataFrame(truth).to_csv("t.csv", index=False)
    pd.DataFrame(marks).to_csv("p.csv", index=False)
    text = cli("evaluate", "t.csv", "p.csv", "--iou-type", "point", "--within", 10, "--errors").out
    assert "distance 10 or less" in text
    assert "iou" not in text.lower()
    assert "box" not in text.lower()


def test_tables_say_where_along_z():
    truth = pd.DataFrame({"image": "a", "x": [0, 20, 40], "y": 0, "z": -7, "w": 9, "h": 9, "d": 5})
    found = pd.concat([truth[:1].assign(z=200, d=10, score=0.9), truth.assign(score=0.8)])
    result = detecteval.evaluate(truth, found, iou_type="box3d")
    assert result.outcomes[["z", "d"]].to_numpy().tolist() == [[200, 10]] + [[-7, 5]] * 6
    assert result.label_suspects.set_index("kind")["z"]["missing"] == 200


def test_marks_in_another_unit_are_named():
    nodules, _, _ = study(3, scans=30)
    in_voxels = nodules.assign(**{axis: nodules[axis] * 1.4 + 256 for axis in AXES}, probability=0.9)
    assert "nothing-overlaps" in codes(detecteval.evaluate(nodules, in_voxels, protocol="luna16"))


def test_a_distance_is_not_taken_between_fractions():
    box = {"image": ["a"], "cxn": [0.5], "cyn": [0.5], "wn": [0.1], "hn": [0.1]}
    with pytest.raises(detecteval.InputError, match="needs pixels"):
        detecteval.evaluate(box, box | {"score": [1]}, iou_type="point", within=30)
