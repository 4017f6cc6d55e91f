"""Finding one's way in the page: addresses, Back, the keyboard, phones and print."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT

import detecteval

WASTE = ROOT / "detecteval" / "examples" / "waste"
DEMO = WASTE / "truth.json", WASTE / "checkpoints/epoch30.json"
PRINTED_WIDTH = 688  # A4 within the margins


@pytest.fixture(scope="module")
def result():
    return detecteval.evaluate(*DEMO, slices=WASTE / "sites.csv", strata=["area:1024,9216"], bootstrap=20)


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    return result.report(tmp_path_factory.mktemp("report"), figures="none")


def class_names(page):
    return page.find("#class-table tbody tr:visible th").all_text_contents()


def test_an_address_opens_the_same_view_and_back_retraces_the_way(report, open_page):
    page = open_page(report)
    page.follow(page.find("#class-table").get_by_role("link", name="glass"))
    page.slide(30)
    page.follow(page.find("a:has([data-key=box_fn])"))
    of_all_sites = page.picked()
    page.choose("slice.site", "south")
    assert 0 < page.picked() < of_all_sites

    other = open_page(report, page.tab.url.partition("#")[2])
    assert other.text("main") == page.text("main")
    page.back()
    assert page.picked() == of_all_sites
    page.back()
    assert (page.text("article h2"), page.numbers(".slider")) == ("glass", {"threshold": "0.3"})
    page.back()
    assert page.numbers(".slider") == {"threshold": "each its own"}
    page.follow(page.find("#reset"))
    assert page.numbers(".slider") == {"threshold": "0.5"}


def test_slices_and_strata_filter_as_python_counts_them(result, report, open_page):
    document = result.to_dict()
    page = open_page(report)
    for site, part in document["slices"]["site"].items():
        page.go("images", {"show": "false", "slice.site": site})
        assert page.picked() == part["at_threshold"]["fp"]
    for size, stratum in document["strata"]["area"].items():
        page.go("images", {"show": "found", "stratum.area": size})
        assert page.picked() == stratum["found"]


@pytest.mark.parametrize("address", ["nowhere", "constructor", "class?name=none", "images?show=x&page=99&t=y", "image"])
def test_an_address_that_means_nothing_still_shows_something(address, report, open_page):
    assert open_page(report, address).text("main").strip()


def test_sorting_and_searching_leave_links_and_print_whole(result, report, open_page):
    page = open_page(report)
    by_ap = result.per_class.AP.sort_values().index.tolist()
    for expected in (by_ap, by_ap[::-1]):
        page.find("#class-table button").get_by_text("AP", exact=True).click()
        assert class_names(page) == expected
    page.find("#search").fill("PAP")
    assert (class_names(page), page.text("#search-result")) == (["paper"], "1 of 4 match.")

    page.follow(page.find(".weakest").get_by_role("link", name="glass"))
    assert page.text("article h2") == "glass"
    page.back()
    assert class_names(page) == ["paper"]
    page.tab.emulate_media(media="print")
    assert class_names(page) == by_ap[::-1]


def test_the_keyboard_reaches_the_slider_the_images_and_the_zoom(report, open_page):
    page = open_page(report, "images")
    keyboard = page.tab.keyboard

    def tab_to(selector):
        for _ in range(40):
            keyboard.press("Tab")
            if page.find(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    def press(key):
        keyboard.press(key)
        page.wait_until_shown()

    tab_to("#filter-class")
    for name in ("plastic", "glass"):  # so the menu has kept the focus
        press("ArrowDown")
        assert f"class={name}" in page.tab.url
    tab_to(".slider input")
    press("ArrowRight")
    assert page.numbers(".slider") == {"threshold": "0.51"}
    tab_to(".card")
    press("Enter")
    tab_to(".viewer svg")

    def frame():
        return [float(number) for number in page.find(".viewer svg").get_attribute("viewBox").split()]

    whole = frame()
    press("+")
    closer = frame()
    assert closer[2] == pytest.approx(whole[2] / 1.5)
    press("ArrowRight")
    assert frame()[0] > closer[0]
    press("0")
    assert frame() == whole


def test_the_wheel_zooms_about_the_pointer_and_a_click_picks_a_box(report, open_page):
    page = open_page(report, "images")
    page.follow(page.find(".card").first)
    page.find(".mark-list button").first.click()
    page.tab.get_by_role("button", name="Whole").click()
    ring = page.find(".chosen").bounding_box()
    centre = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    page.tab.mouse.move(*centre)
    page.tab.mouse.wheel(0, -100)
    page.tab.wait_for_selector(".zoomed")
    larger = page.find(".chosen").bounding_box()
    assert larger["width"] > ring["width"]
    assert larger["x"] + larger["width"] / 2 == pytest.approx(centre[0], abs=2)

    page.find(".mark-list button").first.click()
    assert page.find(".mark-list [aria-pressed=true]").count() == 0
    page.tab.mouse.click(*centre)
    assert page.find(".mark-list [aria-pressed=true]").count() == 1


@pytest.mark.parametrize(
    "command",
    [
        "evaluate waste/truth.json waste/checkpoints/epoch30.json --slices waste/sites.csv --bootstrap 20",
        "evaluate waste/truth.json waste/checkpoints/epoch30.json --unscored --bootstrap 20",
        "evaluate waste/truth.json waste/checkpoints/epoch30.json --unit object --bootstrap 20",
        "evaluate waste/truth.json none.json --bootstrap 20",
        "compare waste/truth.json waste/checkpoints/epoch2.json many --bootstrap 20",
        "compare waste/truth.json waste/checkpoints --unscored --bootstrap 20",
        "classify imbalanced.csv --label ill --score logistic forest",
        "classify tuberculosis.csv --label tb --score score --target who-tb-2014",
        "ranked plastic.csv --objects 10",
        "counts --tp 9 --fp 0 --fn 1 --tn 40",
        "check waste/truth.json",
        "demo",
    ],
)
def test_every_view_of_every_command_fits_a_phone_and_a_sheet(command, cli, examples, open_page):
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    Path("none.json").write_text(json.dumps([]))
    copies = [shutil.copy(DEMO[1], f"a-rather-long-name-of-a-checkpoint-{number}.json") for number in range(30)]
    words = [part for word in command.split() for part in (copies if word == "many" else [word])]
    run = cli(*words, "--report", "out", "--figures", "none")
    assert run.status in (0, 1), run.err
    page = open_page(Path("out/index.html"), width=390)
    addresses = page.find("#tabs a").evaluate_all("all => all.map(a => a.hash.slice(1))") or ["overview"]

    for media, width in (("screen", 390), ("print", PRINTED_WIDTH)):
        page.tab.emulate_media(media=media)
        page.tab.set_viewport_size({"width": width, "height": 800})
        for address in [*addresses, "classes"]:
            page.go(address)
            assert page.overflow() == 0, (media, address)
            if page.find("a.card").count():
                page.follow(page.find("a.card").first)
                assert page.overflow() == 0, (media, address)


@pytest.mark.parametrize("data", ["demo", "bccd", "coco100"])
def test_marks_on_labels_outlast_the_page_and_are_exported_with_ids(data, open_page, tmp_path):
    public = ROOT.parent / "shared" / "data"
    inputs = {
        "demo": DEMO,
        "bccd": (public / "bccd/data.yaml", public / "bccd/runs/epoch24"),
        "coco100": (public / "coco100/truth.json", public / "coco100/boxes.json"),
    }[data]
    if not inputs[0].exists():
        pytest.skip("the public data is not beside the checkout")
    result = detecteval.evaluate(*inputs, bootstrap=20)
    suspects = result.label_suspects.reset_index(drop=True)
    page = open_page(result.report(tmp_path, figures="none"), "labels")
    assert page.picked() == len(suspects)
    assert page.find(".suspect > p:not(.caption)").all_text_contents() == suspects.reason[:12].tolist()

    with_id = suspects[suspects.object_id.notna()]
    kind = with_id.kind.value_counts().idxmax()
    page.choose("kind", kind)
    assert page.picked() == (suspects.kind == kind).sum()
    for place, mark in [(0, "Wrong label"), (1, "Wrong label"), (1, "Wrong model"), *[(2, "Wrong label")] * 2]:
        page.find(".suspect").nth(place).get_by_role("button", name=mark).click()
    page.tab.reload()
    page.wait_until_shown()
    page.choose("mark", "Wrong model")
    assert page.picked() == 1

    marks = pd.read_csv(page.download("Export 2 marks"))
    expected = suspects[suspects.kind == kind][:2]
    assert marks.mark.tolist() == ["wrong label", "wrong model"]
    for column in ("object_id", "image", "class", "reason"):
        assert marks[column].tolist() == expected[column].tolist()
    page.follow(page.find(".suspect a"))
    assert page.text("main h2").strip() == expected.image.iloc[1]
    assert page.text(".mark-list [aria-pressed=true] b") == expected["class"].iloc[1]


def test_the_rows_of_the_tables_of_errors_lead_to_just_so_many(report, open_page):
    page = open_page(report)
    checked = 0
    for view, title, column in [
        ("overview", "Where AP is lost", 2),
        ("overview", "Why objects are missed", 1),
        ("class", "Why objects of glass are missed", 1),
    ]:
        page.go(view)
        rows = page.find("table").filter(has_text=title).locator("tbody tr")
        found = rows.evaluate_all(
            "(all, n) => all.map(r => [r.querySelector('a').hash, r.cells[n].textContent])", column
        )
        for address, count in found:
            page.tab.evaluate("address => { location.hash = address }", address)
            page.wait_until_shown()
            assert page.picked() == int(count), address
            checked += 1
    assert checked >= 11


def test_marking_a_page_of_unmarked_labels_skips_none(report, open_page):
    page = open_page(report, "labels?mark=none")
    for button in page.tab.get_by_role("button", name="Wrong model").all():
        button.click()
    page.follow(page.tab.get_by_role("link", name="Next"))
    assert page.find(".suspect h3").first.text_content().startswith("13. ")


def test_a_link_in_another_tab_keeps_the_threshold(report, open_page):
    page = open_page(report)
    page.slide(90)
    link = page.find("a:has([data-key=box_fn])")
    link.focus()
    assert open_page(report, link.get_attribute("href")[1:]).picked() == int(link.text_content())


def test_an_object_that_is_seen_only_as_another_class_is_shown_with_that_box(report, open_page):
    page = open_page(report, "images?show=never-classification&class=glass")
    page.follow(page.find(".card").first)
    assert "right place, wrong class" in page.find(".mark-list .uncalled").first.text_content()


def test_images_of_one_name_each_have_their_own_address(open_page, tmp_path):
    images = [
        {"id": number, "file_name": name} for number, name in enumerate(["a.jpg", "a.jpg", "a.jpg (2)", "aa.jpg"])
    ]
    objects = [
        {"image_id": number, "category_id": 1, "bbox": [0, 0, 9, 9]} for number in range(4) for _ in range(4 - number)
    ]
    truth = {"images": images, "categories": [{"id": 1}], "annotations": objects}
    result = detecteval.evaluate(truth, [objects[0] | {"score": 0.1}])
    page = open_page(result.report(tmp_path, figures="none"))
    page.follow(page.find("table").filter(has_text="Worst images").get_by_role("link").first)
    missed = [page.find(".mark-list .missed").count()]
    while page.find("#next").count():
        page.follow(page.find("#next"))
        missed.append(page.find(".mark-list .missed").count())
    assert missed == [4, 3, 2, 1]


def test_a_model_that_came_in_shards_is_listed_but_not_drawn(open_page, tmp_path):
    predictions = json.loads(DEMO[1].read_text())
    shards = [tmp_path / f"part{part}.json" for part in range(2)]
    for part, shard in enumerate(shards):
        shard.write_text(json.dumps([row for row in predictions if row["image_id"] % 2 == part]))
    comparison = detecteval.compare(
        DEMO[0], {"whole": WASTE / "checkpoints/epoch10.json", "parts": shards}, bootstrap=20
    )
    page = open_page(comparison.report(tmp_path / "out", figures="none"), "changes?show=gained")
    assert page.picked() == (comparison.changes.change == "gained").sum()
    page.follow(page.find(".card").first)
    sharded = page.find(".side").last
    assert sharded.locator(".mark-list .hit").count() > 0 == sharded.locator("svg .prediction").count()
    assert "not kept" in sharded.locator(".notice").text_content()
