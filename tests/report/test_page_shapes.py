"""Oriented boxes, solid boxes and points in the page and in `plot_image`. The scenes are constructed."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import detecteval

DIAMOND = [50, 10, 90, 50, 50, 90, 10, 50]
SMALL_DIAMOND = [50, 14, 86, 50, 50, 86, 14, 50]  # 0.81 of the other's area
SLIVER = [110, 10, 112, 10, 190, 90, 188, 90]


def oriented(*shapes):
    records = [{"image_id": 1, "category_id": 1, "obb": shape, "score": 0.9} for shape in shapes]
    image = {"id": 1, "width": 200, "height": 100}
    return {"images": [image], "categories": [{"id": 1, "name": "ship"}], "annotations": records}


def predicted(*shapes):
    return oriented(*shapes)["annotations"]


def table(header, *rows):
    columns = dict(zip(header.split(), map(list, zip(*rows, strict=True)), strict=True))
    return {"image": ["a"] * len(rows), "class": ["spot"] * len(rows), **columns}


@pytest.fixture
def ships():
    return detecteval.evaluate(oriented(DIAMOND), predicted(SMALL_DIAMOND, SLIVER), iou_type="obb")


@pytest.fixture
def nodules():
    """A hit 5 away, a false alarm straight above a missed object, and a mark in a region to ignore."""
    truth = table("x y z radius", (-100, -200, -50, 10), (-20, -150, -50, 4))
    marks = table("x y z score", (-97, -196, -50, 0.9), (-20, -150, 150, 0.8), (40, -120, 0, 0.7))
    regions = table("x y z radius", (41, -120, 0, 6))
    return detecteval.evaluate(truth, marks, iou_type="point", within="radius", ignore=regions, threshold=0.5)


@pytest.fixture
def solids():
    header = "xmin ymin zmin xmax ymax zmax"
    truth = table(header, (-30, -30, 0, -10, -10, 10))
    found = table(f"{header} score", (-30, -30, 200, -10, -10, 210, 0.9))
    return detecteval.evaluate(truth, found, iou_type="box3d", threshold=0.5)


@pytest.fixture
def shown(tmp_path, open_page):
    return lambda result, *view: open_page(result.report(tmp_path / "report", figures="none"), *view)


def numbers_in(page, selector):
    return [float(number) for number in re.findall(r"-?[\d.]+", page.find(selector).first.get_attribute("d"))]


def details(page):
    return page.find(".mark-list small").all_text_contents()


def on_screen(page, selector):
    """The centre, width and height of a path's line, in pixels."""
    measure = """path => {
        const box = path.getBBox(), matrix = path.getScreenCTM();
        const centre = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2).matrixTransform(matrix);
        return [centre.x, centre.y, box.width * matrix.a, box.height * matrix.d];
    }"""
    return np.array(page.find(f".viewer {selector}.ink").evaluate(measure))


def is_in_view(page, selector):
    x, y, width, height = on_screen(page, selector)
    view = page.find(".viewer svg").bounding_box()
    across = view["x"] < x - width / 2 and x + width / 2 < view["x"] + view["width"]
    return across and view["y"] < y - height / 2 and y + height / 2 < view["y"] + view["height"]


def chosen(page):
    return page.find(".mark-list [aria-pressed=true] small").all_text_contents()


def drawn_by(ax):
    """The places that the lines of a plot pass through."""
    places = np.concatenate([line.get_xydata() for line in ax.lines])
    return places[~np.isnan(places[:, 0])]


@pytest.mark.parametrize("address", ["images?show=all", "image?name=1&show=all"])
def test_oriented_boxes_are_their_quadrilaterals(ships, shown, address):
    page = shown(ships, address)
    for look, corners in {"found": DIAMOND, "hit": SMALL_DIAMOND, "false": SLIVER}.items():
        assert numbers_in(page, f".picture .{look}.box.ink") == corners


def test_the_review_of_labels_draws_quadrilaterals(shown):
    truth = oriented(DIAMOND, DIAMOND)
    page = shown(detecteval.evaluate(truth, predicted(DIAMOND), iou_type="obb"), "labels")
    assert numbers_in(page, ".suspect .object.box.ink") == DIAMOND


def test_a_comparison_draws_each_models_quadrilaterals(shown):
    models = {"old": predicted(SMALL_DIAMOND), "new": predicted(SLIVER)}
    page = shown(detecteval.compare(oriented(DIAMOND), models, iou_type="obb", threshold=0.5), "changes")
    for look, corners in {"found": DIAMOND, "hit": SMALL_DIAMOND, "missed": DIAMOND, "false": SLIVER}.items():
        assert numbers_in(page, f".picture .{look}.box.ink") == corners


def test_a_click_picks_a_quadrilateral_only_inside_it(ships, shown):
    page = shown(ships, "image?name=1")
    x, y, width, height = on_screen(page, ".hit.box").tolist()
    page.tab.mouse.click(x + 0.45 * width, y + 0.45 * height)
    assert chosen(page) == []
    page.tab.mouse.click(x, y)
    assert chosen(page) == ["Hit; IoU 0.81 with ship"]
    page.tab.mouse.click(x, y)
    assert chosen(page) == ["Found object"]


@pytest.mark.parametrize("width", [1360, 390])
def test_points_of_negative_coordinates_are_in_view_with_their_reach(nodules, shown, width):
    page = shown(nodules, "image?name=a&show=all", width)
    assert all(is_in_view(page, mark) for mark in (".found.box", ".missed.box", ".region.box", ".false.spot"))
    circle = on_screen(page, ".found.box")
    pixels_per_unit = circle[2] / 20
    offset = on_screen(page, ".hit.spot")[:2] - circle[:2]
    assert offset / pixels_per_unit == pytest.approx([3, 4], abs=0.01)
    assert on_screen(page, ".region.box")[2:] / pixels_per_unit == pytest.approx([12, 12], abs=0.01)
    assert page.overflow() == 0


def test_points_tell_their_distance_and_their_z(nodules, shown):
    page = shown(nodules, "image?name=a&show=all")
    found, missed, hit, false, ignored, region = details(page)
    assert (found, missed) == ("Found object; radius 10; z -50", "Missed object; radius 4; z -50")
    assert hit == "Hit; distance 5 (0.50 radii) from spot; z -50"
    assert re.fullmatch("False alarm: .*; z 150", false)
    assert (ignored, region) == ("Ignored prediction; z 0", "Predictions here are not false; radius 6; z 0")
    assert page.text("main").count("projection") == 1
    assert not re.search("box|IoU", page.text("main"), re.IGNORECASE)


def test_a_point_is_picked_from_nearby_at_any_zoom(nodules, shown):
    page = shown(nodules, "image?name=a&show=all")
    whole = on_screen(page, ".region.box")[2]
    entry = page.find(".mark-list .ignored.prediction")
    for _ in ("whole", "zoomed"):
        x, y = on_screen(page, ".ignored.prediction.spot")[:2].tolist()
        page.tab.mouse.click(x - 8, y)
        assert chosen(page) == ["Ignored prediction; z 0"]
        entry.click()  # lets go of it
        entry.click()  # zooms to it
        assert is_in_view(page, ".region.box")
        assert on_screen(page, ".region.box")[2] > whole
        page.tab.mouse.click(x, y - 150)
        assert chosen(page) == []


def test_a_false_point_shows_on_the_object_that_a_model_lost(shown):
    models = {"old": table("x y z score", (0, 0, 1, 0.9)), "new": table("x y z score", (0, 0, 200, 0.9))}
    result = detecteval.compare(table("x y z", (0, 0, 0)), models, iou_type="point", within=5, threshold=0.5)
    page = shown(result, "image?name=a")
    assert page.find(".side:last-child .ink").last.get_attribute("class") == "false spot prediction ink"
    assert details(page)[-2:] == ["Missed object; z 0", "False alarm; z 200"]


def test_points_on_a_map_keep_their_places(shown):
    """In single precision, these coordinates would be off by up to a quarter."""
    truth = table("x y", (500_000.1, 5_400_000.2))
    trees = table("x y score", (500_000.4, 5_400_000.6, 0.9))
    page = shown(detecteval.evaluate(truth, trees, iou_type="point", within=1), "image?name=a")
    circle = on_screen(page, ".found.box")
    offset = on_screen(page, ".hit.spot")[:2] - circle[:2]
    assert offset / (circle[2] / 2) == pytest.approx([0.3, 0.4], abs=0.01)
    assert details(page) == ["Found object", "Hit; distance 0.5 from spot"]
    assert "projection" not in page.text("main")


def test_solid_boxes_are_their_shadows_and_tell_their_depth(solids, shown):
    page = shown(solids, "image?name=a")
    assert is_in_view(page, ".missed.box")
    assert on_screen(page, ".missed.box") == pytest.approx(on_screen(page, ".false.box"))
    assert [text.rpartition("; ")[2] for text in details(page)] == ["z 0 to 10", "z 200 to 210"]
    assert page.text("main").count("projection") == 1


def test_a_group_box_says_so_and_fractions_lie_in_a_square(shown, tmp_path):
    header = "ImageID,LabelName,XMin,XMax,YMin,YMax"
    (tmp_path / "truth.csv").write_text(f"{header},IsGroupOf\na,bee,0.25,0.5,0.25,0.5,1\n")
    (tmp_path / "found.csv").write_text(f"{header},Score\na,bee,0.3125,0.5625,0.25,0.375,0.9\n")
    result = detecteval.evaluate(tmp_path / "truth.csv", tmp_path / "found.csv", protocol="openimages")
    page = shown(result, "image?name=a")
    assert details(page) == ["Found object", "Hit; 75% inside bee (group)"]
    assert page.find(".viewer svg").get_attribute("viewBox") == "0 0 1 1"
    ax = result.plot_image("a", ax=Figure().subplots())
    assert (ax.get_xlim(), ax.get_ylim(), ax.texts[0].get_text()) == ((0, 1), (1, 0), "bee (group)")


def test_regions_that_do_not_fit_are_owned_up_to(nodules, shown, monkeypatch):
    monkeypatch.setattr("detecteval.report.page.scene.MOST_REGIONS", 0)
    page = shown(nodules, "image?name=a")
    assert page.find(".viewer .region").count() == 0
    assert "regions to ignore did not fit" in page.text("main")


def test_plot_image_draws_quadrilaterals_and_no_upright_boxes(ships):
    corners = np.reshape([*DIAMOND, *SMALL_DIAMOND, *SLIVER, 50, 50], (-1, 2))  # the last ties a pair's centres
    assert set(map(tuple, drawn_by(ships.plot_image(1, ax=Figure().subplots())))) == set(map(tuple, corners))


def test_plot_image_draws_points_with_their_reach(nodules):
    ax = nodules.plot_image("a", ax=Figure().subplots())
    places = drawn_by(ax)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    assert ((places > (left, top)) & (places < (right, bottom))).all()
    for centre, radius in {(-100, -200): 10, (-20, -150): 4, (41, -120): 6}.items():
        assert np.isclose(np.linalg.norm(places - centre, axis=1), radius).sum() > 20
    marked = {tuple(place) for line in ax.lines if line.get_marker() == "o" for place in line.get_xydata()}
    assert marked == {(-97, -196), (-20, -150), (40, -120)}
    assert "Region to ignore" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_plot_image_gives_the_depth_of_solid_boxes(solids):
    ax = solids.plot_image("a", ax=Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["spot, z 0 to 10", "spot 0.9, z 200 to 210"]
    assert set(drawn_by(ax).ravel()) == {-30, -10}
    assert ax.get_xlim()[0] < -30 < -10 < ax.get_xlim()[1]
