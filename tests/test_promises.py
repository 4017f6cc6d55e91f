"""What a release offered still exists, and what it stored still opens. scripts/record_release.py made the records."""

import gzip
import json
import pickle

import pytest
import record_release
from record_release import RELEASES, SCREENING, WASTE, printed

RECORDS = sorted(RELEASES.iterdir())
each_release = pytest.mark.parametrize("release", RECORDS, ids=lambda folder: folder.name)


def stored_by(release):
    return pickle.loads(gzip.decompress((release / "pickles.gz").read_bytes()))


@each_release
@pytest.mark.parametrize(
    ("kind", "offered_now"),
    [
        ("python", record_release.python_names),
        ("flags", record_release.flags),
        ("json", record_release.json_keys),
        ("codes", record_release.documented_codes),
    ],
)
def test_nothing_that_was_offered_is_gone(release, kind, offered_now):
    offered = json.loads((release / "offered.json").read_text("utf-8"))[kind]
    assert offered
    assert set(offered) - set(offered_now()) == set()


@pytest.mark.parametrize(("release", "name"), [(folder, name) for folder in RECORDS for name in stored_by(folder)])
def test_a_stored_pickle_gives_the_answers_that_it_gave(release, name):
    stored = stored_by(release)[name]
    answers = record_release.answers(pickle.loads(stored["pickle"]))
    assert {key: answers.get(key) for key in stored["answers"]} == pytest.approx(stored["answers"])


@each_release
@pytest.mark.parametrize("name", ["boxes", "masks", "comparison", "two classes"])
def test_a_stored_result_prints_and_reports(release, name, tmp_path):
    result = pickle.loads(stored_by(release)[name]["pickle"])
    assert "AP" in str(result) or "AUC" in str(result)
    assert result.report(tmp_path / "report").stat().st_size > 10_000


@each_release
def test_a_stored_evaluator_merges_with_a_new_one(release):
    old = pickle.loads(stored_by(release)["evaluator of keypoints"]["pickle"])
    new = record_release.fed(iou_type="keypoints", sigmas=[0.1, 0.1])
    new.update(*record_release.batch(9))
    assert old.merge(new).compute().to_dict()["data"]["images"] == 5


@each_release
def test_stored_thresholds_are_applied(release):
    def applied(command_line, file):
        return json.loads(printed(f"{command_line} --json - --thresholds-from", release / file))

    def of_classes(document):
        return {name: record["one_vs_rest"]["threshold"] for name, record in document["classes"].items()}

    def stored(file):
        return json.loads((release / file).read_text("utf-8"))

    assert of_classes(applied(f"evaluate {WASTE}", "thresholds.json")) == stored("thresholds.json")
    assert of_classes(applied(f"evaluate {WASTE}", "evaluate.json")) == of_classes(stored("evaluate.json"))
    screening = applied(f"classify {SCREENING}", "classify.json")
    assert screening["summary"]["threshold"] == stored("classify.json")["summary"]["threshold"]
