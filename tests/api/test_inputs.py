from pathlib import Path

import pytest
from writers import write

import detecteval

TRUTH = {"image": ["a"], "class": ["can"], "bbox": [[0, 0, 9, 9]]}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("truth.csv"), "image,class,x,y,w,h\na,can,0,0,9,9\n")
    write(Path("groups.csv"), "image,group\na,1\n")
    write(Path("rows.csv"), "label,score\n0,0.1\n1,0.9\n")
    write(Path("judged.csv"), "score,result\n0.9,TP\n")
    for name in "ab":
        write(Path(f"{name}.csv"), "image,class,x,y,w,h,score\na,can,0,0,9,9,0.9\n")


def inputs(result):
    return result.to_dict()["inputs"]


def test_paths_stay_as_they_were_named():
    result = detecteval.evaluate("./truth.csv", predictions="a*.csv", groups=Path("groups.csv"), only_classes="can")
    assert inputs(result) == {"truth": "./truth.csv", "predictions": "a*.csv", "groups": "groups.csv"}
    assert ".csv" not in result.signature
    assert inputs(detecteval.check("truth.csv")) == {"truth": "truth.csv", "predictions": None}
    assert inputs(detecteval.compare(TRUTH, iter([Path("a.csv"), "b.csv"])))["predictions"] == ["a.csv", "b.csv"]
    assert inputs(detecteval.classify("rows.csv")) == {"labels": "rows.csv", "scores": None}
    assert inputs(detecteval.ranked("judged.csv", objects=1)) == {"scores": "judged.csv", "correct": None}
    assert "Truth: <code>truth.csv</code>" in detecteval.check("truth.csv").report("r").read_text("utf-8")


def test_what_is_in_memory_has_no_name():
    found = TRUTH | {"score": [0.9]}
    assert "inputs" not in detecteval.evaluate(TRUTH, found).to_dict()
    assert inputs(detecteval.compare(TRUTH, {"a": "a.csv", "b": found}))["predictions"] == {"a": "a.csv", "b": None}
    assert "inputs" not in detecteval.classify(["0", "1"], [0.1, 0.9]).to_dict()
    assert inputs(detecteval.counts(tp=1, fp=1, fn=1, tn=1)) == {}


def test_a_warning_points_at_the_caller():
    with pytest.warns(detecteval.InputWarning) as caught:
        detecteval.counts(tp=3, fp=0, fn=1, tn=0)
    assert caught[0].filename == __file__
