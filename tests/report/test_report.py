import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from writers import DataSet, coco_document

import detecteval
from detecteval.report.blocks import figure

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


def test_the_page_has_intervals_and_thumbnails(hostile):
    page = hostile[1].read_text("utf-8")
    assert (
        page.index("95% interval")
        < page.index("Weakest classes")
        < page.index("data:image/jpeg")
        < page.index("<h2>Methods")
    )


def test_the_page_in_a_browser(hostile):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    inputs, path = hostile
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        trouble, requests = [], []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())

        def names():
            return page.locator("#class-table tbody tr:visible td:first-child").all_text_contents()

        by_ap = detecteval.evaluate(*inputs).per_class.AP.sort_values().index.tolist()
        for expected in (by_ap, by_ap[::-1]):
            page.locator("#class-table button").get_by_text("AP", exact=True).click()
            assert names() == expected
        page.fill("#search", "고양")
        assert (names(), page.locator("section:visible").count()) == (["고양이"], 1)

        for stop in (0, 30, 57, 100):
            page.locator("section:visible input").fill(str(stop))
            shown = page.locator("section:visible [data-key]").evaluate_all(
                "cells => cells.map(c => [c.dataset.key, c.textContent])"
            )
            record = detecteval.evaluate(*inputs, threshold=stop / 100).to_dict()["classes"]["고양이"]
            expected = record["one_vs_rest"] | {f"box_{key}": value for key, value in record["at_threshold"].items()}
            infinite = [key for key, reason in expected["undefined"].items() if reason == "infinite"]
            texts = {key: "infinite" if key in infinite else figure(expected[key]) for key, _ in shown}
            assert dict(shown) == texts | {"threshold": repr(stop / 100)}
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert trouble == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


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
