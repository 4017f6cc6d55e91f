"""What the page counts at a threshold is what Python counts when it is run at that threshold."""

import json

import numpy as np
import pytest
from conftest import ROOT
from scenes import random_scene, tiny_scene

import detecteval
from detecteval.report.blocks import figure

PUBLIC = ROOT.parent / "shared" / "data"
WASTE = ROOT / "detecteval" / "examples" / "waste"
DEMO = WASTE / "truth.json", WASTE / "checkpoints/epoch30.json"
COCO = PUBLIC / "coco100/truth.json"
# By name: the inputs, the options, and a class to look at.
DATA = {
    "demo": (DEMO, {}, "glass"),
    "groups": (DEMO, {"groups": WASTE / "batches.csv", "unit": "group", "localized": True}, "paper"),
    "bccd": ((PUBLIC / "bccd/data.yaml", PUBLIC / "bccd/runs/epoch24"), {}, "Platelets"),
    "coco100": ((COCO, PUBLIC / "coco100/boxes-with-false-alarms.json"), {}, "person"),
    "masks": ((COCO, PUBLIC / "coco100/masks.json"), {"iou_type": "segm"}, "chair"),
    "lvis100": ((PUBLIC / "lvis100/truth.json", PUBLIC / "lvis100/boxes.json"), {"protocol": "lvis"}, None),
}
STOPS = (0, 7, 50, 83, 100)
KINDS = ("classification", "localization", "both", "duplicate", "background")


@pytest.fixture(scope="module", params=DATA)
def case(request, tmp_path_factory):
    """The page, the results at each stop, and a class."""
    inputs, options, name = DATA[request.param]
    if not inputs[0].exists():
        pytest.skip("the public data is not beside the checkout")
    result = detecteval.evaluate(*inputs, bootstrap=20, **options)
    at_stops = {stop: detecteval.evaluate(*inputs, threshold=stop / 100, **options) for stop in STOPS}
    name = name or result.per_class.objects.idxmax()
    return result.report(tmp_path_factory.mktemp("report"), figures="none"), at_stops, name


def box_numbers(result, name=None):
    document = result.to_dict()
    record = (document if name is None else document["classes"][name])["at_threshold"]
    called = result.outcomes.query("kind == 'prediction' and at_threshold")
    errors = (called if name is None else called[called["class"] == name]).error
    numbers = {f"box_{key}": record[key] for key in ("tp", "fp", "fn", "precision", "recall", "f1")}
    numbers |= {"under": record["under_threshold"], "never": record["never_found"]}
    numbers |= {kind: int((errors == kind).sum()) for kind in KINDS}
    for place in ("image", "group") if "groups" in document["data"] else ("image",):
        numbers[f"false_alarms_per_{place}"] = record["false_alarms"][f"per_{place}"]
    return {key: figure(value) for key, value in numbers.items()}


def unit_numbers(record, keys):
    return {key: "infinite" if record["undefined"].get(key) == "infinite" else figure(record[key]) for key in keys}


def marker_of(page, title):
    marker = page.find(".chart").filter(has_text=title).locator(".marker")
    return [float(marker.get_attribute(f"data-{axis}")) for axis in "xy"]


def assert_links_lead_to_their_counts(page, within):
    links = page.find(f"{within} a").evaluate_all("all => all.map(a => [a.hash, a.textContent])")
    for address, count in links:
        page.tab.evaluate("address => { location.hash = address }", address)
        page.wait_until_shown()
        assert f"{page.picked():,}" == count, address
    return len(links)


def test_the_overview_follows_the_slider(case, open_page):
    path, results, _ = case
    page = open_page(path)
    for stop, result in results.items():
        page.slide(stop)
        assert page.numbers(".panel.boxes") == box_numbers(result)
        matrix = result.confusion
        rows = page.find("#confusion tbody tr").evaluate_all(
            "all => all.map(r => [...r.cells].map(c => c.textContent))"
        )
        if page.find("#confusion.matrix").count():
            counts = [[int((cell or "0").replace(",", "")) for cell in row[1:]] for row in rows]
            assert counts == matrix.to_numpy().tolist()
        else:
            between = matrix.to_numpy()[:-1, :-1] * (1 - np.eye(len(matrix) - 1, dtype=int))
            largest = np.sort(between[between > 0])[::-1][:10].tolist()
            assert (
                [int(count) for *_, count in rows] == [matrix.loc[true, called] for true, called, _ in rows] == largest
            )


def test_a_class_follows_the_slider(case, open_page):
    path, results, name = case
    page = open_page(path)
    page.go("class", {"name": name})
    for stop, result in results.items():
        page.slide(stop)
        record = result.to_dict()["classes"][name]
        boxes, units = record["at_threshold"], record["one_vs_rest"]
        assert page.numbers(".panel.boxes") == box_numbers(result, name)
        shown = page.numbers(".panel.units")
        assert len(shown) == 12
        assert shown == unit_numbers(units, shown)
        if boxes["precision"] is not None:
            assert marker_of(page, "PR at") == [boxes["recall"], boxes["precision"]]
        if units["negatives"]:
            assert marker_of(page, "ROC curve") == pytest.approx([units["fpr"], units["sensitivity"]], abs=1e-3)


def test_every_count_leads_to_just_so_many(case, open_page):
    path, _, name = case
    page = open_page(path)
    page.slide(7)
    assert assert_links_lead_to_their_counts(page, ".panel") >= 5
    page.go("class", {"name": name})
    assert assert_links_lead_to_their_counts(page, ".panel") >= 2


def test_the_images_follow_the_slider(case, open_page):
    path, results, _ = case
    page = open_page(path, "images")
    for stop, result in results.items():
        page.slide(stop)
        worst = result.worst_images.reset_index().set_index("image")
        errors = worst.missed + worst.false_alarms
        assert page.text("#picked") == f"{errors.sum():,} errors in {len(errors):,} images"
        cards = page.find(".card .name").evaluate_all("all => all.map(e => [...e.children].map(c => c.textContent))")
        assert [int(count) for _, count in cards] == [errors[image] for image, _ in cards] == errors[:24].tolist()

    image = cards[0][0]
    page.follow(page.find(".card").first)
    for stop, result in results.items():
        page.slide(stop)
        own = result.outcomes[result.outcomes.image == image]
        assert page.find(".mark-list .missed").count() == own.miss.notna().sum()
        assert page.find(".mark-list .found").count() == len(own.query("outcome == 'found' and at_threshold"))
        if stop:  # the list of a crowded image is cut
            assert page.find(".mark-list .false").count() == len(own.query("outcome == 'false alarm' and at_threshold"))


def rescored(change):
    predictions = json.loads(DEMO[1].read_text())
    return DEMO[0], [row | {"score": change(row["score"])} for row in predictions]


@pytest.mark.parametrize(
    "change",
    [lambda s: s * 1e-9, lambda s: 20 * s - 10, lambda s: 1 - (1 - s) * 1e-6, lambda s: 100 * s],
    ids=["tiny", "logits", "near 1", "percent"],
)
def test_any_scale_of_scores_can_be_explored_and_its_thresholds_applied(change, open_page, tmp_path):
    inputs = rescored(change)
    page = open_page(detecteval.evaluate(*inputs, bootstrap=20).report(tmp_path, figures="none"))
    last = int(page.find(".slider input").get_attribute("max"))
    found = []
    for stop in range(0, last, last // 8):
        page.slide(stop)
        found.append(int(page.numbers(".panel.boxes")["box_tp"]))
    assert len(set(found)) >= 8

    page.slide(last // 3)
    page.go("class", {"name": "glass"})
    page.slide(last // 5)
    chosen = float(page.numbers(".slider")["threshold"])
    page.back()
    again = detecteval.evaluate(*inputs, thresholds_from=page.download("Download thresholds"))
    assert again.thresholds["glass"] == chosen != again.thresholds["paper"]
    assert page.numbers(".panel.boxes") == box_numbers(again)


@pytest.mark.parametrize("options", [{"at": "f1"}, {"thresholds_from": {"glass": None, "paper": 0.123456}}])
def test_the_page_opens_at_each_class_s_own_threshold(options, open_page, tmp_path):
    result = detecteval.evaluate(*DEMO, bootstrap=20, **options)
    page = open_page(result.report(tmp_path, figures="none"))
    assert page.numbers(".panel.boxes") == box_numbers(result)
    assert json.loads(page.download("Download thresholds").read_text()) == result.thresholds
    assert assert_links_lead_to_their_counts(page, ".panel") >= 5


def test_a_classifier_s_columns_each_have_their_own_scale(open_page, tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.random(300) < 0.3
    logits = rng.normal(2.0 * labels - 1)
    scores = {"logits": logits, "shares": 1 / (1 + np.exp(-logits))}
    page = open_page(detecteval.classify(labels, scores).report(tmp_path, figures="none"))
    for name, column in scores.items():
        page.go("class", {"name": name})
        for stop in (0, 20, 60):
            page.slide(stop)
            called = column >= float(page.numbers(".slider")["threshold"])
            shown = page.numbers(".panel.units")
            assert (int(shown["tp"]), int(shown["fp"])) == ((called & labels).sum(), (called & ~labels).sum())


def test_counts_stay_exact_where_predictions_are_left_out(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr("detecteval.report.page.sample.MOST_PREDICTIONS", 20)
    page = open_page(detecteval.evaluate(*DEMO, bootstrap=20).report(tmp_path, figures="none"))
    assert "The pictures lack most false alarms that score" in page.text("main")
    page.slide(1)
    result = detecteval.evaluate(*DEMO, threshold=0.01)
    assert page.numbers(".panel.boxes") == box_numbers(result)
    assert page.find("#confusion tbody tr:last-child a").all_text_contents() == list(
        map(str, result.confusion.iloc[-1, :-1])
    )
    page.go("images", {"show": "false"})
    assert page.picked() < result.to_dict()["at_threshold"]["fp"]
    assert "did not fit" in page.text("main .note")
    page.slide(90)
    assert page.picked() == detecteval.evaluate(*DEMO, threshold=0.9).to_dict()["at_threshold"]["fp"]
    assert page.find("main .note").count() == 0


def test_of_too_many_objects_the_worst_images_are_kept(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr("detecteval.report.page.sample.MOST_OBJECTS", 30)
    result = detecteval.evaluate(*DEMO, bootstrap=20)
    page = open_page(result.report(tmp_path, figures="none"))
    assert "of 120 images fit" in page.text("main")
    assert page.numbers(".panel.boxes") == box_numbers(result)
    page.go("images")
    assert page.find(".card .name span").first.text_content() == result.worst_images.reset_index().image[0]


@pytest.mark.parametrize("protocol", ["coco", "voc12"])
def test_crowds_ties_and_empty_classes(protocol, open_page, tmp_path):
    inputs = random_scene(3)
    page = open_page(detecteval.evaluate(*inputs, protocol=protocol, bootstrap=20).report(tmp_path, figures="none"))
    result = detecteval.evaluate(*inputs, protocol=protocol)
    assert page.numbers(".panel.boxes") == box_numbers(result)
    assert assert_links_lead_to_their_counts(page, ".panel") >= 5


@pytest.mark.parametrize(("data", "baseline"), [("demo", "epoch10"), ("bccd", "epoch12")])
def test_the_changes_are_those_of_the_comparison(data, baseline, open_page, tmp_path):
    (truth, newest), *_ = DATA[data]
    if not truth.exists():
        pytest.skip("the public data is not beside the checkout")
    comparison = detecteval.compare(truth, newest.parent, baseline=baseline, bootstrap=20)
    page = open_page(comparison.report(tmp_path, figures="none"), "changes")
    assert page.find("#filter-model option:checked").text_content() == comparison.best
    changes = comparison.changes
    for (model, change), rows in changes.groupby(["model", "change"]):
        page.go("changes", {"model": model, "show": change})
        assert page.picked() == len(rows)
        page.choose("class", rows["class"].iloc[0])
        assert page.picked() == (rows["class"] == rows["class"].iloc[0]).sum()
        page.follow(page.find(".card").first)
        own = changes[(changes.model == model) & (changes.image == page.text("main h2").strip())]
        before, after = (side.locator(".mark-list .found").count() for side in page.find(".side").all())
        assert after - before == (own.change == "gained").sum() - (own.change == "lost").sum()


@pytest.mark.parametrize(("next_score", "shown"), [(0.3, "0.499844"), (0.4998441, "0.4998443")])
def test_the_slider_shows_six_digits_unless_they_would_call_another_box(next_score, shown, open_page, tmp_path):
    box, far = (0, 0, 9, 9), (50, 50, 9, 9)
    scene = tiny_scene([(0, "a", box)], [(0, "a", box, 0.49984433229507175), (0, "a", far, next_score)])
    result = detecteval.evaluate(*scene, at="f1", bootstrap=20)
    page = open_page(result.report(tmp_path, figures="none"))
    assert page.numbers(".slider")["threshold"] == shown
    assert page.numbers(".panel.boxes") == box_numbers(detecteval.evaluate(*scene, threshold=float(shown)))
    assert json.loads(page.download("Download thresholds").read_text()) == {"a": 0.49984433229507175}
    page.go("class", {"name": "a"})
    assert page.numbers(".slider")["threshold"] == shown
