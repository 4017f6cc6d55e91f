import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from writers import DataSet, coco_document

import detecteval

HOSTILE = ["=1+1", "</script><img src=x onerror=alert(1)>", "../$\\frac{%_", "고양이"]


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("hostile"), DataSet(0)
    truth = coco_document(data, False) | {"categories": [{"id": n, "name": name} for n, name in enumerate(HOSTILE, 1)]}
    inputs = truth, coco_document(data, True)["annotations"]
    return inputs, detecteval.evaluate(*inputs, images=data.write_images(folder / "images")).report(folder / "report")


def test_names_stay_text(hostile):
    folder = hostile[1].parent
    assert "<img src=x" not in hostile[1].read_text("utf-8")
    assert [row["class"] for row in read_csv(folder / "tables/classes.csv")] == ["'=1+1", *HOSTILE[1:]]
    assert r"../\$\textbackslash{}frac\{\%\_" in (folder / "tables/statistics.tex").read_text("utf-8")
    assert {path.parent.name for path in folder.parent.rglob("*.svg")} == {"figures"}
    assert "04-고양이-pr.svg" in os.listdir(folder / "figures")  # noqa: PTH208


def test_the_overview_can_be_read_without_the_script(hostile):
    page = hostile[1].read_text("utf-8")
    assert page.index("95% interval") < page.index("Weakest classes") < page.index("<h2>Methods")


def test_names_stay_text_in_every_view_and_address(hostile, open_page):
    page = open_page(hostile[1])
    for name in HOSTILE:
        page.go("overview")
        page.follow(page.find("#class-table").get_by_role("link", name=name))
        assert page.text("article h2") == name
        page.follow(page.find("a:has([data-key=box_tp])"))
        assert page.find("#filter-class option:checked").text_content() == name
        page.follow(page.find(".card").first)
        assert name in page.text(".mark-list")
        page.slide(30)
    assert json.loads(page.download("Download thresholds").read_text("utf-8")) == dict.fromkeys(HOSTILE, 0.3)


def test_the_title_is_the_users_own_and_stays_text(cli, open_page):
    cli("counts", "--tp", 1, "--fp", 2, "--fn", 3, "--tn", 4, "--report", "out", "--title", HOSTILE[1])
    page = open_page(Path("out/index.html"))
    assert (page.text("h1"), page.tab.title()) == (HOSTILE[1], HOSTILE[1])


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--title T", "--report DIR"),
        ("--report-images link", "--report DIR"),
        ("--report out --report-images link", "evaluate and compare"),
        ("--report out --report-images all", "embed, link, none"),
        ("--report out --figures none,png", "none alone"),
    ],
)
def test_options_of_the_report_are_refused_where_they_mean_nothing(cli, flags, named):
    run = cli("counts", "--tp", 1, "--fp", 2, "--fn", 3, "--tn", 4, *flags.split())
    assert run.status == 2
    assert named in " ".join(run.err.split())


def test_without_figures_the_other_files_stay(waste, tmp_path):
    result = detecteval.evaluate(*waste, bootstrap=20)

    def files(**options):
        folder = result.report(tmp_path, **options).parent
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}

    with_figures = files()
    assert files(figures="none") == {name for name in with_figures if not name.startswith("figures/")} != with_figures


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("compare waste/truth.json waste/checkpoints --bootstrap 50", "tables/models.csv"),
        (
            "classify imbalanced.csv --label ill --score logistic forest",
            "tables/thresholds-02-forest.csv tables/calibration.csv",
        ),
        ("ranked plastic.csv --objects 10 --figures png,pdf", "figures/01-plastic-pr.png figures/01-plastic-pr.pdf"),
        ("counts --tp 9 --fp 0 --fn 1 --tn 40", "tables/statistics.md tables/statistics.tex"),
        ("check waste/truth.json", "tables/classes.csv"),
    ],
)
def test_every_command_reports(cli, examples, command, files):
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    run = cli(*command.split(), "--report", "out", "--json", "-")
    assert run.json == json.loads(Path("out/result.json").read_text("utf-8")), run.err
    assert [name for name in ["index.html", *files.split()] if not Path("out", name).is_file()] == []


def test_a_report_replaces_only_an_earlier_report(tmp_path):
    first, second = (detecteval.ranked([0.9], [1], classes=[name], objects=1) for name in "ab")
    first.report(tmp_path / "out")
    (tmp_path / "out/notes.txt").write_text("mine")
    second.report(tmp_path / "out")
    assert [path.name for path in (tmp_path / "out/figures").glob("01-*")] == ["01-b-pr.svg"]
    assert (tmp_path / "out/notes.txt").read_text() == "mine"
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(detecteval.InputError, match="another folder"):
        first.report(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "out"]


def test_a_failed_report_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("detecteval.report.plots.render", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        detecteval.ranked([0.9], [1], objects=1).report(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_a_reports_thresholds_can_be_applied_again(tmp_path):
    chosen = detecteval.classify([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], at="sensitivity=1")
    stored = chosen.report(tmp_path / "out").with_name("thresholds.json")
    assert detecteval.classify([1, 0], [0.8, 0.2], thresholds_from=stored).thresholds == {"score": 0.7}


@pytest.mark.parametrize(("many", "resamples"), [(200_000, 1000), (100, 256)])
def test_a_report_has_the_intervals_of_a_run_with_its_resamples(many, resamples, waste, tmp_path, monkeypatch):
    monkeypatch.setattr("detecteval.analysis.detection_curves._MANY_PREDICTIONS", many)
    result = detecteval.evaluate(*waste, target="who-tb-2014")
    before = result.to_dict()
    stored = json.loads(result.report(tmp_path, figures="none").with_name("result.json").read_text("utf-8"))
    assert stored == detecteval.evaluate(*waste, target="who-tb-2014", bootstrap=resamples, errors=True).to_dict()
    assert result.to_dict() == before


def test_every_class_in_the_table_of_confidences_has_the_sliders_stops(tmp_path):
    """The jars' scores lie so close together that, alone, they would get other stops."""
    scores = [0.1, 0.3, 0.5, 0.7, 0.9, 0.801, 0.802, 0.803]
    truth = {"image_id": list(range(8)), "class": ["can"] * 5 + ["jar"] * 3, "bbox": [[0, 0, 9, 9]] * 8}
    detecteval.evaluate(truth, truth | {"score": scores}).report(tmp_path, figures="none")
    jars = [row for row in read_csv(tmp_path / "tables/confidence.csv") if row["class"] == "jar"]
    assert [float(row["threshold"]) for row in jars] == [stop / 100 for stop in range(101)]
    assert [int(row["box_tp"]) for row in jars] == [3] * 81 + [0] * 20
